package parquet_test

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/formattest"
	"example.com/tablefs/format/parquet"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

func statisticsOf(typ types.Type, values []types.Value) parquet.ColumnStatistics {
	present := slices.DeleteFunc(slices.Clone(values), func(v types.Value) bool { return v.Null })
	want := parquet.ColumnStatistics{Nulls: int64(len(values) - len(present))}
	isNaN := func(v types.Value) bool { return typ.Kind == types.Double && math.IsNaN(v.Float()) }
	if len(present) > 0 && !typ.IsNested() && !slices.ContainsFunc(present, isNaN) {
		want.Min, want.Max, want.Bounded = slices.MinFunc(present, types.Compare), slices.MaxFunc(present, types.Compare), true
	}
	return want
}

func TestFileStatisticsAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		schema, written := make(types.Schema, 8), make([][]types.Value, 8)
		for i := range schema {
			schema[i] = types.Column{Name: "c", Type: formattest.Types[random.IntN(len(formattest.Types))]}
		}
		var out bytes.Buffer
		w, err := parquet.NewWriter(&out, schema)
		succeeds(t, err)
		encoder := w.NewEncoder()
		for range random.IntN(4) {
			batch := vector.Batch{Rows: 1 + random.IntN([]int{3, 3, 300, 6000}[random.IntN(4)])}
			for i, column := range schema {
				values := formattest.Values(random, column.Type, batch.Rows)
				batch.Columns, written[i] = append(batch.Columns, vector.Of(column.Type, values...)), append(written[i], values...)
				if column.Type.IsText() && random.IntN(2) > 0 {
					throughDictionary(batch.Columns[i])
				}
			}
			succeeds(t, encoder.Append(&batch))
			succeeds(t, encoder.Seal())
			succeeds(t, encoder.Flush())
		}
		succeeds(t, w.Close())
		if w.Rows() != int64(len(written[0])) || w.Size() != int64(out.Len()) {
			t.Fatalf("%d rows in %d bytes, want %d in %d", w.Rows(), w.Size(), len(written[0]), out.Len())
		}
		for i, got := range w.Statistics() {
			if want := statisticsOf(schema[i].Type, written[i]); got != want {
				t.Fatalf("a column of %v has %v, want %v", schema[i].Type, got, want)
			}
		}
	})
}

func TestGroupIsFullByRowsOrBytes(t *testing.T) {
	text := types.Of(types.String)
	for length, want := range map[int]int{0: 1024, 1020: 64} {
		w, err := parquet.NewWriter(io.Discard, types.Schema{{Name: "a", Type: text}})
		column := vector.Of(text, slices.Repeat([]types.Value{{Text: strings.Repeat("x", length)}}, 1024)...)
		encoder, batches := w.NewEncoder(), 0
		for ; err == nil && !encoder.Full(); batches++ {
			err = encoder.Append(&vector.Batch{Rows: 1024, Columns: []*vector.Vector{column}})
		}
		if err != nil || batches != want {
			t.Errorf("texts of %d bytes fill a group in %d batches (%v), want %d", length, batches, err, want)
		}
	}
}
