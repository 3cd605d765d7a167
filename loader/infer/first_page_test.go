package infer

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// A first page changes to a kernel part of the way through, which must not change what it shows.
func TestFirstPageGivesTheGeneralParsersEvidence(t *testing.T) {
	texts := []string{"1", "0", "25", "007", "-3", "1.50", "1,5", "1.250", "13000000000", "1e3", "NA", "x", "$4",
		"2025-01-02", "2025-01-02 03:04:05", "01/02/2025", "13/02/2025", "true"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		f := NewFile([]types.Column{{Name: "a"}}, Options{})
		var cells, dst vector.Vector
		var want evidence
		var one cell.Cell
		cells.Reset(types.Of(types.String), 40)
		choices := []string{"", texts[random.IntN(len(texts))], texts[random.IntN(len(texts))]}
		for i := range cells.Len() {
			text := choices[random.IntN(len(choices))]
			if random.IntN(40) == 0 {
				text = texts[random.IntN(len(texts))]
			}
			if cells.SetBytes(i, []byte(text)); text != "" {
				f.rules.Parse(&one, []byte(text))
				want.add(&one, int64(i), "", f.rules)
			}
		}
		want.judgePage()
		var merged evidence
		merged.merge(&want)
		chunk := f.Chunk(0)
		chunk.Page(&dst, &cells, 0)
		got := f.columns[0].evidence
		if got.values != merged.values || got.numbers != merged.numbers || got.moments != merged.moments ||
			!reflect.DeepEqual(judge(&f.columns[0], &got, context{rules: f.rules}), judge(&f.columns[0], &merged, context{rules: f.rules})) {
			t.Fatalf("%q:\ngot  %+v\nwant %+v", cells.Data, got, merged)
		}
	}
}
