package index

import (
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter/predicate"
)

// AllMatch reports whether a file's footer proves a condition true of every row. The columns are those that it refers to by position.
func AllMatch(f *format.File, condition predicate.Condition, columns types.Schema) bool {
	holds := func(term predicate.Condition) bool { return AllMatch(f, term, columns) }
	switch c := condition.(type) {
	case predicate.And:
		return !slices.ContainsFunc(c, func(term predicate.Condition) bool { return !holds(term) })
	case predicate.Or:
		return slices.ContainsFunc(c, holds)
	case predicate.InSet:
		if c.Column >= len(columns) || columns[c.Column].Type.IsNested() {
			return false
		}
		totals, err := f.TotalsOf(columns[c.Column]) // whoever reads the rows instead meets the same error
		return err == nil && !slices.ContainsFunc(totals, func(total format.ChunkInfo) bool {
			stats, ordered := total.As(total.Type, columns[c.Column].Type)
			return total.Rows > 0 && (!ordered || !MustMatch(&c.Set, &stats))
		})
	}
	return false
}
