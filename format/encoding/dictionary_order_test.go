package encoding

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

func TestLargeDictionaryNumbersAndOrdersItsTexts(t *testing.T) {
	parts := []string{"a", "b", "\x00", "\xff", "https://example.com/"}
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		v := vector.Of(types.Of(types.String))
		var want []string
		for range random.IntN(4 * manyEntries) {
			value := types.Value{Null: random.IntN(10) == 0}
			for n := random.IntN(12); n > 0 && !value.Null; n-- {
				value.Text += parts[random.IntN(len(parts))]
			}
			if v.Append(value); !value.Null {
				want = append(want, value.Text)
			}
		}
		var d Dictionary
		d.Reset()
		codes := make([]uint32, v.Len())
		d.Number(codes, v)
		for i, code := range codes {
			if !v.IsNull(i) && d.Entries.Value(int(code)) != v.Value(i) {
				t.Fatalf("%q has the code of %q", v.Bytes(i), d.Entries.Bytes(int(code)))
			}
		}
		var got []string
		for _, code := range d.Order(nil) {
			got = append(got, string(d.Entries.Bytes(int(code))))
		}
		if slices.Sort(want); !slices.Equal(got, slices.Compact(want)) {
			t.Fatalf("the entries in order are %q", got)
		}
	})
}
