package join

import (
	"slices"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/predicate"
)

// longestList is the most keys that are handed to the probe side one by one.
const longestList = 64

// hints returns conditions that every probe row with a match meets.
func (s *spec) hints(t *table) (hints []sqlfilter.Expr) {
	if s.probe.givesUnmatched() {
		return nil
	}
	for k := s.strict; k < len(s.Keys); k++ {
		// An expression could fail on rows that would never have reached the join.
		column, isColumn := s.probe.keys[k].(plan.Column)
		values := t.keys[k]
		if !isColumn || column.Type().Kind == types.Null || values.Type.Kind == types.Double || s.Keys[k].NullsEqual && values.CountNulls() > 0 {
			continue
		}
		if points, few := distinct(values); few {
			hints = append(hints, sqlfilter.Within(column, points...))
		} else if isPlain(values) {
			hints = append(hints, s.integerHints(t, k, column)...)
		}
	}
	return hints
}

// distinct lists the values other than null, if they are few.
func distinct(v *vector.Vector) (points []predicate.Range, few bool) {
	if v.Len() > largeTable {
		return nil, false
	}
	seen := map[types.Value]bool{types.NullValue: true}
	for row := range v.Len() {
		if value := v.Value(row); !seen[value] {
			if seen[value] = true; len(points) == longestList {
				return nil, false
			}
			points = append(points, predicate.Range{Low: value, High: value})
		}
	}
	return points, true
}

// integerHints returns the range of a key and, if it is likely to drop most rows, a runtime filter.
func (s *spec) integerHints(t *table, k int, column plan.Column) []sqlfilter.Expr {
	values := t.keys[k].Ints
	if t.keys[k].CountNulls() > 0 {
		values = kernel.DropNulls(nil, values, t.keys[k].Nulls)
	}
	least, greatest := bounds(values)
	hints := []sqlfilter.Expr{sqlfilter.Within(column, predicate.Range{Low: types.Value{Int: least}, High: types.Value{Int: greatest}})}
	// Most of a large table is likely to be what the other side refers to, however sparse its keys.
	if source := sourceRows(s.build.node, s.build.keys[k]); t.Rows >= largeTable && source > 0 && 2*int64(t.Rows) > source {
		return hints
	}
	r := t.equal.ranks
	if r == nil {
		r = newRanks(s, values)
	}
	switch {
	case r == nil:
		return append(hints, sqlfilter.Passes(column, predicate.BloomFilter(values)))
	case 2*int64(r.count) <= greatest-least:
		return append(hints, sqlfilter.Passes(column, predicate.BitmapFilter(r.least, r.present)))
	}
	return hints
}

// sourceRows is the size of the table that a key is a column of, or 0.
func sourceRows(node plan.Node, key sqlfilter.Expr) (rows int64) {
	for _, scan := range plan.Scans(node) {
		if slices.ContainsFunc(scan.Read, func(c plan.Column) bool { return sqlfilter.Same(c, key) }) {
			rows = max(rows, scan.Relation.Rows())
		}
	}
	return rows
}
