package query_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/query"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/querytest"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

// modelled is a plan under construction, and the rows that it should give.
type modelled struct {
	node    plan.Node
	columns []plan.Column
	rows    []row
}

// planner makes random plans over all the columns of one table.
type planner struct {
	*rand.Rand
	table  *testTable
	schema types.Schema
	slots  plan.Slots
}

func (g *planner) columns() (columns []plan.Column) {
	for _, column := range g.schema {
		columns = append(columns, g.slots.New(column))
	}
	return columns
}

// relation returns the table, sometimes with its pages out of reach.
func (g *planner) relation() relation.Relation {
	table := scan.Table(g.table.snapshot())
	if g.IntN(4) == 0 {
		return struct{ relation.Relation }{table}
	}
	return table
}

func (g *planner) any(depth int) modelled {
	if depth == 0 {
		columns := g.columns()
		return modelled{&plan.Scan{Table: "t", Relation: g.relation(), Read: columns}, columns, g.table.rows}
	}
	m := g.any(depth - 1)
	switch g.IntN(6) {
	case 0:
		other, out := g.any(g.IntN(depth)), g.columns()
		union := &plan.Union{Out: out, Branches: []plan.Node{m.node, other.node}, Sources: [][]plan.Column{m.columns, other.columns}}
		return modelled{union, out, slices.Concat(m.rows, other.rows)}
	case 1:
		return g.filter(m)
	case 2:
		return g.limit(m, g.IntN(len(m.rows)+2))
	case 3:
		return g.sort(m)
	}
	return g.limit(g.sort(m), g.IntN(30))
}

func (g *planner) filter(m modelled) modelled {
	condition := querytest.Conditions{Rand: g.Rand, Schema: g.schema, Rows: g.table.rows}.Any(1)
	step, err := syntax.ParseStep(condition.SQL)
	must(g.table.t, err)
	expr, err := binding.NewScope(g.schema).BindFilter(step.(*syntax.Filter))
	must(g.table.t, err)
	expr = sqlfilter.Substitute(expr, func(ref plan.Column) sqlfilter.Expr { return m.columns[ref.Index] })
	return modelled{&plan.Filter{Input: m.node, Conditions: []sqlfilter.Expr{expr}}, m.columns, condition.Keep(m.rows)}
}

func (g *planner) limit(m modelled, n int) modelled {
	offset := g.IntN(2) * g.IntN(n+1)
	rows := m.rows[min(offset, len(m.rows)):min(offset+n, len(m.rows))]
	return modelled{&plan.Limit{Input: m.node, Offset: int64(offset), Rows: int64(n)}, m.columns, rows}
}

func (g *planner) sort(m modelled) modelled {
	node, chosen := &plan.Sort{Input: m.node}, g.Perm(len(m.columns))[:1+g.IntN(3)]
	for _, c := range chosen {
		node.Keys = append(node.Keys, plan.SortKey{Expr: m.columns[c], Descending: g.IntN(2) == 0, NullsFirst: g.IntN(2) == 0})
	}
	return modelled{node, m.columns, slices.SortedStableFunc(slices.Values(m.rows), func(a, b row) int {
		for k, c := range chosen {
			if order := modelOrder(node.Keys[k], a[c], b[c]); order != 0 {
				return order
			}
		}
		return 0
	})}
}

func modelOrder(key plan.SortKey, a, b types.Value) int {
	if a.Null || b.Null {
		if key.NullsFirst {
			a, b = b, a
		}
	} else if key.Expr.Type().Kind == types.Double && types.KeyFloat(a.Int) == types.KeyFloat(b.Int) {
		return 0
	} else if key.Descending {
		a, b = b, a
	}
	return types.Compare(a, b)
}

func (g *planner) plan(m modelled) *query.Plan {
	q := &plan.Query{Root: m.node}
	for _, column := range m.columns {
		q.Outputs = append(q.Outputs, plan.Assignment{Column: g.slots.New(column.Column), Expr: column})
	}
	q.Slots = g.slots
	return query.New(q, query.Options{Budget: g.table.snapshot().Budget()})
}

func requireNothingReserved(t *testing.T, p *query.Plan) {
	budget := p.Budget()
	if !budget.Work.TryReserve(budget.Work.Limit()) {
		t.Fatal("the query holds a reservation")
	}
	budget.Work.Release(budget.Work.Limit())
}

func TestSortsLimitsAndUnionsMatchThePlainModel(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			tt, schema := randomTable(t, random)
			for range 20 {
				g := &planner{Rand: random, table: tt, schema: schema}
				m := g.any(1 + random.IntN(4))
				p := g.plan(m)
				explained, err := p.Explain(t.Context())
				must(t, err)
				if got := collect(t, p); !slices.EqualFunc(got, m.rows, slices.Equal) {
					t.Fatalf("got %d rows, want %d, or they differ, from\n%s", len(got), len(m.rows), explained)
				}
				checkFile(t, random, p, modelCSV(schema, m.rows))
				requireNothingReserved(t, p)
			}
		})
	}
}

// countedFile counts the scratch files that are open.
type countedFile struct {
	disk.File
	open *atomic.Int64
}

func (f countedFile) Close() error {
	f.open.Add(-1)
	return f.File.Close()
}

func TestSortSpillsWhileAnotherQueryHoldsAllTheMemory(t *testing.T) {
	tt, schema := numberedTable(t, 4<<20)
	var made, open atomic.Int64
	p := tt.plan("order:id desc", "offset:7").With(query.Options{Jobs: &job.Board{Create: func() (disk.File, error) {
		file, err := disk.Unnamed(t.TempDir())
		made.Add(1)
		open.Add(1)
		return countedFile{file, &open}, err
	}}})
	want := slices.Clone(tt.rows[:len(tt.rows)-7])
	slices.Reverse(want)
	must(t, p.Budget().Work.Reserve(t.Context(), p.Budget().Work.Limit()))
	if got := collect(t, p); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %d rows, want %d, or they differ", len(got), len(want))
	}
	p.Budget().Work.Release(p.Budget().Work.Limit())
	checkFile(t, rand.New(rand.NewPCG(1, 0)), p, modelCSV(schema, want))
	if made.Load() == 0 || open.Load() != 0 {
		t.Errorf("%d scratch files were made, and %d are still open", made.Load(), open.Load())
	}
}

func TestBatchesHoldNoMemoryWhileTheyAreTaken(t *testing.T) {
	tt, _ := numberedTable(t, 256<<20)
	p := tt.plan("order:note")
	must(t, p.Batches(t.Context(), func(*vector.Batch) error {
		requireNothingReserved(t, p)
		return nil
	}))
}

func TestFewPagesAreRead(t *testing.T) {
	tt, _ := numberedTable(t, 64<<20)
	for _, c := range []struct{ path, explained, csv string }{
		{"order:id desc/limit:2/select:id", "\npages read: [12] of 100\n", "id\n199999\n199998\n"},
		{"select:count(*) as n,min(id) as a,max(id) as b", "answered from statistics", "n,a,b\n200000,0,199999\n"},
	} {
		p := tt.plan(strings.Split(c.path, "/")...)
		got, err := p.Explain(t.Context())
		must(t, err)
		if !regexp.MustCompile(c.explained).MatchString(got) {
			t.Errorf("want %q in\n%s", c.explained, got)
		}
		checkFile(t, rand.New(rand.NewPCG(1, 0)), p, c.csv)
	}
}

func TestRowsPastALimitCannotFail(t *testing.T) {
	tt, _ := numberedTable(t, 64<<20)
	p := tt.plan("order:id", "limit:150000", "cast(id as smallint)>=0", "limit:2", "select:id")
	checkFile(t, rand.New(rand.NewPCG(1, 0)), p, "id\n0\n1\n")
}

func TestTableWideDictionaryKeepsTheText(t *testing.T) {
	schema := types.Schema{{ID: 1, Name: "k", Type: types.Of(types.String)}}
	tt := newTable(t, schema, 64<<20)
	must(t, tt.table.Apply(t.Context(), segment.Write{Operation: "alter", Base: tt.snapshot(), Properties: map[string]string{format.DictionaryProperty: "k"}}))
	for _, texts := range [][]string{{"d", "b", "d"}, {"a", "", "d", "c"}} {
		var values []types.Value
		for _, text := range texts {
			values = append(values, types.Value{Text: text, Null: text == ""})
		}
		tt.load(schema, [][]types.Value{values}, 2, format.Options{Included: func(string) bool { return true }}.For("k"))
	}
	if d, err := tt.snapshot().Index().Dictionary(schema[0]); d == nil {
		t.Fatalf("the table has no dictionary: %v", err)
	}
	checkFile(t, rand.New(rand.NewPCG(1, 0)), tt.plan("select:k,count(*) as n", "order:k"), "k,n\na,1\nb,1\nc,1\nd,3\n,1\n")
}
