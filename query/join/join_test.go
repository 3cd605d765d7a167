package join_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/plan"
)

const tinyBudget = 1000

// compare says whether a pair matches, or would but for a null in the first key of an IN.
func (f *fixture) compare(l, r *row) (match, unknown bool) {
	for k, key := range f.node.Keys {
		a, b := &l[k], &r[k]
		switch {
		case (a.Null || b.Null) && k == 0 && f.node.Kind == plan.In:
			unknown = true
		case a.Null || b.Null:
			if !key.NullsEqual || a.Null != b.Null {
				return false, false
			}
		case *a != *b && (key.Left.Type().Kind != types.Double || a.Float() != b.Float()):
			return false, false
		}
	}
	if f.node.Condition != nil && (l[weight].Null || r[weight].Null || l[weight].Int <= r[weight].Int) {
		return false, false
	}
	return !unknown, unknown
}

// model is the join as two loops. It fails where a Single join must.
func (f *fixture) model() (rows []row, ok bool) {
	kind, null := f.node.Kind, types.NullValue
	used := make([]bool, len(f.rows[1]))
	for _, l := range f.rows[0] {
		matches, mark := 0, types.BoolValue(false)
		for j := range f.rows[1] {
			r := &f.rows[1][j]
			if match, unknown := f.compare(&l, r); match {
				if matches, used[j], mark = matches+1, true, types.BoolValue(true); len(f.node.Keep) == 4 {
					rows = append(rows, row{l[id], l[firstKey], r[id], r[firstKey]})
				}
			} else if unknown && matches == 0 {
				mark = null
			}
		}
		switch {
		case kind == plan.Single && matches > 1:
			return nil, false
		case f.node.Mark != nil:
			rows = append(rows, row{l[id], l[firstKey], mark})
		case kind == plan.Semi && matches > 0, kind == plan.Anti && matches == 0:
			rows = append(rows, row{l[id], l[firstKey]})
		case matches == 0 && (kind == plan.Left || kind == plan.Full || kind == plan.Single):
			rows = append(rows, row{l[id], l[firstKey], null, null})
		}
	}
	for j, r := range f.rows[1] {
		if !used[j] && (kind == plan.Right || kind == plan.Full) {
			rows = append(rows, row{null, null, r[id], r[firstKey]})
		}
	}
	return rows, true
}

func drawValue(r *rand.Rand, t types.Type, spread, stride int64, nulls bool) types.Value {
	x := r.Int64N(spread) - spread/2
	switch {
	case nulls && r.IntN(12) == 0:
		return types.NullValue
	case t.IsText():
		return types.Value{Text: strings.TrimPrefix(fmt.Sprint(x), "0")}
	case t.Kind == types.Double:
		return types.FloatValue(math.Copysign(float64(x), r.Float64()-0.5))
	case t.Kind == types.Decimal && nulls:
		return types.Value{Int: x / 2, High: x % 2}
	}
	return types.Value{Int: x * stride}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func drawFixture(t *testing.T, seed uint64) *fixture {
	r := rand.New(rand.NewPCG(seed, 1))
	choices := []types.Type{bigint, bigint, bigint, types.Of(types.String), types.Of(types.Double), types.DecimalOf(38, 2)}
	f := newFixture(plan.JoinKind(seed%9), pick(r, choices...), pick(r, choices...))
	f.node.BuildLeft, f.batchRows = seed/9%2 == 1, pick(r, 50, 300, 2048)
	for k := range max(pick(r, 0, 1, 1, 1, 2, 2), map[plan.JoinKind]int{plan.In: 1}[f.node.Kind]) {
		f.addKey(k, r.IntN(4) == 0 && (k > 0 || f.node.Kind != plan.In))
	}
	if r.IntN(2) == 0 {
		f.node.Condition = f.bind(t, "lw > rw")
	}
	sizes := pick(r, [2]int{0, 9}, [2]int{1, 40}, [2]int{12, 12}, [2]int{150, 200}, [2]int{6, 5000}, [2]int{40, 3000})
	if r.IntN(2) == 0 {
		slices.Reverse(sizes[:])
	}
	spread, stride := pick[int64](r, 1, 4, 200, 20000), pick[int64](r, 1, 1, 7, 1<<45)
	for side, n := range sizes {
		nulls, lowest := r.IntN(2) == 0, pick[int64](r, 5, 3000)
		for i := range n {
			f.rows[side] = append(f.rows[side], row{
				drawValue(r, f.columns[0][firstKey].Type(), spread, stride, nulls),
				drawValue(r, f.columns[0][secondKey].Type(), 3, stride, nulls),
				drawValue(r, bigint, lowest, 1, nulls),
				{Int: int64(i)},
			})
		}
	}
	return f
}

func sorted(rows []row) []row {
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(types.Compare(a[0], b[0]), types.Compare(a[2], b[2])) })
	return rows
}

func TestAgreesWithNestedLoops(t *testing.T) {
	var spilled, hinted int
	for seed := range uint64(540) {
		f := drawFixture(t, seed)
		want, ok := f.model()
		for _, limit := range []int64{memory.DefaultLimit, tinyBudget} {
			got, err := f.run(t, limit)
			if !ok && errors.Is(err, fault.Invalid) {
				continue
			}
			if seed%5 == 0 {
				if again, _ := f.run(t, limit); !slices.Equal(got, again) {
					t.Fatalf("seed %d, limit %d: the order changed", seed, limit)
				}
			}
			if err != nil || !ok || !slices.Equal(sorted(got), sorted(want)) {
				t.Fatalf("seed %d, limit %d, %+v: %d rows and %v, want %d rows and success %t", seed, limit, f.node, len(got), err, len(want), ok)
			}
			hinted += min(len(f.hints), 1)
		}
		spilled += int(min(f.files.Load(), 1))
	}
	if spilled < 30 || hinted < 30 {
		t.Errorf("only %d joins spilled and %d gave hints", spilled, hinted)
	}
}

// numbered returns n rows whose keys are multiples of step.
func numbered(n int, step int64) []row {
	rows := make([]row, n)
	for i := range rows {
		rows[i] = row{{Int: int64(i) * step}, {Int: int64(i) * step % 5}, {}, {Int: int64(i)}}
	}
	return rows
}

func TestLargeTables(t *testing.T) {
	const n = 90_000
	for _, stride := range []int64{1, 1 << 30} {
		for _, limit := range []int64{memory.DefaultLimit, 2 << 20} {
			f := newFixture(plan.Left, bigint, bigint)
			f.addKey(firstKey, false)
			f.addKey(secondKey, false)
			f.rows = [2][]row{numbered(n, stride), numbered(n, 3*stride)}
			got, err := f.run(t, limit)
			if err != nil || len(got) != n || (f.files.Load() > 16) != (limit != memory.DefaultLimit) {
				t.Fatalf("%d rows, %d files, %v", len(got), f.files.Load(), err)
			}
			for i, r := range sorted(got) {
				if r[0].Int != int64(i) || r[2].Null != (i%3 != 0) || !r[2].Null && r[2].Int != int64(i/3) {
					t.Fatalf("stride %d, limit %d: row %d is %v", stride, limit, i, r)
				}
			}
		}
	}
}

func TestComputedKeys(t *testing.T) {
	for _, limit := range []int64{memory.DefaultLimit, tinyBudget} {
		f := newFixture(plan.Inner, bigint, bigint)
		f.node.Keys = []plan.JoinKey{{Left: f.bind(t, "la < 1"), Right: f.bind(t, "ra >= 4000")}}
		f.rows = [2][]row{numbered(3, 1), numbered(5000, 1)}
		if got, err := f.run(t, limit); err != nil || len(got) != 1000+2*4000 {
			t.Errorf("limit %d: %d rows, %v", limit, len(got), err)
		}
	}
}

func TestHints(t *testing.T) {
	for _, c := range []struct {
		keys  int
		step  int64
		first string
		hints int
	}{{3, 10, "la IN (0, 10, 20)", 1}, {100, 1, "99", 1}, {100, 10, "990", 2}, {100, 1e9, "99000000000", 2}} {
		f := newFixture(plan.Semi, bigint, bigint)
		f.addKey(firstKey, false)
		f.rows = [2][]row{numbered(200, c.step), numbered(c.keys, c.step)}
		got, err := f.run(t, memory.DefaultLimit)
		if err != nil || len(got) != c.keys || len(f.hints) != c.hints || !strings.Contains(f.hints[0].String(), c.first) {
			t.Errorf("%+v: %d rows, hints %v, %v", c, len(got), f.hints, err)
		}
	}
}

func TestCancellingStopsWithinABatch(t *testing.T) {
	for _, limit := range []int64{memory.DefaultLimit, tinyBudget} {
		f := newFixture(plan.Inner, bigint, bigint)
		f.rows = [2][]row{numbered(50_000, 1), numbered(50_000, 1)}
		ctx, cancel := context.WithCancel(t.Context())
		var batches atomic.Int64
		err := f.drain(ctx, t, limit, func(_ context.Context, _, _ int, _ *vector.Batch) error {
			batches.Add(1)
			cancel()
			return nil
		})
		if cancel(); !errors.Is(err, context.Canceled) || batches.Load() > int64(work.Cores()) {
			t.Errorf("limit %d: %v after %d batches", limit, err, batches.Load())
		}
	}
}
