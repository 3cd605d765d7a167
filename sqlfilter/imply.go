package sqlfilter

import (
	"slices"

	"example.com/tablefs/sqlfilter/predicate"
)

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
