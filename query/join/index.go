package join

import (
	"context"
	"slices"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/keys"
	"example.com/tablefs/sqlfilter/predicate"
)

// index groups rows of a table by their keys, from some key on.
type index struct {
	from   int
	values []*vector.Vector // the keys of the rows that are indexed
	groups int

	// One of these numbers the keys, unless there are none.
	ranks     *ranks
	hashed    *keys.Table
	keyFilter *predicate.RuntimeFilter // of the first key, in front of a large hashed

	// Group g is rows[starts[g]:starts[g+1]], or just rows[g] if starts is nil.
	starts, rows []uint32
	seen         []uint32 // by group: it has been met; set atomically
}

// largeTable is the number of keys from which a hash table no longer fits the cache.
const largeTable = 1 << 16

// newIndex indexes the chosen rows, or all if chosen is nil, but none that a null keeps
// from matching. The index is unusable if ctx ends meanwhile.
func newIndex(ctx context.Context, s *spec, t *table, from int, chosen []bool) *index {
	x := &index{from: from, values: slices.Clone(t.keys[from:])}
	rows, n := matchable(s, t, from, chosen), t.Rows
	if rows != nil {
		for k, v := range x.values {
			x.values[k] = new(vector.Vector)
			x.values[k].Take(v, rows)
		}
		n = len(rows)
	}
	if len(x.values) == 1 && isPlain(x.values[0]) && x.values[0].CountNulls() == 0 {
		x.ranks = newRanks(s, x.values[0].Ints)
	}
	groups := make([]uint32, n)
	switch {
	case len(x.values) == 0:
		x.groups = min(n, 1)
	case x.ranks != nil:
		x.groups = x.ranks.count
		x.ranks.find(groups, x.values[0])
	default:
		x.hash(ctx, s, groups)
	}
	if ctx.Err() == nil && (s.givesPairs || s.Condition != nil || t.states != nil) {
		x.arrange(groups, rows)
	}
	if !s.givesPairs && s.Condition == nil && t.states != nil {
		x.seen = make([]uint32, x.groups)
	}
	return x
}

// matchable lists the rows to index, or returns nil for all.
func matchable(s *spec, t *table, from int, chosen []bool) []uint32 {
	var nulls [][]bool
	for k := from; k < len(t.keys); k++ {
		if !s.Keys[k].NullsEqual && t.keys[k].CountNulls() > 0 {
			nulls = append(nulls, t.keys[k].Nulls)
		}
	}
	if nulls == nil && chosen == nil {
		return nil
	}
	return slices.DeleteFunc(sequence([]uint32{}, 0, t.Rows), func(row uint32) bool {
		return chosen != nil && !chosen[row] || slices.ContainsFunc(nulls, func(null []bool) bool { return null[row] })
	})
}

func (x *index) hash(ctx context.Context, s *spec, groups []uint32) {
	x.hashed = keys.New(s.keyTypes[x.from:])
	var rows []uint32
	var slice selection
	for start := 0; start < len(groups) && ctx.Err() == nil; start += exec.BatchRows {
		if start == 2*exec.BatchRows && x.hashed.Len() > start/2 {
			x.hashed.Reserve(len(groups) + exec.BatchRows) // most keys look to be distinct
		}
		rows = sequence(rows, start, min(start+exec.BatchRows, len(groups)))
		x.hashed.Insert(groups[start:], slice.take(x.values, rows), len(rows))
	}
	if x.groups = x.hashed.Len(); x.groups >= largeTable && isPlain(x.values[0]) && x.values[0].CountNulls() == 0 {
		x.keyFilter = predicate.BloomFilter(x.values[0].Ints)
	}
}

// arrange sorts the rows by group, keeping their order within each.
func (x *index) arrange(groups, rows []uint32) {
	x.rows = make([]uint32, len(groups))
	if x.groups == len(groups) {
		for i, group := range groups {
			x.rows[group] = uint32(i)
		}
	} else {
		next := make([]uint32, x.groups+2)
		for _, group := range groups {
			next[group+2]++
		}
		for i := 1; i < len(next); i++ {
			next[i] += next[i-1]
		}
		for i, group := range groups {
			x.rows[next[group+1]] = uint32(i)
			next[group+1]++
		}
		x.starts = next
	}
	if rows != nil {
		x.rows = vector.Gather(x.rows, rows, x.rows)
	}
}

func (x *index) members(group uint32) []uint32 {
	if x.starts == nil {
		return x.rows[group : group+1]
	}
	return x.rows[x.starts[group]:x.starts[group+1]]
}
