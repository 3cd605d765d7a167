package query_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/format"
	"example.com/tablefs/format/formattest"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/querytest"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
)

// loadArranged stores rows sorted by their first two columns and hashed by the
// third, in blocklets so small that their entries fill many leaves.
func (tt *testTable) loadArranged(schema types.Schema, rows []row, buckets, blockletRows int) {
	var keys []format.KeyColumn
	for _, column := range schema {
		keys = append(keys, format.KeyColumn{ID: column.ID, Type: column.Type})
	}
	a := format.Arrangement{SortColumns: keys[:2], Buckets: format.Buckets{Columns: keys[2:], Count: buckets}}
	bucket := func(r row) int { return a.Buckets.Of(r[2]) }
	slices.SortFunc(rows, func(x, y row) int {
		return cmp.Or(cmp.Compare(bucket(x), bucket(y)), format.CompareKeys(a.SortColumns, x[:2], y[:2]))
	})
	stage, options := tt.table.NewStage("arranged", 0), format.Options{PageRows: 4}
	defer stage.Close()
	file, err := stage.CreateFile()
	must(tt.t, err)
	w := format.NewWriter(file, options)
	w.Arrange(a)
	for start, end := 0, 0; start < len(rows); start = end {
		for end < min(start+blockletRows, len(rows)) && bucket(rows[end]) == bucket(rows[start]) {
			end++
		}
		must(tt.t, w.WriteBlocklet(end-start, encodeRows(schema, rows[start:end], options)))
		w.Place(format.Placement{Bucket: bucket(rows[start]), Start: rows[start][:2], End: rows[end-1][:2]})
	}
	footer, err := w.Close(schema)
	must(tt.t, err)
	must(tt.t, file.Finish(footer, int64(len(rows))))
	loads := []segment.NewLoad{{Load: manifest.Load{File: "arranged", Rows: int64(len(rows))}, Stage: stage}}
	must(tt.t, tt.table.Apply(tt.t.Context(), segment.Write{Operation: "load", Base: tt.snapshot(), Loads: loads}))
	tt.rows = append(tt.rows, rows...)
}

func encodeRows(schema types.Schema, rows []row, options format.Options) (chunks []format.Chunk) {
	var encoder format.ChunkEncoder
	for i, column := range schema {
		encoder.Reset(column.ID, column.Type, options)
		for page := range slices.Chunk(rows, options.PageRows) {
			v := vector.Of(column.Type)
			for _, r := range page {
				v.Append(r[i])
			}
			encoder.AppendPage(v)
		}
		chunks = append(chunks, encoder.Finish().Clone())
	}
	return chunks
}

func TestKeysAndBucketsKeepThePlainModelsRows(t *testing.T) {
	var explained strings.Builder
	for seed := range uint64(48) {
		random := rand.New(rand.NewPCG(seed, 0))
		var schema types.Schema
		rows := make([]row, 600)
		for i := range 3 {
			typ := formattest.Types[(int(seed)+i*random.IntN(12))%len(formattest.Types)]
			schema = append(schema, types.Column{ID: types.ColumnID(i + 1), Name: fmt.Sprint("c", i), Type: typ})
			for r, value := range formattest.Values(random, typ, len(rows)) {
				if typ.IsText() && !value.Null && seed%2 == 0 {
					value.Text = strings.Repeat("prefix", 12) + value.Text
				}
				rows[r] = append(rows[r], value)
			}
		}
		tt := newTable(t, schema, 1<<20)
		tt.loadArranged(schema, rows, 1+random.IntN(3), []int{5, 90}[random.IntN(2)])
		g := querytest.Conditions{Rand: random, Schema: schema, Rows: tt.rows}
		for range 10 {
			for _, c := range []querytest.Condition{g.Any(2), g.Lookup([]int{0}), g.Lookup([]int{0, 1}), g.Lookup([]int{2, 0, 1})} {
				plan := tt.plan(c.SQL)
				text, err := plan.Explain(t.Context())
				must(t, err)
				if got, want := collect(t, plan), c.Keep(tt.rows); !slices.EqualFunc(got, want, slices.Equal) {
					t.Fatalf("seed %d: got %d rows, want %d, or they differ:\n%s", seed, len(got), len(want), text)
				}
				explained.WriteString(text)
			}
		}
		files, err := tt.snapshot().Index().Files(0)
		must(t, err)
		must(t, files[0].Verify())
	}
	for _, want := range []string{"\nbuckets: skips", "\nprimary index: skips"} {
		if !strings.Contains(explained.String(), want) {
			t.Errorf("no query had %q", want)
		}
	}
}
