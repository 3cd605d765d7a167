package vector

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/types"
)

func TestExtendLaysTextsEndToEnd(t *testing.T) {
	text := types.Of(types.String)
	values := rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 70), func(b []byte) types.Value { return types.Value{Text: string(b)} })
	rapid.Check(t, func(t *rapid.T) {
		got, want := Of(text), Of(text)
		for range 3 {
			src := Of(text, rapid.SliceOfN(values, 1, 20).Draw(t, "values")...)
			src.Data = slices.Clip(src.Data)
			row := rapid.Uint32Range(0, uint32(src.Len()-1))
			if rapid.Bool().Draw(t, "has a null") {
				src.SetNull(int(row.Draw(t, "null")))
			}
			if whole := *src; rapid.Bool().Draw(t, "scattered") {
				src = new(Vector)
				src.Take(&whole, rapid.SliceOf(row).Draw(t, "rows"))
			}
			got.Extend(src)
			for i := range src.Len() {
				want.Append(src.Value(i))
			}
		}
		if string(got.Data) != string(want.Data) || !slices.Equal(got.Spans, want.Spans) || got.CountNulls() != want.CountNulls() {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}
