package aggregate_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/tablefs/format/formattest"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/query/aggregate"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/plan"
)

// source is a stream with a batch to each part.
type source struct {
	batches []*vector.Batch
	started bool
}

func (s *source) Next(context.Context) (int, error) {
	if s.started {
		return 0, nil
	}
	s.started = true
	return len(s.batches), nil
}

func (s *source) Read(_ context.Context, _, part int, emit exec.Emit) error {
	runtime.Gosched() // so that workers take turns
	return emit(s.batches[part])
}

func (s *source) Close() {}

// fixture is an aggregation over columns that fill the first slots.
type fixture struct {
	slots   plan.Slots
	refs    []plan.Column
	columns [][]types.Value
	node    plan.Aggregate
	files   atomic.Int64
}

func (f *fixture) column(t types.Type, values []types.Value) {
	f.refs, f.columns = append(f.refs, f.slots.New(types.Column{Name: "x", Type: t})), append(f.columns, values)
}

func (f *fixture) key(column int) {
	f.node.Keys = append(f.node.Keys, plan.Assignment{Column: f.slots.New(f.refs[column].Column), Expr: f.refs[column]})
}

func (f *fixture) call(function string, column int, distinct bool) {
	if t, err := aggregate.ResultType(function, f.refs[column].Type()); err == nil {
		f.node.Calls = append(f.node.Calls,
			plan.Call{Column: f.slots.New(types.Column{Type: t}), Function: function, Argument: f.refs[column], Distinct: distinct})
	}
}

// vectorOf leaves rubbish under nulls, and gives some texts a dictionary.
func vectorOf(random *rand.Rand, t types.Type, values []types.Value) *vector.Vector {
	v := vector.Of(t, values...)
	for i, rubbish := 0, random.Int64()>>random.IntN(64); i < len(v.Ints); i++ {
		if v.IsNull(i) {
			v.Ints[i] = rubbish
		}
	}
	if t.IsText() && random.IntN(3) > 0 {
		codes := map[string]int64{}
		v.Dictionary = &vector.Vector{Type: t}
		for _, value := range values {
			if _, known := codes[value.Text]; !known {
				codes[value.Text] = int64(len(codes))
				v.Dictionary.Append(types.Value{Text: value.Text})
			}
			v.Codes = append(v.Codes, codes[value.Text])
		}
	}
	return v
}

func (f *fixture) run(t *testing.T, random *rand.Rand, limit int64) ([][]types.Value, error) {
	input, dir := &source{}, t.TempDir()
	for start := 0; start < len(f.columns[0]); {
		n := min(1+random.IntN(exec.BatchRows), len(f.columns[0])-start)
		batch := &vector.Batch{Rows: n, Columns: make([]*vector.Vector, f.slots)}
		for c, values := range f.columns {
			batch.Columns[c] = vectorOf(random, f.refs[c].Type(), values[start:start+n])
		}
		input.batches = append(input.batches, batch)
		start += n
	}
	env := &exec.Env{Slots: int(f.slots), Memory: memory.NewBudget(limit).Work, Scratch: func() (disk.File, error) {
		f.files.Add(1)
		return disk.Unnamed(dir)
	}}
	stream, parts := aggregate.New(env, &f.node, input), make([][][]types.Value, 1000)
	err := exec.Drain(t.Context(), stream, func(_ context.Context, _, part int, batch *vector.Batch) error {
		for i := range batch.Rows {
			var row []types.Value
			for _, column := range f.node.Columns() {
				row = append(row, batch.Columns[column.Index].Value(i))
			}
			parts[part] = append(parts[part], row)
		}
		return nil
	})
	if stream.Close(); !env.Memory.TryReserve(env.Memory.Limit()) {
		t.Error("memory is still reserved after Close")
	}
	return slices.Concat(parts...), err
}

// check wants the model's rows, and the very same ones with no memory to spare.
func (f *fixture) check(t *testing.T, random *rand.Rand) {
	got, err := f.run(t, random, memory.DefaultLimit)
	want := model(&f.node, f.columns)
	if err != nil || len(got) != len(want) {
		t.Fatalf("got %d groups and %v, want %d", len(got), err, len(want))
	}
	for c, column := range f.node.Columns() {
		for i := range want {
			a, b := got[i][c], want[i][c]
			near := column.Type().Kind == types.Double && !a.Null && !b.Null && math.Abs(a.Float()-b.Float()) <= 1e-13*math.Abs(b.Float())+1e-300
			if a != b && !near {
				t.Fatalf("group %d, column %d of %+v: got %v, want %v", i, c, f.node, a, b)
			}
		}
	}
	if spilled, err := f.run(t, random, 1<<10); err != nil || !reflect.DeepEqual(spilled, got) {
		t.Fatalf("a tiny budget gives other rows, or %v", err)
	}
}

var (
	bigint, double, text = types.Of(types.BigInt), types.Of(types.Double), types.Of(types.String)

	someTypes = []types.Type{bigint, double, text, text, types.Of(types.Boolean), types.Of(types.SmallInt),
		types.DecimalOf(15, 2), types.DecimalOf(38, 4), types.Of(types.Date), types.Of(types.Timestamp)}
	someFunctions = []string{"count", "sum", "avg", "min", "max", "median", "stddev", "var_pop"}
)

func TestAgreesWithTheModel(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, f := rand.New(rand.NewPCG(seed, 1)), new(fixture)
			rows := []int{0, 1, 7, 300, 3000, 3000, 12000}[random.IntN(7)]
			for range 4 {
				typ := someTypes[random.IntN(len(someTypes))]
				f.column(typ, formattest.Values(random, typ, rows))
			}
			for range random.IntN(4) {
				f.key(random.IntN(4))
			}
			for range random.IntN(6) {
				f.call(someFunctions[random.IntN(len(someFunctions))], random.IntN(4), random.IntN(4) == 0)
			}
			if random.IntN(2) == 0 {
				f.node.Calls = append(f.node.Calls, plan.Call{Column: f.slots.New(types.Column{Type: bigint}), Function: "count"})
			}
			f.check(t, random)
		})
	}
}

// Half of the rows are in one group, whose median takes passes, and the partitions of the rest spill again.
func TestSpillsManyGroupsAndOneLargeOne(t *testing.T) {
	random, f := rand.New(rand.NewPCG(1, 2)), new(fixture)
	keys, values := make([]types.Value, 160_000), make([]types.Value, 160_000)
	for i := range keys {
		keys[i].Int, values[i].Int = int64(i%2)*random.Int64N(1e6), random.Int64N(50_000)
	}
	f.column(bigint, keys)
	f.column(bigint, values)
	f.key(0)
	f.call("median", 1, false)
	f.call("count", 1, true)
	f.call("sum", 1, false)
	if f.check(t, random); f.files.Load() < 100 {
		t.Errorf("only %d scratch files were used", f.files.Load())
	}
}

func TestEdgeCases(t *testing.T) {
	nines, cents := strings.Repeat("9", 38), types.DecimalOf(15, 2)
	for _, c := range []struct {
		function     string
		typ          types.Type
		values, want string
	}{
		{"sum", bigint, "9223372036854775807 9223372036854775807", "18446744073709551614"},
		{"sum", types.DecimalOf(38, 0), nines + " 1", "cannot compute sum(x): the sum overflows DECIMAL(38,0); cast the argument to DOUBLE"},
		{"sum", types.DecimalOf(38, 0), strings.Repeat(nines+" ", 4) + strings.Repeat(" -"+nines, 3), nines},
		{"sum", double, "1e16 1 -1e16", "1.0"},
		{"avg", cents, "0.1 0.1 0.1", "0.1"},
		{"median", bigint, "1 2", "1.5"},
		{"median", cents, "0.01 0.04", "0.02"},
		{"median", cents, "-0.04 0.01", "-0.01"},
		{"median", types.DecimalOf(38, 0), nines + " " + nines[1:] + "7", nines[1:] + "8"},
		{"median", types.Of(types.Date), "2020-01-01 2020-01-02", "2020-01-01 12:00:00"},
		{"stddev", double, "1e200 1e200 1e200", "0.0"},
		{"stddev", double, "1000000000000001 1000000000000002 1000000000000003", "1.0"},
	} {
		var values []types.Value
		for field := range strings.FieldsSeq(c.values) {
			value, err := types.Convert(types.Value{Text: field}, text, c.typ)
			if err != nil {
				t.Fatal(err)
			}
			values = append(values, value)
		}
		f := new(fixture)
		f.column(c.typ, values)
		f.call(c.function, 0, false)
		rows, err := f.run(t, rand.New(rand.NewPCG(1, 3)), memory.DefaultLimit)
		got := fmt.Sprint(err)
		if err == nil {
			got = types.Text(f.node.Calls[0].Column.Type(), rows[0][0])
		}
		if got != c.want {
			t.Errorf("%s of %s is %s, want %s", c.function, c.values, got, c.want)
		}
	}
}
