package join_test

import (
	"context"
	"math/rand/v2"
	"testing"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/join"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

// BenchmarkJoin looks a million rows up, at random, among 200,000. Half have a match.
func BenchmarkJoin(b *testing.B) {
	for _, c := range []struct {
		name   string
		stride int64
		keys   int
	}{{"close", 2, 1}, {"scattered", 1 << 30, 1}, {"two keys", 2, 2}} {
		b.Run(c.name, func(b *testing.B) {
			f := newFixture(plan.Inner, bigint, bigint)
			for k := range c.keys {
				f.addKey(k, false)
			}
			f.rows = [2][]row{numbered(1_000_000, 0), numbered(200_000, c.stride)}
			r := rand.New(rand.NewPCG(1, 1))
			for i := range f.rows[0] {
				key := r.Int64N(400_000) * (c.stride / 2)
				f.rows[0][i][firstKey].Int, f.rows[0][i][secondKey].Int = key, key%5
			}
			probe, build := f.source(0), f.source(1)
			env := &exec.Env{Slots: slots, Memory: memory.NewBudget(memory.DefaultLimit).Work}
			f.rows = [2][]row{}
			for b.Loop() {
				probe.next, build.next = 0, 0
				stream := join.New(env, f.node, build, func([]sqlfilter.Expr) (exec.Stream, error) { return probe, nil })
				if err := exec.Drain(b.Context(), stream, func(_ context.Context, _, _ int, _ *vector.Batch) error { return nil }); err != nil {
					b.Fatal(err)
				}
				stream.Close()
			}
		})
	}
}
