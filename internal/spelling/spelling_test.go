package spelling_test

import (
	"testing"

	"example.com/tablefs/internal/spelling"
)

func TestOnlyANearNameIsSuggested(t *testing.T) {
	names := []string{"hour", "AS", "qty", "cost_total", "substring", "x", "Größe"}
	for typed, want := range map[string]string{
		"hours": "hour", "qyt": "qty", "cots_total": "cost_total", "total": "cost_total", "subs": "substring", "as": "AS", "größ": "Größe",
		"corr": "", "Arsenal": "", "y": "", "at": "", "": "",
	} {
		got := ""
		if i, found := spelling.Nearest(typed, names); found {
			got = names[i]
		}
		if got != want {
			t.Errorf("%q suggests %q, want %q", typed, got, want)
		}
	}
}
