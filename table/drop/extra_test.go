package drop

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/manifest"
)

func TestExtraIsReadBack(t *testing.T) {
	full := extra{
		Grew: true, EndedLine: true, Appended: true, Start: 1 << 60, With: Properties{"null_values": "a\nb"},
		Columns: columns{Separator: 0xfe, Count: 2, Last: 7, names: []string{"x\n\x00", ""}},
	}
	purged := full
	purged.Columns.names = nil
	firstLine, _, _ := strings.Cut(full.encode(), "\n")
	for text, want := range map[string]extra{"": {}, "+": {Grew: true}, full.encode(): full, firstLine: purged} {
		if got, err := extraOf(manifest.Load{Extra: text}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestDamagedExtraIsReported(t *testing.T) {
	for _, text := range []string{"{", `{"start":-1}`, "{}\n[1]", "{}\n"} {
		if _, err := extraOf(manifest.Load{Extra: text}); !errors.Is(err, fault.Damaged) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
