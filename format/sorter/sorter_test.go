package sorter_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/sorter"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
)

var columnTypes = []types.Type{types.Of(types.BigInt), types.Of(types.Double), types.DecimalOf(38, 2), types.Of(types.String), types.Of(types.String)}

func randomValue(random *rand.Rand, column int) types.Value {
	if random.IntN(8) == 0 {
		return types.NullValue
	}
	switch column {
	case 0:
		return types.Value{Int: int64(random.Uint64()) >> (random.IntN(8) * 9)}
	case 1:
		return types.FloatValue([]float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 1.5, -2}[random.IntN(7)])
	case 2:
		return types.Value{Int: random.Int64N(5) - 2, High: (random.Int64N(41) - 20) / 19}
	}
	return types.Value{Text: strings.Repeat("a", []int{0, 6, 7, 14, 230, 300}[random.IntN(column+2)]) + []string{"", "\x00", "a", "b", "\xff"}[random.IntN(5)]}
}

func randomBatch(random *rand.Rand, n int) (*vector.Batch, [][]types.Value) {
	batch, rows := &vector.Batch{Rows: n}, make([][]types.Value, n)
	for column, t := range columnTypes {
		v, allNull := vector.Of(t), random.IntN(10) == 0
		for i := range rows {
			value := randomValue(random, column)
			if allNull {
				value = types.NullValue
			}
			v.Append(value)
			rows[i] = append(rows[i], value)
		}
		if t.IsText() && random.IntN(6) > 0 {
			v.Dictionary = &vector.Vector{Type: t, Spans: v.Spans, Data: v.Data}
			for i := range n {
				v.Codes = append(v.Codes, int64(i))
			}
		}
		batch.Columns = append(batch.Columns, v)
	}
	return batch, rows
}

func compareRows(keys []sorter.Key, a, b []types.Value) int {
	for _, key := range keys {
		x, y := a[key.Column], b[key.Column]
		order := types.Compare(x, y)
		if key.Column == 1 && !x.Null && !y.Null && x.Float() == y.Float() {
			order = 0
		}
		if key.Descending && !x.Null && !y.Null {
			order = -order
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

func collect(into *[][]types.Value) sorter.Consumer {
	return func(run *sorter.Run) (func() error, error) {
		rows := make([][]types.Value, run.Rows())
		var v vector.Vector
		for column := range columnTypes {
			if err := run.Select(column); err != nil {
				return nil, err
			}
			run.Take(&v, 0, run.Rows())
			for i := range rows {
				rows[i] = append(rows[i], v.Value(i))
			}
		}
		return func() error { *into = append(*into, rows...); return nil }, nil
	}
}

func TestSortsAsAStableSortInMemoryDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		options := sorter.Options{
			Types: columnTypes, Memory: memory.NewBudget(1 << 20).Work, RunBytes: []int64{3000, 30000, 100000, 1 << 24}[random.IntN(4)],
			Scratch: onDisk,
		}
		for _, column := range random.Perm(len(columnTypes))[:random.IntN(4)] {
			options.Keys = append(options.Keys, sorter.Key{Column: column, Descending: random.IntN(2) == 0})
		}
		s := sorter.New(options)
		defer s.Close()
		var parts []sorter.Part
		var got, want [][]types.Value
		for range random.IntN(12) {
			batch, rows := randomBatch(random, random.IntN(1<<random.IntN(10)))
			part, err := s.Keep(batch)
			if err != nil {
				t.Fatal(err)
			}
			parts, want = append(parts, part), append(want, rows...)
		}
		slices.SortStableFunc(want, func(a, b []types.Value) int { return compareRows(options.Keys, a, b) })
		if err := s.Sort(context.Background(), parts, collect(&got)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("by %v: %d rows differ from the %d wanted; error %v", options.Keys, len(got), len(want), err)
		}
	})
}

func TestAFailedConsumerEndsTheSortAndFreesItsMemory(t *testing.T) {
	budget, failure := memory.NewBudget(1<<20), errors.New("disk full")
	s := sorter.New(sorter.Options{Types: columnTypes, Keys: []sorter.Key{{}}, Memory: budget.Work,
		Scratch: onDisk})
	defer s.Close()
	batch, _ := randomBatch(rand.New(rand.NewPCG(1, 0)), 5000)
	part, err := s.Keep(batch)
	if err != nil {
		t.Fatal(err)
	}
	err = s.Sort(context.Background(), []sorter.Part{part}, func(*sorter.Run) (func() error, error) {
		return func() error { return failure }, nil
	})
	if !errors.Is(err, failure) || !budget.Work.TryReserve(budget.Work.Limit()) {
		t.Fatalf("got %v, or memory is still reserved", err)
	}
}

func onDisk() *scratch.File { return &scratch.File{Create: scratch.InTempDir} }
