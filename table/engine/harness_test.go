package engine_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/tablefs/format/formattest"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/stress"
	"example.com/tablefs/query/querytest"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

// harness is a table t with random settings, and the text of every cell loaded into it.
type harness struct {
	*testing.T
	random *rand.Rand
	store  *engine.Store
	// stages has, for each column, the types that successive loads give it. Column 0 numbers the rows.
	stages     [][]types.Type
	cells      [][]types.Value
	keys       [][]int // the columns that something sorts, hashes or indexes together
	statements []string
}

var (
	bigint = types.Of(types.BigInt)
	text   = types.Of(types.String)
	// widenings are what a table that declares no types goes through.
	widenings = [][]types.Type{
		{types.Of(types.SmallInt), types.DecimalOf(9, 2), types.DecimalOf(12, 4)},
		{types.Of(types.Date), types.Of(types.Timestamp)},
		{types.Of(types.SmallInt), types.Of(types.Double)}, {types.Of(types.SmallInt)}, {text},
	}
)

func newEngine(t *testing.T, seed uint64) *harness {
	e := &harness{T: t, random: rand.New(rand.NewPCG(seed, 0)), stages: [][]types.Type{{bigint}}}
	var err error
	e.store, err = engine.Open(context.Background(), t.TempDir(), engine.Options{
		Create: true, Memory: pick[int64](e, 32<<20, 256<<20), PageRows: pick(e, 7, 64, 100, 0), BlockBytes: pick(e, 4<<10, 64<<10, 0),
	})
	e.check(err)
	t.Cleanup(func() { e.check(e.store.Close()) })
	if seed%3 == 0 {
		e.stages = append(e.stages, widenings...)
		e.execute("CREATE TABLE t")
	} else {
		declared := []string{"c0 BIGINT"}
		for i, typ := range formattest.Types {
			e.stages, declared = append(e.stages, []types.Type{typ}), append(declared, fmt.Sprintf("c%d %s", i+1, typ))
		}
		e.execute("CREATE TABLE t (" + strings.Join(declared, ", ") + ")")
	}
	e.execute("ALTER TABLE t SET TBLPROPERTIES (header='true', delimiter='comma', skip_rows='0', skip_footer='0', decimal_mark='point')")
	return e
}

func pick[T any](e *harness, choices ...T) T { return choices[e.random.IntN(len(choices))] }

func (e *harness) check(err error) {
	e.Helper()
	if err != nil {
		e.Fatalf("%v\nafter:\n%s", err, strings.Join(e.statements, "\n"))
	}
}

func (e *harness) execute(statement string) {
	e.Helper()
	e.statements = append(e.statements, statement)
	e.check(statements.Execute(e.Context(), e.store, statement))
}

// someColumns picks up to n columns for a key, and returns their names.
func (e *harness) someColumns(n int) string {
	columns := e.random.Perm(len(e.stages))[:1+e.random.IntN(n)]
	e.keys = append(e.keys, columns)
	return columnNames(columns)
}

func columnNames(columns []int) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = fmt.Sprint("c", column)
	}
	return strings.Join(names, ",")
}

// tune changes some settings, so that the loads of one table differ.
func (e *harness) tune() {
	for _, properties := range []func() string{
		func() string { return "compression=" + pick(e, "snappy", "zstd", "none") },
		func() string { return "local_dictionary=" + pick(e, "true", "false") },
		func() string { return "cache_level=" + pick(e, "block", "blocklet") },
		func() string { return "column_meta_cache=" + syntax.QuoteString(e.someColumns(3)) },
		func() string { return fmt.Sprintf("dictionary_include='c%d'", len(e.stages)-1) },
		func() string {
			return fmt.Sprintf("sort_columns='%s', sort_scope=%s", e.someColumns(3), pick(e, "no_sort", "batch_sort", "local_sort", "global_sort"))
		},
		func() string {
			return fmt.Sprintf("bucket_columns='%s', bucket_number='%d'", e.someColumns(2), pick(e, 1, 2, 7))
		},
	} {
		if e.random.IntN(2) == 0 {
			e.execute("ALTER TABLE t SET TBLPROPERTIES (" + properties() + ")")
		}
	}
}

func (e *harness) addIndex() {
	kind, column := pick(e, "bloom", "btree", "ngram"), len(e.stages)-1
	if kind != "ngram" {
		column = pick(e, column, 2+e.random.IntN(len(e.stages)-2))
	}
	statement := fmt.Sprintf("CREATE INDEX %s_c%d ON t (c%[2]d) USING %[1]s", kind, column)
	if !slices.Contains(e.statements, statement) {
		e.keys = append(e.keys, []int{column})
		e.execute(statement)
	}
}

// column returns the cells of a load's column as text.
func (e *harness) column(i, load, rows int) []types.Value {
	typ := e.stages[i][min(load, len(e.stages[i])-1)]
	values, shared := formattest.Values(e.random, typ, rows), pick(e, "x", strings.Repeat("shared prefix ", 6))
	// The first cell makes sure that an inferred column gets a type, and the intended one.
	if values[0].Null = false; typ.Kind == types.Double {
		values[0] = types.FloatValue(1e300)
	}
	for row, v := range values {
		switch {
		case i == 0:
			values[row] = types.Value{Text: strconv.Itoa(len(e.cells) + row)}
		case v.Null:
		case i == len(e.stages)-1: // rare substrings, for an ngram index to find
			values[row].Text = fmt.Sprintf("%s%s#%x", shared, v.Text, e.random.Uint32())
		case typ.IsText():
			values[row].Text = shared + v.Text + "." // no spelling of null, and no space at either end
		default:
			values[row] = types.Value{Text: types.Text(typ, v)}
		}
	}
	return values
}

func (e *harness) load(load int) {
	rows := make([][]types.Value, 1+e.random.IntN(pick(e, 100, 6000, 6000)))
	var all []int
	for i := range e.stages {
		for row, cell := range e.column(i, load, len(rows)) {
			rows[row] = append(rows[row], cell)
		}
		all = append(all, i)
	}
	content := columnNames(all) + "\n" + formattest.CSV(slices.Repeat([]types.Type{text}, len(all)), rows)
	t, err := e.store.Table("t")
	e.check(err)
	_, err = t.Load(e.Context(), fmt.Sprintf("%d.csv", load), strings.NewReader(content), engine.LoadOptions{})
	e.check(err)
	e.cells, e.statements = append(e.cells, rows...), append(e.statements, fmt.Sprintf("-- load %d rows", len(rows)))
}

// model reads the cells as the types that the columns have by now.
func (e *harness) model() querytest.Conditions {
	q := e.query()
	defer q.Close()
	g := querytest.Conditions{Rand: e.random, Schema: q.Snapshot.Schema()}
	for _, cells := range e.cells {
		row := slices.Clone(cells)
		for i, cell := range cells {
			if !cell.Null {
				var err error
				row[i], err = types.Parse(g.Schema[i].Type, cell.Text)
				e.check(err)
			}
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

func (e *harness) query(steps ...string) *engine.Query {
	t, err := e.store.Table("t")
	e.check(err)
	q, err := t.Query(e.Context(), steps...)
	e.check(err)
	return q
}

// compare runs a filter, and counts the indexes that skipped something for it.
func (e *harness) compare(c querytest.Condition, model [][]types.Value, skips map[string]int) {
	q := e.query(c.SQL)
	defer q.Close()
	var got [][]types.Value
	e.check(q.Plan.Batches(e.Context(), func(batch *vector.Batch) error {
		for i := range batch.Rows {
			row := make([]types.Value, len(batch.Columns))
			for j, column := range batch.Columns {
				row[j] = column.Value(i)
			}
			got = append(got, row)
		}
		return nil
	}))
	explained, err := q.Plan.Explain(e.Context())
	e.check(err)
	slices.SortFunc(got, func(a, b []types.Value) int { return cmp.Compare(a[0].Int, b[0].Int) })
	if want := c.Keep(model); !slices.EqualFunc(got, want, slices.Equal) {
		e.check(fmt.Errorf("got %d rows and want %d, or they differ, for\n%s", len(got), len(want), explained))
	}
	for line := range strings.Lines(explained) {
		if name, _, found := strings.Cut(line, ": skips "); found {
			skips[strings.Fields(name)[0]]++
		}
	}
}

func TestEverySettingGivesThePlainModelsRows(t *testing.T) {
	seeds, ran, skips := stress.Pick(36, 1000), 0, map[string]int{}
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			ran++
			e := newEngine(t, seed)
			for load := range 1 + e.random.IntN(3) {
				e.tune()
				e.load(load)
				e.addIndex()
			}
			g := e.model()
			for range 20 {
				e.compare(g.Any(2), g.Rows, skips)
				key := pick(e, e.keys...)
				e.compare(g.Lookup(key[:1+e.random.IntN(len(key))]), g.Rows, skips)
			}
			e.check(e.store.Check(t.Context()))
		})
	}
	for _, name := range []string{"primary", "buckets", "page", "bloom", "btree", "ngram"} {
		if skips[name] == 0 && ran == seeds {
			t.Errorf("%s never skipped anything, so it was not tested: %v", name, skips)
		}
	}
}
