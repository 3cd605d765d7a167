package format

import (
	"math/rand/v2"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

func TestScaledDoublesGiveBackTheirExceptionsAndNulls(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	v := vector.Of(types.Of(types.Double))
	for row := range PageRows {
		value := types.FloatValue(float64(random.IntN(1000)) / 10)
		if row%129 != 0 && row/256 != 3 && random.IntN(8) == 0 {
			value = types.FloatValue(random.NormFloat64())
		} else if row%129 != 0 && random.IntN(8) == 0 {
			value = types.NullValue
		}
		v.Append(value)
	}
	var e ChunkEncoder
	e.Reset(1, v.Type, Options{})
	e.AppendPage(v)
	chunk := e.Finish()
	page := new(Page)
	ok := page.parse(chunk.body, v.Type, &chunk.Stats, nil, new(Scratch))
	if !ok || layout(chunk.body[0]) != scaledLayout {
		t.Fatalf("the page has the layout %d, and parsed: %v", chunk.body[0], ok)
	}
	var got vector.Vector
	for _, n := range []int{1, 100, PageRows} {
		var rows []uint32
		for _, row := range random.Perm(PageRows)[:n] {
			rows = append(rows, uint32(row))
		}
		page.Read(&got, rows, new(Scratch))
		for i, row := range rows {
			if got.Value(i) != v.Value(int(row)) {
				t.Fatalf("row %d is %v, want %v", row, got.Value(i), v.Value(int(row)))
			}
		}
	}
}
