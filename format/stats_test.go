package format

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

func TestStatsOfAgreesWithEachValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ := rapid.SampledFrom([]types.Type{types.Of(types.String), types.Of(types.Decimal)}).Draw(t, "type")
		highest := rapid.Int64Range(0, 1).Draw(t, "highest")
		entries := vector.Of(typ, rapid.SliceOfN(rapid.Custom(func(t *rapid.T) types.Value {
			switch {
			case rapid.IntRange(0, 4).Draw(t, "null") == 0:
				return types.NullValue
			case typ.IsText():
				return types.Value{Text: string(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 'a', 0xFF}), 0, 12).Draw(t, "text"))}
			}
			return types.Value{Int: rapid.Int64().Draw(t, "low"), High: rapid.Int64Range(-highest, highest).Draw(t, "high")}
		}), 1, 6).Draw(t, "entries")...)
		entries.Data = slices.Clip(entries.Data)
		rows := rapid.SliceOf(rapid.Uint32Range(0, uint32(entries.Len()-1))).Draw(t, "rows")
		var v vector.Vector
		if v.Take(entries, rows); typ.IsText() && rapid.Bool().Draw(t, "coded") {
			v.Dictionary = entries
			for _, row := range rows {
				v.Codes = append(v.Codes, int64(row))
			}
		}
		var want Stats
		for i := range v.Len() {
			value := v.Value(i)
			want.Merge(&Stats{Rows: 1, Nulls: types.BoolValue(value.Null).Int, Min: value, Max: value})
		}
		if got := StatsOf(&v); got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}
