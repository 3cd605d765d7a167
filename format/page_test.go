package format

import (
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// FuzzPage feeds the page decoders directly, since in a file a checksum stands before them.
func FuzzPage(f *testing.F) {
	kinds := []types.Type{types.Of(types.BigInt), types.Of(types.Double), types.DecimalOf(38, 0), types.Of(types.String)}
	const rows = 128
	for kind, t := range kinds {
		for _, period := range []int{1, 5, 40} {
			v := vector.Of(t)
			for i := range rows {
				x := int64(i / period)
				v.Append([]types.Value{{Int: x << 20}, types.FloatValue(float64(x) / 10), {Int: x, High: x}, {Text: string(rune('a' + x))}}[kind])
			}
			v.SetNull(3)
			var e ChunkEncoder
			e.Reset(1, t, Options{Codec: Uncompressed, NoDictionary: true})
			e.AppendPage(v)
			f.Add(e.Finish().body, uint8(kind), true)
		}
	}
	dictionary := vector.Of(types.Of(types.String), types.Value{Text: "a"}, types.Value{Text: "b"})
	f.Fuzz(func(t *testing.T, data []byte, kind uint8, hasNulls bool) {
		var s Scratch
		page := new(Page)
		ok := page.parse(data, kinds[int(kind)%len(kinds)], &Stats{Rows: rows, Nulls: types.BoolValue(hasNulls).Int}, dictionary, &s)
		if !ok {
			return
		}
		var whole, picked vector.Vector
		page.Read(&whole, nil, &s)
		page.Read(&picked, []uint32{0, rows - 1}, &s)
		if whole.Len() != rows || picked.Value(0) != whole.Value(0) || picked.Value(1) != whole.Value(rows-1) {
			t.Fatalf("picking rows gives %v, but the whole page is %v", picked, whole)
		}
	})
}
