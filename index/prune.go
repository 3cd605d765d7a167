package index

import (
	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter"
)

// Filter is a condition and the columns that its leaves refer to by position.
type Filter struct {
	Condition sqlfilter.Condition
	Columns   types.Schema
}

// A pruner knows, for some list of segments, blocklets or pages, which of them
// can hold a column's values in a set. Every kind of index is one.
type pruner func(column types.Column, set sqlfilter.Set) (vector.Mask, error)

// keep returns which of n things can hold rows for the filter.
func (f Filter) keep(n int, p pruner) (vector.Mask, error) {
	switch c := f.Condition.(type) {
	case sqlfilter.Never:
		return none(n), nil
	case sqlfilter.And:
		return f.combine(c, all(n), vector.Mask.And, n, p)
	case sqlfilter.Or:
		return f.combine(c, none(n), vector.Mask.Or, n, p)
	case sqlfilter.InSet:
		if column := f.Columns[c.Column]; !column.Hidden() {
			return p(column, c.Set)
		}
	case sqlfilter.Like:
		if column := f.Columns[c.Column]; !column.Hidden() && !c.Negated && c.Pattern.Prefix() != "" {
			return p(column, c.Pattern.Range())
		}
	}
	return all(n), nil
}

func (f Filter) combine(terms []sqlfilter.Condition, kept vector.Mask, merge func(a, b vector.Mask), n int, p pruner) (vector.Mask, error) {
	for _, term := range terms {
		mask, err := Filter{term, f.Columns}.keep(n, p)
		if err != nil {
			return nil, err
		}
		merge(kept, mask)
	}
	return kept, nil
}

func none(n int) vector.Mask { return make(vector.Mask, vector.MaskWords(n)) }

func all(n int) vector.Mask {
	mask := none(n)
	mask.AddRange(0, n)
	return mask
}

// Pages returns the pages of a blocklet that can hold rows for the filter.
func (f Filter) Pages(b Blocklet) (vector.Mask, error) {
	n := b.File.Pages(b.Number)
	return f.keep(n, func(column types.Column, set sqlfilter.Set) (vector.Mask, error) {
		chunk, err := b.File.Chunk(b.Number, column.ID)
		if err != nil {
			return nil, err
		}
		kept := none(n)
		for page := range n {
			stats := chunk.PageStats(page)
			if !chunk.Type.StoredAs(column.Type) {
				widened := boundsOf(*stats, chunk.Type, column.Type)
				stats = &widened.Stats
				if widened.unordered {
					kept.Add(page)
				}
			}
			if MayMatch(&set, stats) {
				kept.Add(page)
			}
		}
		return kept, nil
	})
}

// MayMatch reports whether any row that the statistics describe can be in the set.
func MayMatch(set *sqlfilter.Set, s *format.Stats) bool {
	return set.Null && s.Nulls > 0 || s.HasValues() && set.Overlaps(s.Min, s.Max)
}

// MustMatch reports whether every row that the statistics describe is in the set.
func MustMatch(set *sqlfilter.Set, s *format.Stats) bool {
	return (set.Null || s.Nulls == 0) && (!s.HasValues() || set.Covers(s.Min, s.Max))
}
