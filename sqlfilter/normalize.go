package sqlfilter

import (
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter/predicate"
	"example.com/tablefs/sqlfilter/syntax"
)

// Normalize returns the rows where all the given BOOLEAN expressions are true.
//
// NOT is pushed down to the leaves, nested Ands and Ors are flattened, and within
// each the tests of one column become one InSet. The InSets come first; the other
// terms keep their order. Always and Never appear only as the whole result.
func Normalize(conditions ...Expr) predicate.Condition { return combine(true, conditions, false) }

// normalize returns the rows where expr is true or, if negated, false.
func normalize(expr Expr, negated bool) predicate.Condition {
	switch expr := expr.(type) {
	case *Constant:
		return verdict(expr.Value == types.BoolValue(!negated))
	case *ColumnRef:
		return inSet(expr, predicate.PointSet(Boolean, types.BoolValue(!negated)))
	case *negation:
		return normalize(expr.Operands[0], !negated)
	case *logical:
		return combine((expr.op == syntax.And) != negated, expr.Operands, negated)
	case *Membership:
		if column, ok := expr.Operands[0].(*ColumnRef); ok {
			return inSet(column, matching(expr.Set, negated, expr.twoValued))
		}
	case *patternMatch:
		if column, ok := expr.Operands[0].(*ColumnRef); ok {
			return predicate.Like{Column: column.Index, Pattern: expr.pattern, Negated: negated, Source: expr}
		}
	}
	return Residual{Predicate: negatedIf(negated, expr)}
}

func matching(set predicate.Set, negated, twoValued bool) predicate.Set {
	if negated {
		set = set.Complement()
	}
	set.Null = set.Null && twoValued
	return set
}

func verdict(matches bool) predicate.Condition {
	if matches {
		return predicate.Always{}
	}
	return predicate.Never{}
}

func inSet(column *ColumnRef, set predicate.Set) predicate.Condition {
	if set.Empty() || set.Complement().Empty() {
		return verdict(!set.Empty())
	}
	return predicate.InSet{Column: column.Index, Of: column.Column, Set: set}
}

// combine joins terms by AND if all is set, and otherwise by OR.
func combine(all bool, exprs []Expr, negated bool) predicate.Condition {
	var terms []predicate.Condition
	for _, expr := range exprs {
		terms = appendFlattened(terms, all, normalize(expr, negated))
	}
	terms = slices.DeleteFunc(mergeSets(all, terms), func(term predicate.Condition) bool { return term == verdict(all) })
	switch {
	case slices.Contains(terms, verdict(!all)):
		return verdict(!all)
	case len(terms) == 0:
		return verdict(all)
	case len(terms) == 1:
		return terms[0]
	case all:
		return predicate.And(terms)
	}
	return predicate.Or(terms)
}

func appendFlattened(terms []predicate.Condition, all bool, term predicate.Condition) []predicate.Condition {
	if and, ok := term.(predicate.And); ok && all {
		return append(terms, and...)
	}
	if or, ok := term.(predicate.Or); ok && !all {
		return append(terms, or...)
	}
	return append(terms, term)
}

func mergeSets(all bool, terms []predicate.Condition) (merged []predicate.Condition) {
	var columns []*ColumnRef
	var others []predicate.Condition
	sets := make(map[int][]predicate.Set)
	for _, term := range terms {
		test, ok := term.(predicate.InSet)
		if !ok {
			others = append(others, term)
			continue
		}
		if sets[test.Column] == nil {
			columns = append(columns, &ColumnRef{Index: test.Column, Column: test.Of})
		}
		sets[test.Column] = append(sets[test.Column], test.Set)
	}
	merge := predicate.Union
	if all {
		merge = predicate.Intersection
	}
	for _, column := range columns {
		merged = append(merged, inSet(column, merge(sets[column.Index]...)))
	}
	return append(merged, others...)
}

// ExprOf builds an expression that is true for exactly the rows that match a condition which Normalize gave.
func ExprOf(condition predicate.Condition) Expr {
	switch c := condition.(type) {
	case predicate.And:
		return &logical{Node: NewNode(Boolean, exprsOf(c)...), op: syntax.And, nullIsFalse: true}
	case predicate.Or:
		return NewLogical(syntax.Or, exprsOf(c)...)
	case predicate.InSet:
		return NewMembership(&ColumnRef{Index: c.Column, Column: c.Of}, c.Set, true, "")
	case predicate.Like:
		return negatedIf(c.Negated, c.Source.(Expr))
	case Residual:
		return c.Predicate
	}
	return NewConstant(Boolean, types.BoolValue(condition == predicate.Always{}))
}

// Residual matches the rows where Predicate is true. Only evaluation can tell which.
type Residual struct {
	predicate.Opaque
	Predicate Expr
}

func exprsOf(conditions []predicate.Condition) []Expr {
	exprs := make([]Expr, len(conditions))
	for i, condition := range conditions {
		exprs[i] = ExprOf(condition)
	}
	return exprs
}

func negatedIf(negated bool, expr Expr) Expr {
	if negated {
		return NewNot(expr)
	}
	return expr
}

// Implies reports whether every row that matches a is certain to match b.
func Implies(a, b predicate.Condition) bool {
	if a == (predicate.Never{}) || b == (predicate.Always{}) {
		return true
	}
	if all, ok := b.(predicate.And); ok {
		return !slices.ContainsFunc(all, func(term predicate.Condition) bool { return !Implies(a, term) })
	}
	if either, ok := a.(predicate.Or); ok {
		return !slices.ContainsFunc(either, func(term predicate.Condition) bool { return !Implies(term, b) })
	}
	if all, ok := a.(predicate.And); ok && slices.ContainsFunc(all, func(term predicate.Condition) bool { return Implies(term, b) }) {
		return true
	}
	if either, ok := b.(predicate.Or); ok {
		return slices.ContainsFunc(either, func(term predicate.Condition) bool { return Implies(a, term) })
	}
	if _, ok := a.(predicate.And); ok {
		return false
	}
	x, xOK := a.(predicate.InSet)
	y, yOK := b.(predicate.InSet)
	if xOK || yOK {
		return xOK && yOK && x.Column == y.Column && predicate.Intersection(x.Set, y.Set.Complement()).Empty()
	}
	return sameCondition(ExprOf(a), ExprOf(b))
}

// sameCondition also knows that an equality may be written either way round.
func sameCondition(a, b Expr) bool {
	left, right, aOK := Equality(a)
	first, second, bOK := Equality(b)
	if aOK && bOK {
		return Same(left, first) && Same(right, second) || Same(left, second) && Same(right, first)
	}
	return Same(a, b)
}
