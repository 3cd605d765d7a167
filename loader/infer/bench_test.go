package infer

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

func BenchmarkPage(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	moment := func(layout string) func() string {
		return func() string { return time.Unix(7e8+random.Int64N(2e8), 0).UTC().Format(layout) }
	}
	for _, form := range []struct {
		name string
		cell func() string
	}{
		{"integer", func() string { return fmt.Sprint(random.IntN(200_000)) }},
		{"long integer", func() string { return fmt.Sprint(random.Int64()) }},
		{"decimal", func() string { return fmt.Sprintf("%.2f", random.Float64()*101_000) }},
		{"signed decimal", func() string { return fmt.Sprintf("%.6f", random.Float64()*360-180) }},
		{"double", func() string { return fmt.Sprint(random.Float64()) }},
		{"exponent", func() string { return fmt.Sprint(random.NormFloat64() * math.Pow10(random.IntN(60)-50)) }},
		{"measurement", func() string { return fmt.Sprint(float64(random.IntN(5000)-1000) / 100) }},
		{"wide decimal", func() string { return fmt.Sprintf("%.17g", 1+random.Float64()*1e4) }},
		{"grouped", func() string { return fmt.Sprintf("$%d,%03d.50", 1+random.IntN(999), random.IntN(1000)) }},
		{"boolean", func() string { return fmt.Sprint(random.IntN(2) == 0) }},
		{"date", moment(time.DateOnly)},
		{"timestamp", moment(time.DateTime)},
		{"zoned", moment(time.RFC3339)},
		{"slashed", moment("02/01/2006")},
		{"text", func() string { return fmt.Sprint("word", random.IntN(100)) }},
	} {
		cells := make([]string, 2048)
		for i := range cells {
			cells[i] = form.cell()
		}
		b.Run(form.name, func(b *testing.B) {
			file := NewFile([]types.Column{{}}, commas)
			var dst vector.Vector
			chunk, src, row := file.Chunk(0), page(cells), int64(0)
			for b.Loop() {
				if !chunk.Page(&dst, src, row) {
					b.Fatal("the page did not fit")
				}
				row += int64(len(cells))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(row), "ns/cell")
		})
	}
}
