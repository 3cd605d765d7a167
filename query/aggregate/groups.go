package aggregate

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
)

// partGroups is about how many groups make a part of the output.
const partGroups = 16 * exec.BatchRows

// groups gathers rows on all cores, and is then the stream of its groups, in the
// columns of its layout. They are in the order of their origins unless it spilled.
type groups struct {
	env     *exec.Env
	layout  *layout
	level   int // how many times its rows have been partitioned
	workers []groupWorker

	spilled   atomic.Bool
	spill     func() *exec.Partitions
	partition int     // the next to be read
	current   *groups // of the partition being read

	merged bool
	parts  [][]span
}

type groupWorker struct {
	table     *table
	allowance memory.Allowance
	saver     saver
}

// span is a range of a table's groups.
type span struct {
	table      *table
	start, end int
}

func newGroups(env *exec.Env, l *layout, level int) *groups {
	g := &groups{env: env, layout: l, level: level, workers: make([]groupWorker, work.Cores())}
	for i := range g.workers {
		g.workers[i] = groupWorker{table: newTable(l), allowance: memory.Allowance{Share: env.Memory, Free: unreservedBytes}}
	}
	g.spill = sync.OnceValue(func() *exec.Partitions {
		g.spilled.Store(true)
		return exec.NewPartitions(withSlots(env, l.columns), l.columns, level).OnDisk()
	})
	return g
}

func (g *groups) add(ctx context.Context, worker int, r rows) error {
	t := g.workers[worker].table
	for i, s := range g.layout.states {
		if _, keepsText := t.states[i].(*extremeTexts); keepsText && s.argument.feed == r.feed {
			if err := exec.CheckKeys(r.values[s.argument.value:][:1], r.count); err != nil {
				return err
			}
		}
	}
	t.add(r)
	return g.keepWithinBudget(ctx, worker)
}

func (g *groups) load(ctx context.Context, worker, _ int, saved *vector.Batch) error {
	g.workers[worker].table.load(saved)
	return g.keepWithinBudget(ctx, worker)
}

// keepWithinBudget reserves a quarter more than a table holds, since its arrays grow by doubling.
func (g *groups) keepWithinBudget(ctx context.Context, worker int) error {
	w := &g.workers[worker]
	defer work.Shed(ctx, &w.table.grouping)
	n, bytes := w.table.len(), w.table.bytes()
	if n <= 1 && g.level > 0 || n <= exec.FanOut && bytes <= vector.BatchBytes || covers(&w.allowance, bytes*5/4, false) || g.level == exec.DeepestLevel {
		return nil
	}
	return g.flush(ctx, worker, worker)
}

// flush empties a table into the partitions.
func (g *groups) flush(ctx context.Context, worker, table int) error {
	w := &g.workers[table]
	for start, step := 0, w.table.batchRows(); start < w.table.len(); start += step {
		groups := w.saver.groups(w.table, start, min(start+step, w.table.len()))
		if err := g.spill().Append(ctx, worker, 0, groups, groups.Columns[:len(g.layout.keys)]); err != nil {
			return err
		}
	}
	w.table.reset()
	w.saver = saver{} // it refers to the keys
	w.allowance.Release()
	return nil
}

func (g *groups) Next(ctx context.Context) (int, error) {
	if g.spilled.Load() {
		return g.nextSpilled(ctx)
	}
	if g.merged {
		return 0, nil
	}
	g.merged = true
	var tables []*table
	for _, w := range g.workers {
		if w.table.len() > 0 {
			tables = append(tables, w.table)
		}
	}
	g.parts = intoParts(g.spans(tables))
	return len(g.parts), mergeTables(ctx, tables)
}

// spans lists all groups by origin. One worker read each part of the input, so its groups lie together.
func (g *groups) spans(tables []*table) (spans []span) {
	for _, t := range tables {
		for start, step := 0, t.batchRows(); start < t.len(); {
			origins := t.origins[start:min(start+step, t.len())]
			n := len(origins)
			if g.level == 0 {
				n = sort.Search(n, func(i int) bool { return origins[i]>>ordinalBits > origins[0]>>ordinalBits })
			}
			spans = append(spans, span{t, start, start + n})
			start += n
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.table.origins[a.start], b.table.origins[b.start]) })
	return spans
}

func intoParts(spans []span) (parts [][]span) {
	first, size := 0, 0
	for i, s := range spans {
		if size += s.end - s.start; size >= partGroups || i == len(spans)-1 {
			parts, first, size = append(parts, spans[first:i+1]), i+1, 0
		}
	}
	return parts
}

// nextSpilled aggregates one partition after another.
func (g *groups) nextSpilled(ctx context.Context) (int, error) {
	if g.current == nil {
		if err := work.EachLong(ctx, len(g.workers), g.flush); err != nil {
			return 0, err
		}
	}
	for {
		if g.current != nil {
			if parts, err := g.current.Next(ctx); parts > 0 || err != nil || g.partition == exec.FanOut {
				return parts, err
			}
			g.current.Close()
		}
		buffer := g.spill().Buffers[g.partition]
		g.current, g.partition = newGroups(g.env, g.layout, g.level+1), g.partition+1
		err := exec.Drain(ctx, buffer.Stream(), g.current.load)
		if buffer.Close(); err != nil {
			return 0, err
		}
	}
}

func (g *groups) Read(ctx context.Context, worker, part int, emit exec.Emit) error {
	if g.current != nil {
		return g.current.Read(ctx, worker, part, emit)
	}
	defer work.Shed(ctx, &g.workers[worker].saver)
	for _, s := range g.parts[part] {
		if batch := g.workers[worker].saver.groups(s.table, s.start, s.end); batch.Rows > 0 {
			if err := emit(batch); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *groups) Close() {
	for i := range g.workers {
		g.workers[i].allowance.Release()
	}
	if g.spilled.Load() {
		g.spill().Close()
	}
	if g.current != nil {
		g.current.Close()
	}
	g.workers, g.parts = nil, nil
}
