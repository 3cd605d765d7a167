package query_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format"
	"example.com/tablefs/format/formattest"
	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/query"
	"example.com/tablefs/query/querytest"
	"example.com/tablefs/query/result"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
)

type row = []types.Value

// testTable is a real table and a plain copy of its rows.
type testTable struct {
	t     *testing.T
	table *segment.Table
	rows  []row
}

func newTable(t *testing.T, schema types.Schema, budget int64) *testTable {
	store, err := segment.Open(t.Context(), t.TempDir(), segment.Options{Create: true, Budget: memory.NewBudget(budget)})
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	table, err := store.CreateTable(t.Context(), "t", schema, nil)
	must(t, err)
	return &testTable{t: t, table: table}
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (tt *testTable) snapshot() *segment.Snapshot {
	snapshot, err := tt.table.Snapshot()
	must(tt.t, err)
	tt.t.Cleanup(snapshot.Close)
	return snapshot
}

// load stores columns under types that may be narrower than the table's.
func (tt *testTable) load(stored types.Schema, columns [][]types.Value, blockletRows int, options format.Options) {
	base, name := tt.snapshot(), fmt.Sprintf("from%d.csv", len(tt.rows))
	stage := tt.table.NewStage(name, 0)
	defer stage.Close()
	file, err := stage.CreateFile()
	must(tt.t, err)
	footer, err := formattest.Write(file, stored, columns, blockletRows, options)
	must(tt.t, err)
	rows := int64(len(columns[0]))
	must(tt.t, file.Finish(footer, rows))
	loads := []segment.NewLoad{{Load: manifest.Load{File: name, Rows: rows}, Stage: stage}}
	must(tt.t, tt.table.Apply(tt.t.Context(), segment.Write{Operation: "load", Base: base, Loads: loads}))
	for r := range rows {
		values := slices.Repeat(row{types.NullValue}, len(base.Schema()))
		for i, column := range stored {
			at := base.Schema().Find(column.ID)
			values[at], err = types.Convert(columns[i][r], column.Type, base.Schema()[at].Type)
			must(tt.t, err)
		}
		tt.rows = append(tt.rows, values)
	}
}

func (tt *testTable) plan(steps ...string) *query.Plan {
	snapshot := tt.snapshot()
	plan := query.Scan("t", scan.Table(snapshot), query.Options{Budget: snapshot.Budget()})
	for _, step := range steps {
		var err error
		if plan, err = plan.Step(step); err != nil {
			tt.t.Fatalf("%s: %v", step, err)
		}
	}
	return plan
}

// narrower is a type that a column may have had before it was widened.
var narrower = map[types.Kind]types.Type{
	types.Decimal: types.Of(types.SmallInt), types.Double: types.DecimalOf(9, 2),
	types.Timestamp: types.Of(types.Date), types.String: types.Of(types.BigInt),
}

func randomTable(t *testing.T, random *rand.Rand) (*testTable, types.Schema) {
	var schema types.Schema
	for i, typ := range formattest.Types {
		schema = append(schema, types.Column{ID: types.ColumnID(i + 1), Name: fmt.Sprint("c", i), Type: typ})
	}
	tt := newTable(t, schema, []int64{100 << 10, 64 << 20}[random.IntN(2)])
	for range 1 + random.IntN(3) {
		var stored types.Schema
		var columns [][]types.Value
		rows := 1 + random.IntN(1200)
		for i, column := range schema {
			if earlier, ok := narrower[column.Type.Kind]; ok && random.IntN(8) == 0 {
				column.Type = earlier
			}
			if i == 0 || random.IntN(12) > 0 {
				stored, columns = append(stored, column), append(columns, formattest.Values(random, column.Type, rows))
			}
		}
		tt.load(stored, columns, 100+random.IntN(600), formattest.Options(random))
	}
	return tt, schema
}

// randomSteps returns a path and the rows and columns that the model gives for it.
func randomSteps(g querytest.Conditions) (steps []string, schema types.Schema, rows []row) {
	rows = g.Rows
	for range g.IntN(4) {
		switch n := g.IntN(len(rows) + 2); g.IntN(6) {
		case 0:
			steps, rows = append(steps, fmt.Sprint("limit:", n)), rows[:min(n, len(rows))]
		case 1:
			steps, rows = append(steps, fmt.Sprint("offset:", n)), rows[min(n, len(rows)):]
		default:
			c := g.Any(2)
			steps = append(steps, c.SQL)
			rows = c.Keep(rows)
		}
	}
	chosen := g.Perm(len(g.Schema))[:1+g.IntN(len(g.Schema))]
	projected := make([]row, len(rows))
	for _, column := range chosen {
		schema = append(schema, g.Schema[column])
		for i, r := range rows {
			projected[i] = append(projected[i], r[column])
		}
	}
	return append(steps, "select:"+strings.Join(schema.Names(), ",")), schema, projected
}

func collect(t *testing.T, plan *query.Plan) (rows []row) {
	must(t, plan.Batches(t.Context(), func(batch *vector.Batch) error {
		for i := range batch.Rows {
			var r row
			for _, column := range batch.Columns {
				r = append(r, column.Value(i))
			}
			rows = append(rows, r)
		}
		return nil
	}))
	return rows
}

func modelCSV(schema types.Schema, rows []row) string {
	var columnTypes []types.Type
	for _, column := range schema {
		columnTypes = append(columnTypes, column.Type)
	}
	return strings.Join(schema.Names(), ",") + "\n" + formattest.CSV(columnTypes, rows)
}

// checkFile reads a result at random offsets before asking its size, then whole.
func checkFile(t *testing.T, random *rand.Rand, plan *query.Plan, want string) {
	file := result.Printed(render.CSV)(plan)
	defer file.Close()
	for range 5 {
		buffer, offset := make([]byte, 1+random.IntN(len(want))), random.IntN(len(want)+1)
		n, err := file.ReadAt(t.Context(), buffer, int64(offset))
		if end := min(offset+len(buffer), len(want)); string(buffer[:n]) != want[offset:end] || (n < len(buffer)) != errors.Is(err, io.EOF) {
			t.Fatalf("reading %d bytes at %d of %d gave %d bytes, %v", len(buffer), offset, len(want), n, err)
		}
	}
	var whole bytes.Buffer
	size, err := file.Size(t.Context())
	must(t, err)
	_, err = file.WriteTo(t.Context(), &whole)
	must(t, err)
	if size != int64(len(want)) || whole.String() != want {
		t.Fatalf("the file claims %d bytes and has %d, which should be the model's %d", size, whole.Len(), len(want))
	}
}

func TestRandomQueriesMatchThePlainModel(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			tt, schema := randomTable(t, random)
			for range 30 {
				steps, columns, want := randomSteps(querytest.Conditions{Rand: random, Schema: schema, Rows: tt.rows})
				plan := tt.plan(steps...)
				for name, variant := range map[string]*query.Plan{"on": plan, "off": plan.Unpruned()} {
					if got := collect(t, variant); !slices.EqualFunc(got, want, slices.Equal) {
						t.Fatalf("%q with pruning %s: got %d rows, want %d, or they differ", steps, name, len(got), len(want))
					}
				}
				checkFile(t, random, plan, modelCSV(columns, want))
			}
			summaries, err := scan.Summarize(t.Context(), scan.Table(tt.snapshot()))
			must(t, err)
			for i, got := range summaries {
				v := vector.Of(schema[i].Type)
				for _, r := range tt.rows {
					v.Append(r[i])
				}
				if want := format.StatsOf(v); got.Nulls != want.Nulls || want.HasValues() && (got.Min != want.Min || got.Max != want.Max) {
					t.Errorf("%s is summarised as %+v, want %+v", schema[i].Name, got, want)
				}
			}
		})
	}
}

// numberedTable has two loads of 100,000 rows whose ids rise.
func numberedTable(t *testing.T, budget int64) (*testTable, types.Schema) {
	schema := types.Schema{{ID: 1, Name: "id", Type: types.Of(types.BigInt)}, {ID: 2, Name: "note", Type: types.Of(types.String)}}
	tt := newTable(t, schema, budget)
	for range 2 {
		columns := make([][]types.Value, 2)
		for id := len(tt.rows); id < len(tt.rows)+100_000; id++ {
			columns[0] = append(columns[0], types.Value{Int: int64(id)})
			columns[1] = append(columns[1], types.Value{Text: fmt.Sprintf("a note, on row %d of the numbered table", id)})
		}
		tt.load(schema, columns, 50_000, format.Options{})
	}
	return tt, schema
}

func TestResultOfManyPieces(t *testing.T) {
	for _, budget := range []int64{1 << 10, 64 << 20} {
		tt, schema := numberedTable(t, budget)
		random := rand.New(rand.NewPCG(1, 0))
		checkFile(t, random, tt.plan(), modelCSV(schema, tt.rows))
		notThirds := slices.DeleteFunc(slices.Clone(tt.rows), func(r row) bool { return r[0].Int%3 == 0 })
		checkFile(t, random, tt.plan("id % 3 <> 0"), modelCSV(schema, notThirds))
	}
}

func TestLookupReadsOnePageOfEachColumn(t *testing.T) {
	tt, _ := numberedTable(t, 64<<20)
	got, err := tt.plan("id=150001").Explain(t.Context())
	must(t, err)
	for _, want := range []string{"skips 1 of 2 segments", "skips 3 of 4 blocklets", "\npages read: 2 of 200\n", "rows returned: 1 of 200000"} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
	checkFile(t, rand.New(rand.NewPCG(1, 0)), tt.plan("_load=2", "limit:1", "select:id,_load,_file"), "id,_load,_file\n100000,2,from100000.csv\n")
}
