package render

import (
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

func TestWideDecimalsAroundEachPowerOfTen(t *testing.T) {
	for scale := range types.MaxPrecision + 1 {
		v := vector.Of(types.DecimalOf(types.MaxPrecision, scale))
		for digits := range types.MaxPrecision {
			nines, _ := types.Pow10(digits + 1).Sub(types.Int128Of(1))
			for _, x := range []types.Int128{types.Pow10(digits), nines, {}, {Hi: 1 << digits}} {
				v.Append(x.Value())
				v.Append(x.Neg().Value())
			}
		}
		var want []byte
		for row := range v.Ints {
			want = append(types.AppendText(want, v.Type, v.Value(row)), '\n')
		}
		batch := &vector.Batch{Rows: v.Len(), Columns: []*vector.Vector{v}}
		if got, width := new(Printer).Append(nil, batch), new(Ruler).Batch(batch); string(got) != string(want) || width != len(want) {
			t.Fatalf("scale %d: measured %d and printed\n%s\nwant %d and\n%s", scale, width, got, len(want), want)
		}
	}
}
