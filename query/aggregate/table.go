package aggregate

import (
	"math"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/keys"
	"example.com/tablefs/query/plan"
)

// An origin orders groups by their first rows: it is the part of the input, then a
// count of the groups that the part has added.
const (
	ordinalBits = 36
	// afterInput is the part of the rows that stages give, whose groups are all known by then.
	afterInput = math.MaxInt64>>ordinalBits - 1
	// absorbed is the origin of a group that has moved to another table.
	absorbed = -1
)

// table is one worker's groups.
type table struct {
	layout  *layout
	keys    *keys.Table
	origins []int64
	states  []accumulator

	nextOrigin int64
	grouping   grouping
}

func newTable(l *layout) *table {
	t := &table{layout: l}
	t.reset()
	return t
}

func (t *table) reset() {
	t.keys, t.origins, t.states = keys.New(t.layout.keys), nil, nil
	for _, s := range t.layout.states {
		t.states = append(t.states, s.kind.new(s.argument.typ))
	}
}

func (t *table) len() int { return len(t.origins) }

func (t *table) bytes() int64 {
	n := 8 * cap(t.origins)
	for _, state := range t.states {
		n += state.bytes()
	}
	return t.keys.Bytes() + int64(n)
}

// batchRows is how many groups are copied out at a time.
func (t *table) batchRows() int {
	return int(min(max(int64(t.len())*vector.BatchBytes/max(t.bytes(), 1), 1), exec.BatchRows))
}

// rows is a batch of a feed.
type rows struct {
	feed, part, count int
	keys, values      []*vector.Vector
}

func (t *table) add(r rows) {
	t.nextOrigin = max(t.nextOrigin, int64(min(r.part, afterInput))<<ordinalBits)
	for id := t.assign(r.keys, r.count); id < t.len(); id++ {
		t.origins[id] = t.nextOrigin
		t.nextOrigin++
	}
	for i, s := range t.layout.states {
		if s.argument.feed != r.feed {
			continue
		}
		var values *vector.Vector
		if s.argument.value != noValue {
			values = r.values[s.argument.value]
		}
		t.states[i].add(&t.grouping, values)
	}
}

// assign fills t.grouping and returns the id of the first new group.
func (t *table) assign(columns []*vector.Vector, rows int) int {
	had := t.len()
	if t.grouping.assign(t.keys, columns, rows); t.keys.Len() > had {
		t.origins = grown(t.origins, t.keys.Len())
		for _, state := range t.states {
			state.grow(t.len())
		}
	}
	return had
}

// load adds groups that were saved.
func (t *table) load(saved *vector.Batch) {
	at := t.layout.origin()
	for id := t.assign(saved.Columns[:at], saved.Rows); id < t.len(); id++ {
		t.origins[id] = math.MaxInt64
	}
	for i, id := range t.grouping.ids {
		t.origins[id] = min(t.origins[id], saved.Columns[at].Ints[i])
	}
	for i, s := range t.layout.states {
		t.states[i].load(t.grouping.ids, saved.Columns[s.start:s.end])
	}
}

// saver is one goroutine's space for reading tables.
type saver struct {
	batch   vector.Batch
	allKeys []*vector.Vector
	ids     []uint32
	offsets []uint32
}

func (s *saver) prepare(l *layout) {
	if s.batch.Columns == nil {
		s.batch.Columns, s.allKeys = newVectors(len(l.columns)), newVectors(len(l.keys))
	}
}

// keys returns the keys of a range of groups, absorbed or not.
func (s *saver) keys(t *table, start, end int) []*vector.Vector {
	s.prepare(t.layout)
	for c, v := range s.allKeys {
		t.keys.Keys(v, c, start, end)
	}
	return s.allKeys
}

// states returns the columns of one state for some groups.
func (s *saver) states(t *table, state int, ids []uint32) []*vector.Vector {
	s.prepare(t.layout)
	start, end := t.layout.states[state].start, t.layout.states[state].end
	for c := start; c < end; c++ {
		s.batch.Columns[c].Reset(t.layout.columns[c].Type(), len(ids))
	}
	t.states[state].save(s.batch.Columns[start:end], ids)
	return s.batch.Columns[start:end]
}

// groups returns the groups of a range that were not absorbed, which may be none.
func (s *saver) groups(t *table, start, end int) *vector.Batch {
	s.ids, s.offsets = vector.Resize(s.ids, end-start), vector.Resize(s.offsets, end-start)
	n := 0
	for i, origin := range t.origins[start:end] {
		s.ids[n], s.offsets[n] = uint32(start+i), uint32(i)
		n += int(1 + origin>>63)
	}
	if s.batch.Rows = n; n == 0 {
		return &s.batch
	}
	for c, v := range s.keys(t, start, end) {
		s.batch.Columns[c].Take(v, s.offsets[:n])
	}
	s.batch.Columns[t.layout.origin()].Take(&vector.Vector{Type: bigint, Ints: t.origins}, s.ids[:n])
	for state := range t.states {
		s.states(t, state, s.ids[:n])
	}
	return &s.batch
}

// unreservedBytes is what a worker may hold when the budget has nothing to give.
const unreservedBytes = 256 << 10

// withSlots returns an Env for batches that have just some columns, numbered from 0.
func withSlots(env *exec.Env, columns []plan.Column) *exec.Env {
	own := *env
	own.Slots = len(columns)
	return &own
}

// covers reports whether a worker may hold n bytes, and reserves them if so. One that is alone leaves no share to the others.
func covers(a *memory.Allowance, n int64, alone bool) bool {
	share := a.Share.Limit() * 3 / 4
	if !alone {
		share /= int64(work.Cores())
	}
	return n-a.Free <= share && a.Cover(n)
}
