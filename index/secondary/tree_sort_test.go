package secondary

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
)

func TestEntriesComeInOrderOfKeyAndRow(t *testing.T) {
	values := generate(20_000, func(r *rand.Rand) types.Value {
		shared := []int{0, 6, 13, maxKeyBytes - 2}[r.IntN(4)]
		text := strings.Repeat("x", shared)
		for range r.IntN(5) {
			text += []string{"\x00", "a", "é"}[r.IntN(3)]
		}
		return types.Value{Text: text}
	})
	var want []entry
	for row, value := range values {
		if !value.Null {
			want = append(want, entry{keyOf(text, value), int64(row)})
		}
	}
	slices.SortStableFunc(want, func(a, b entry) int { return cmp.Or(cmp.Compare(a.head, b.head), cmp.Compare(a.tail, b.tail)) })
	f := newFixture(t, text, values, 5000, format.Options{PageRows: 64})
	for _, memory := range []int64{16 << 10, 1 << 20, 1 << 30} {
		sorter := newEntrySorter(newSource(f.job(BTree, memory)))
		defer sorter.spilled.Close()
		var got []entry
		err := cmp.Or(sorter.collect(t.Context()), sorter.inOrder(t.Context(), func(e entry) error {
			e.tail = strings.Clone(e.tail)
			got = append(got, e)
			return nil
		}))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("in %d bytes, %d entries differ from the %d wanted: %v", memory, len(got), len(want), err)
		}
	}
}
