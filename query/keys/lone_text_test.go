package keys_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/keys"
)

func TestManyTextsAndALateNullAreNumberedInOrder(t *testing.T) {
	const rows = 1000
	text, r := types.Type{Kind: types.String}, rand.New(rand.NewPCG(1, 0))
	table, numbers := keys.New([]types.Type{text}), map[string]uint32{}
	for batch := range 80 {
		v, want := new(vector.Vector), make([]string, rows)
		v.Reset(text, rows)
		for i := range want {
			if batch >= 30 && r.IntN(50) == 0 {
				want[i] = "null"
				v.SetNull(i)
			} else {
				want[i] = strconv.Itoa(r.IntN(40_000))[1:] // some are empty
				want[i] += want[i] + want[i][:r.IntN(len(want[i])+1)]
				v.SetBytes(i, []byte(want[i]))
			}
		}
		for i, got := range table.Find(nil, []*vector.Vector{v}, rows, new(keys.Scratch)) {
			if number, known := numbers[want[i]]; known && got != number || !known && got != keys.Missing {
				t.Fatalf("found %q as %d, want %d (known: %v)", want[i], got, number, known)
			}
		}
		for i, got := range table.Insert(nil, []*vector.Vector{v}, rows) {
			if _, known := numbers[want[i]]; !known {
				numbers[want[i]] = uint32(len(numbers))
			}
			if got != numbers[want[i]] {
				t.Fatalf("inserted %q as %d, want %d", want[i], got, numbers[want[i]])
			}
		}
	}
	if table.Len() != len(numbers) {
		t.Errorf("the table has %d keys, want %d", table.Len(), len(numbers))
	}
}
