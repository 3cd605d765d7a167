package engine_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"example.com/tablefs/table/compact"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/table/upkeep"
)

var agingChanges = flag.Int("changes", 100_000, "how many changes BenchmarkAging makes")

// aging is a keyed table that changes one row at a time.
type aging struct {
	testing.TB
	store  *engine.Store
	keys   int
	done   int
	random *rand.Rand
	change func(a *aging, key int) error
}

var agingKinds = []struct {
	name   string
	change func(a *aging, key int) error
}{
	{"upsert", func(a *aging, key int) error {
		return a.load(fmt.Sprintf("change %d.csv", a.done), fmt.Sprintf("%d,%d\n", key, a.done))
	}},
	{"upsert under one name", func(a *aging, key int) error { return a.load("change.csv", fmt.Sprintf("%d,%d\n", key, a.done)) }},
	{"update", func(a *aging, key int) error {
		return statements.Execute(a.Context(), a.store, "UPDATE t SET v = ? WHERE id = ?", a.done, key)
	}},
	{"delete and insert", func(a *aging, key int) error {
		return statements.Execute(a.Context(), a.store, fmt.Sprintf("DELETE FROM t WHERE id = %d; INSERT INTO t VALUES (%[1]d, %d)", key, a.done))
	}},
}

func newAging(t testing.TB, keys int, change func(*aging, int) error) *aging {
	s, err := engine.Open(t.Context(), t.TempDir(), engine.Options{Create: true})
	a := &aging{TB: t, store: s, keys: keys, random: rand.New(rand.NewPCG(1, 2)), change: change}
	a.check(err)
	t.Cleanup(func() { a.check(s.Close()) })
	a.check(statements.Execute(t.Context(), s, "CREATE TABLE t (id BIGINT, v BIGINT) TBLPROPERTIES (primary_key='id')"))
	var rows strings.Builder
	for key := range keys {
		fmt.Fprintf(&rows, "%d,-1\n", key)
	}
	a.check(a.load("first.csv", rows.String()))
	return a
}

func (a *aging) check(err error) {
	if a.Helper(); err != nil {
		a.Fatal(err)
	}
}

func (a *aging) load(name, rows string) error {
	t, err := a.store.Table("t")
	if err == nil {
		_, err = t.Load(a.Context(), name, strings.NewReader("id,v\n"+rows), engine.LoadOptions{})
	}
	return err
}

// agingCost is that of one change, with its share of the work in the background.
type agingCost struct{ seconds, processor, allocated float64 }

func spent() agingCost {
	var usage syscall.Rusage
	var memory runtime.MemStats
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a wrong argument
	runtime.ReadMemStats(&memory)
	return agingCost{float64(time.Now().UnixNano()) / 1e9, float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9, float64(memory.TotalAlloc)}
}

// advance makes changes until so many have been made.
func (a *aging) advance(until int) agingCost {
	before, n := spent(), float64(until-a.done)
	for ; a.done < until; a.done++ {
		a.check(a.change(a, a.random.IntN(a.keys)))
	}
	after := spent()
	return agingCost{(after.seconds - before.seconds) / n, (after.processor - before.processor) / n, (after.allocated - before.allocated) / n}
}

// Work that grows with the history allocates, so this holds on any machine.
func TestAChangeAllocatesNoMoreInAnOldTable(t *testing.T) {
	const early, late, window = 256, 3072, 256
	for _, kind := range agingKinds[:3] {
		a, cost := newAging(t, 10, kind.change), map[int]float64{}
		for a.done < late+window {
			from := a.done
			cost[from] = a.advance(from + window).allocated
			a.check(upkeep.Compact(t.Context(), mustTable(a), compact.Minor))
		}
		if cost[late] > 1.5*cost[early] {
			t.Errorf("%s: %.0f bytes after %d changes, and %.0f after %d", kind.name, cost[early], early, cost[late], late)
		}
		got, err := printed(a.store.Query(t.Context(), "SELECT count(*) AS n, max(v) AS last FROM t"))
		wantText(t, kind.name, got, err, fmt.Sprintf("n,last\n10,%d\n", a.done-1))
	}
}

func mustTable(a *aging) *engine.Table {
	t, err := a.store.Table("t")
	a.check(err)
	return t
}

// BenchmarkAging compares the changes around the thousandth with the last 5,000, while compaction runs as in a mount.
func BenchmarkAging(b *testing.B) {
	for _, kind := range agingKinds {
		for _, keys := range []int{10, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d keys", kind.name, keys), func(b *testing.B) {
				a := newAging(b, keys, kind.change)
				ctx, stop := context.WithCancel(b.Context())
				var background sync.WaitGroup
				background.Go(func() { upkeep.KeepCompact(ctx, a.store) })
				defer background.Wait()
				defer stop()
				a.advance(500)
				early := a.advance(1500)
				a.advance(*agingChanges - 5000)
				late := a.advance(*agingChanges)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(early.seconds*1e6, "µs-early")
				b.ReportMetric(late.seconds*1e6, "µs-late")
				b.ReportMetric(early.processor*1e6, "cpu-µs-early")
				b.ReportMetric(late.processor*1e6, "cpu-µs-late")
			})
		}
	}
}
