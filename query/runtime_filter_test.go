package query_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tablefs/format/formattest"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/query"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/predicate"
)

// The first runtime filter leaves few or most of a page's rows for the second.
func TestRuntimeFiltersDropRowsInAScan(t *testing.T) {
	bigint := types.Of(types.BigInt)
	schema := types.Schema{{ID: 1, Name: "a", Type: bigint}, {ID: 2, Name: "b", Type: bigint}}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		tt, columns := newTable(t, schema, 64<<20), make([][]types.Value, 2)
		for i := range 2 * 1500 {
			value := types.Value{Int: random.Int64N(300) - 100}
			if random.IntN(10) == 0 {
				value = types.NullValue
			}
			columns[i%2] = append(columns[i%2], value)
		}
		tt.load(schema, columns, 700, formattest.Options(random))
		node := &plan.Scan{Table: "t", Relation: scan.Table(tt.snapshot())}
		q, want := &plan.Query{Root: node}, slices.Clone(tt.rows)
		for i, column := range schema {
			ref := q.Slots.New(column)
			mask := vector.Mask{random.Uint64(), random.Uint64(), random.Uint64()}[:1+random.IntN(3)]
			mask[0] |= random.Uint64()
			if seed%2 == 0 {
				mask = append(mask, ^uint64(0), ^uint64(0))
			}
			node.Read, node.Filters = append(node.Read, ref), append(node.Filters, sqlfilter.Passes(ref, predicate.BitmapFilter(-70, mask)))
			q.Outputs = append(q.Outputs, plan.Assignment{Column: q.Slots.New(column), Expr: ref})
			want = slices.DeleteFunc(want, func(r row) bool {
				at := int(r[i].Int + 70)
				return r[i].Null || at < 0 || at >= 64*len(mask) || !mask.Has(at)
			})
		}
		if got := collect(t, query.New(q, query.Options{Budget: memory.NewBudget(memory.DefaultLimit)})); len(want) == 0 || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("seed %d: %d rows, want %d", seed, len(got), len(want))
		}
	}
}
