package sqlfilter

import (
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter/syntax"
)

// Normalize returns the rows where all the given BOOLEAN expressions are true.
//
// NOT is pushed down to the leaves, nested Ands and Ors are flattened, and within
// each the tests of one column become one InSet. The InSets come first; the other
// terms keep their order. Always and Never appear only as the whole result.
func Normalize(conditions ...Expr) Condition { return combine(true, conditions, false) }

// normalize returns the rows where expr is true or, if negated, false.
func normalize(expr Expr, negated bool) Condition {
	switch expr := expr.(type) {
	case *constant:
		return verdict(expr.value == types.BoolValue(!negated))
	case *ColumnRef:
		return inSet(expr, pointSet(boolean, types.BoolValue(!negated)))
	case *negation:
		return normalize(expr.operands[0], !negated)
	case *logical:
		return combine((expr.op == syntax.And) != negated, expr.operands, negated)
	case *membership:
		if column, ok := expr.operands[0].(*ColumnRef); ok {
			return inSet(column, matching(expr.set, negated, expr.twoValued))
		}
	case *patternMatch:
		if column, ok := expr.operands[0].(*ColumnRef); ok {
			return Like{column.Index, expr.pattern, negated, expr}
		}
	}
	return Residual{negatedIf(negated, expr)}
}

func matching(set Set, negated, twoValued bool) Set {
	if negated {
		set = set.complement()
	}
	set.Null = set.Null && twoValued
	return set
}

func verdict(matches bool) Condition {
	if matches {
		return Always{}
	}
	return Never{}
}

func inSet(column *ColumnRef, set Set) Condition {
	if set.empty() || set.complement().empty() {
		return verdict(!set.empty())
	}
	return InSet{column.Index, set, column}
}

// combine joins terms by AND if all is set, and otherwise by OR.
func combine(all bool, exprs []Expr, negated bool) Condition {
	var terms []Condition
	for _, expr := range exprs {
		terms = appendFlattened(terms, all, normalize(expr, negated))
	}
	terms = slices.DeleteFunc(mergeSets(all, terms), func(term Condition) bool { return term == verdict(all) })
	switch {
	case slices.Contains(terms, verdict(!all)):
		return verdict(!all)
	case len(terms) == 0:
		return verdict(all)
	case len(terms) == 1:
		return terms[0]
	case all:
		return And(terms)
	}
	return Or(terms)
}

func appendFlattened(terms []Condition, all bool, term Condition) []Condition {
	if and, ok := term.(And); ok && all {
		return append(terms, and...)
	}
	if or, ok := term.(Or); ok && !all {
		return append(terms, or...)
	}
	return append(terms, term)
}

func mergeSets(all bool, terms []Condition) (merged []Condition) {
	var columns []*ColumnRef
	var others []Condition
	sets := make(map[int][]Set)
	for _, term := range terms {
		test, ok := term.(InSet)
		if !ok {
			others = append(others, term)
			continue
		}
		if sets[test.Column] == nil {
			columns = append(columns, test.ref)
		}
		sets[test.Column] = append(sets[test.Column], test.Set)
	}
	merge := union
	if all {
		merge = intersection
	}
	for _, column := range columns {
		merged = append(merged, inSet(column, merge(sets[column.Index]...)))
	}
	return append(merged, others...)
}
