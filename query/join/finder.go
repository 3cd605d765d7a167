package join

import (
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/keys"
	"example.com/tablefs/sqlfilter/predicate"
)

// selection holds some rows of some vectors.
type selection []*vector.Vector

func (s *selection) take(vectors []*vector.Vector, rows []uint32) []*vector.Vector {
	for k, v := range vectors {
		if k == len(*s) {
			*s = append(*s, new(vector.Vector))
		}
		(*s)[k].TakeCoded(v, rows)
	}
	return (*s)[:len(vectors)]
}

// finder looks batches up for one worker.
type finder struct {
	rows, groups []uint32 // the rows that have a group, and that group
	scratch      keys.Scratch
	passed       vector.Mask
	listed       []uint32
	filtered     selection
	unfiltered   int // batches to go without the runtime filter, since it passed most of the last
}

// find looks up the listed rows of a batch's keys, or all n if the list is nil.
func (f *finder) find(x *index, values []*vector.Vector, n int, rows []uint32) {
	if values = values[x.from:]; x.keyFilter != nil && rows == nil {
		rows = f.prefilter(x.keyFilter, values[0])
	}
	if rows != nil {
		values, n = f.filtered.take(values, rows), len(rows)
	}
	f.groups, f.rows = vector.Resize(f.groups, n), vector.Resize(f.rows, n)
	switch {
	case x.ranks != nil:
		x.ranks.find(f.groups, values[0])
	case x.hashed != nil:
		x.hashed.Find(f.groups, values, n, &f.scratch)
	case x.groups == 0:
		f.groups = f.groups[:0]
	default:
		clear(f.groups)
	}
	found, groups, hits := 0, f.groups, f.rows
	for i, group := range groups {
		hits[found], groups[found] = uint32(i), group
		found += int((uint64(group)+1)>>32 ^ 1) // unless it is keys.Missing
	}
	if f.rows, f.groups = f.rows[:found], groups[:found]; rows != nil {
		f.rows = vector.Gather(f.rows, rows, f.rows)
	}
}

// prefilter lists the rows that may have a group, or returns nil if they are too many to be worth listing.
func (f *finder) prefilter(keyFilter *predicate.RuntimeFilter, v *vector.Vector) []uint32 {
	if f.unfiltered > 0 {
		f.unfiltered--
		return nil
	}
	if f.passed = keyFilter.Mark(f.passed, v.Ints); 2*f.passed.Count() > len(v.Ints) {
		f.unfiltered = 32
		return nil
	}
	f.listed = f.passed.Rows(vector.Resize(f.listed, len(v.Ints))) // never nil, even if none pass
	return f.listed
}
