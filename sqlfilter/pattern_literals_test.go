package sqlfilter_test

import (
	"testing"
	"unicode"

	"example.com/tablefs/sqlfilter/predicate"
)

// The literals of an ILIKE are lowered twice, and an index lowers its text once.
func TestLoweringAgainChangesNothing(t *testing.T) {
	for r := range rune(unicode.MaxRune + 1) {
		want := "a" + string(unicode.ToLower(r)) + "z"
		once := predicate.AppendLower(nil, []byte("A"+string(r)+"Z"))
		if twice := predicate.AppendLower(nil, once); string(once) != want || string(twice) != want {
			t.Fatalf("%U gives %q and then %q, want %q", r, once, twice, want)
		}
	}
}
