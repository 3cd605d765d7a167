package join_test

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/join"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

// Each side has two keys, a weight that the condition reads, and the row's number.
const (
	firstKey = iota
	secondKey
	weight
	id
	width
	slots = 2*width + 1
)

type row [width]types.Value

var bigint = types.Of(types.BigInt)

// fixture is a join over two lists of rows.
type fixture struct {
	node      *plan.Join
	scope     binding.Scope
	columns   [2][]plan.Column
	rows      [2][]row
	batchRows int

	files atomic.Int64 // scratch files opened
	hints []sqlfilter.Expr
}

func newFixture(kind plan.JoinKind, first, second types.Type) *fixture {
	f := &fixture{batchRows: exec.BatchRows}
	var schema types.Schema
	var next plan.Slots
	for side, prefix := range []string{"l", "r"} {
		for i, t := range []types.Type{first, second, bigint, bigint} {
			schema = append(schema, types.Column{ID: types.ColumnID(next + 1), Name: prefix + []string{"a", "b", "w", "id"}[i], Type: t})
			f.columns[side] = append(f.columns[side], next.New(schema[len(schema)-1]))
		}
	}
	f.scope = binding.NewScope(schema)
	f.node = &plan.Join{Kind: kind, Left: &plan.Values{Out: f.columns[0]}, Right: &plan.Values{Out: f.columns[1]}}
	f.node.Keep = []plan.Column{f.columns[0][id], f.columns[0][firstKey]}
	switch kind {
	case plan.Exists, plan.In:
		f.node.Mark = next.New(types.Column{Name: "mark", Type: types.Of(types.Boolean)})
	case plan.Semi, plan.Anti:
	default:
		f.node.Keep = append(f.node.Keep, f.columns[1][id], f.columns[1][firstKey])
	}
	return f
}

func (f *fixture) addKey(column int, nullsEqual bool) {
	f.node.Keys = append(f.node.Keys, plan.JoinKey{Left: f.columns[0][column], Right: f.columns[1][column], NullsEqual: nullsEqual})
}

func (f *fixture) bind(t testing.TB, condition string) sqlfilter.Expr {
	step, err := syntax.ParseStep(condition)
	if err != nil {
		t.Fatal(err)
	}
	expr, err := f.scope.BindFilter(step.(*syntax.Filter))
	if err != nil {
		t.Fatal(err)
	}
	return expr
}

// source streams batches, two to a part and three parts to a phase, and applies hints.
type source struct {
	columns     []plan.Column
	batches     []*vector.Batch
	hints       []sqlfilter.Expr
	first, next int
	closed      int
}

func (f *fixture) source(side int) *source {
	s := &source{columns: f.columns[side]}
	for rows := range slices.Chunk(f.rows[side], f.batchRows) {
		batch := &vector.Batch{Rows: len(rows), Columns: make([]*vector.Vector, slots)}
		for c, column := range s.columns {
			batch.Columns[column.Index] = vector.Of(column.Type())
			for _, r := range rows {
				batch.Columns[column.Index].Append(r[c])
			}
		}
		s.batches = append(s.batches, batch)
	}
	return s
}

func (s *source) Close() { s.closed++ }

func (s *source) Next(context.Context) (int, error) {
	s.first, s.next = s.next, min(s.next+6, len(s.batches))
	return (s.next - s.first + 1) / 2, nil
}

func (s *source) Read(_ context.Context, _, part int, emit exec.Emit) error {
	for _, batch := range s.batches[s.first+2*part : min(s.first+2*part+2, s.next)] {
		if err := s.give(batch, emit); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) give(batch *vector.Batch, emit exec.Emit) error {
	if s.hints == nil {
		return emit(batch)
	}
	rows, err := new(sqlfilter.Evaluator).Select(context.Background(), sqlfilter.ExprOf(sqlfilter.Normalize(s.hints...)), batch, nil)
	if err != nil || len(rows) == 0 {
		return err
	}
	return emit(new(exec.Output).Take(&exec.Env{Slots: slots}, s.columns, batch, rows))
}

// drain runs the join, and checks that it leaves nothing open or reserved.
func (f *fixture) drain(ctx context.Context, t testing.TB, limit int64, take exec.Take) error {
	dir := t.TempDir()
	env := &exec.Env{Slots: slots, Memory: memory.NewBudget(limit).Work, Scratch: func() (disk.File, error) {
		f.files.Add(1)
		return disk.Unnamed(dir)
	}}
	build, probe := f.source(1), f.source(0)
	if f.node.BuildLeft {
		build, probe = probe, build
	}
	opened := 0
	stream := join.New(env, f.node, build, func(extra []sqlfilter.Expr) (exec.Stream, error) {
		opened++
		probe.hints, f.hints = extra, extra
		return probe, nil
	})
	err := exec.Drain(ctx, stream, take)
	stream.Close()
	if build.closed != 1 || probe.closed != opened || !env.Memory.TryReserve(env.Memory.Limit()) {
		t.Fatalf("build closed %d times, probe %d of %d, or memory is still reserved", build.closed, probe.closed, opened)
	}
	return err
}

// run returns the join's rows in order.
func (f *fixture) run(t testing.TB, limit int64) (rows []row, err error) {
	var mu sync.Mutex
	var parts [][]row
	err = f.drain(t.Context(), t, limit, func(_ context.Context, _, part int, batch *vector.Batch) error {
		if batch.Rows == 0 || batch.Rows > exec.BatchRows {
			t.Errorf("a batch of %d rows", batch.Rows)
		}
		mu.Lock()
		defer mu.Unlock()
		parts = append(parts, make([][]row, max(0, part+1-len(parts)))...)
		for i := range batch.Rows {
			var r row
			for c, column := range f.node.Columns() {
				r[c] = batch.Columns[column.Index].Value(i)
			}
			parts[part] = append(parts[part], r)
		}
		return nil
	})
	return slices.Concat(parts...), err
}
