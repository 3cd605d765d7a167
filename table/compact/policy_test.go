package compact

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPoliciesKeepFewSegmentsWithFewRewrites(t *testing.T) {
	for _, c := range []struct {
		name               string
		policy             policy
		segments, rewrites int64
	}{{"busy", whileBusy, 48, 5}, {"quiet", whileQuiet, 24, 12}} {
		random := rand.New(rand.NewPCG(1, 2))
		var sizes []size
		var loaded, rewritten, most int64
		for range 20_000 {
			rows := 50 + random.Int64N(100)
			sizes, loaded = append(sizes, size{rows, 10 * rows}), loaded+rows
			for _, picked := range slices.Backward(c.policy.pick(sizes)) {
				var sum size
				for _, s := range sizes[picked.start:picked.end] {
					sum = size{sum.rows + s.rows, sum.bytes + s.bytes}
				}
				sizes, rewritten = slices.Replace(sizes, picked.start, picked.end, sum), rewritten+sum.rows
			}
			most = max(most, int64(len(sizes)))
		}
		t.Logf("%s: at most %d segments, %.1f rewrites", c.name, most, float64(rewritten)/float64(loaded))
		if most > c.segments || rewritten > c.rewrites*loaded {
			t.Errorf("%s: want at most %d segments and %d rewrites", c.name, c.segments, c.rewrites)
		}
	}
}
