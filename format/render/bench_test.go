package render_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// BenchmarkCSV prints four columns of one kind, and reports the time for a cell.
func BenchmarkCSV(b *testing.B) {
	const rows, columns = 2048, 4
	between := func(lo, hi int64) func() types.Value {
		return func() types.Value { return types.Value{Int: lo + rand.Int64N(hi-lo)} }
	}
	words := func(most int, ending ...string) func() types.Value {
		return func() types.Value {
			return types.Value{Text: strings.Repeat("word", 1+rand.IntN(most)) + ending[rand.IntN(len(ending))]}
		}
	}
	for _, c := range []struct {
		name  string
		typ   types.Type
		value func() types.Value
	}{
		{"id", types.Of(types.BigInt), between(0, 6e6)},
		{"phone", types.Of(types.BigInt), between(1e10, 1e11)},
		{"price", types.DecimalOf(9, 2), between(0, 1e7)},
		{"signed", types.DecimalOf(18, 9), between(-1e12, 1e12)},
		{"wide", types.DecimalOf(38, 20), func() types.Value { return types.Value{Int: rand.Int64(), High: rand.Int64N(1e6)} }},
		{"date", types.Of(types.Date), between(8000, 10500)},
		{"timestamp", types.Of(types.Timestamp), func() types.Value { return types.Value{Int: (17e8 + rand.Int64N(1e7)) * 1e6} }},
		{"short double", types.Of(types.Double), func() types.Value { return types.FloatValue(float64(rand.IntN(1e7)) / 1000) }},
		{"long double", types.Of(types.Double), func() types.Value { return types.FloatValue(rand.NormFloat64()) }},
		{"word", types.Of(types.String), words(3, "")},
		{"prose", types.Of(types.String), words(10, "", "", "", ",")},
	} {
		batch := &vector.Batch{Rows: rows}
		for range columns {
			v := vector.Of(c.typ)
			for range rows {
				v.Append(c.value())
			}
			batch.Columns = append(batch.Columns, v)
		}
		b.Run(c.name, func(b *testing.B) {
			var csv render.Printer
			var text []byte
			for b.Loop() {
				text = csv.Append(text[:0], batch)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows*columns), "ns/cell")
		})
	}
}
