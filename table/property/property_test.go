package property

import (
	"errors"
	"os"
	"strings"
	"testing"

	"example.com/tablefs/internal/fault"
)

func TestEveryPropertyIsDocumentedAndTakesItsDefault(t *testing.T) {
	page, err := os.ReadFile("../../docs/sql.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range registry {
		if !strings.Contains(string(page), "\n| `"+p.Name+"` |") {
			t.Errorf("the table in docs/sql.md lacks %s", p.Name)
		}
		if err := p.check(p.Name, p.Default); p.Default != "" && err != nil || errors.Is(err, fault.Internal) {
			t.Errorf("%s: %v", p.Name, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for setting, want := range map[string]string{
		"delimeter=;":         "the nearest is delimiter",
		"timezone=UTC":        "the nearest is time_zone",
		"date_order=ymd":      "dmy or mdy",
		"resend=twice":        "append or replace",
		"time_zone=Mars/Base": "Europe/Paris",
		"time_zone=Local":     "Europe/Paris",
		"time_zone=localtime": "Europe/Paris",
		"time_zone=":          "Europe/Paris",
	} {
		name, value, _ := strings.Cut(setting, "=")
		if err := CheckTable(map[string]string{name: value}); !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", setting, err, want)
		}
	}
}

func TestOnlySomePropertiesAreForOneDrop(t *testing.T) {
	before := registry
	t.Cleanup(func() { registry = before })
	registry = []Property{{Name: "whole", check: oneOf("on")}}
	values := map[string]string{"whole": "on"}
	if table, drop := CheckTable(values), CheckDrop(values); table != nil || !errors.Is(drop, fault.Invalid) {
		t.Errorf("for a table: %v; for a drop: %v", table, drop)
	}
}
