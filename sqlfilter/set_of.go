package sqlfilter

import "example.com/tablefs/format/types"

// InRanges is true where a column lies in any of some closed ranges, which may come in any order.
func InRanges(column *ColumnRef, ranges [][2]types.Value) Expr {
	intervals := make([]interval, len(ranges))
	for i, r := range ranges {
		intervals[i] = interval{r[0], successor(column.Type(), r[1])}
	}
	return newMembership(column, newSet(column.Type(), intervals...), true, "")
}
