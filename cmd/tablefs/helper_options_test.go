package main

import (
	"errors"
	"strings"
	"testing"
)

func TestFstabOptionsBecomeFlags(t *testing.T) {
	for list, want := range map[string]string{
		"":                                    "",
		"rw,noauto,nofail,_netdev,user,nodev": "",
		"ro,rw":                               "",
		"rw,ro,memory=2GiB":                   "--memory=2GiB --read-only",
		`readers="a,b",writers=7,exact-size`:  "--readers=a,b --writers=7 --exact-size",
		`x-systemd.requires="a,ro",X-mount.mkdir,,setuid=alice`: "",
	} {
		options, err := parseFstabOptions(list, false)
		if got := strings.Join(options.arguments(), " "); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", list, got, err, want)
		}
	}
}

func TestFstabOptionsThatAreRefused(t *testing.T) {
	for list, want := range map[string]struct {
		message      string
		evenIfSloppy bool
	}{
		"memroy=1GiB":    {`no mount option "memroy=1GiB"`, false},
		"allow_other":    {"no mount option", false},
		"foreground":     {"no mount option", false},
		"daemon":         {"no mount option", false},
		"ro=false":       {"no mount option", false},
		"memory":         {"needs a value", true},
		"readers=":       {"needs a value", true},
		"setuid=":        {"needs a value", true},
		"user=no-one-42": {"write setuid=USER", true},
		"remount,ro":     {"cannot be remounted", true},
		`x-a="b,ro`:      {"closing quote", true},
	} {
		if _, err := parseFstabOptions(list, false); !errors.As(err, new(usageError)) || !strings.Contains(err.Error(), want.message) {
			t.Errorf("%s: got %v, want %q", list, err, want.message)
		}
		if _, err := parseFstabOptions(list, true); (err != nil) != want.evenIfSloppy {
			t.Errorf("-s %s: %v", list, err)
		}
	}
}
