package main

import (
	"strings"
	"testing"
)

func TestFlagsFirst(t *testing.T) {
	for typed, want := range map[string]string{
		"tablefs":                                "tablefs",
		"tablefs --help":                         "tablefs --help",
		"tablefs mount s m --foreground":         "tablefs mount --foreground -- s m",
		"tablefs mount s --memory 1GiB m -f":     "tablefs mount --memory 1GiB -f -- s m",
		"tablefs mount s --memory=1GiB m":        "tablefs mount --memory=1GiB -- s m",
		"tablefs mount s m --memory":             "tablefs mount --memory",
		"tablefs load s t - -- --with -odd.csv":  "tablefs load -- s t - --with -odd.csv",
		"tablefs load s t a.csv --with header=0": "tablefs load --with header=0 -- s t a.csv",
	} {
		if got := strings.Join(flagsFirst(newApp(), strings.Fields(typed)), " "); got != want {
			t.Errorf("%q became %q, want %q", typed, got, want)
		}
	}
}

func TestParseMemory(t *testing.T) {
	for text, want := range map[string]int64{
		memoryFlag.Value: 1 << 30, "512MiB": 512 << 20, "2GB": 2e9, "512": 0, "lots": 0, "-1GiB": 0, "9EiB": 0,
	} {
		if got, err := parseMemory(text); got != want || (err == nil) != (want != 0) {
			t.Errorf("%q is %d, %v; want %d", text, got, err, want)
		}
	}
}
