package sqlfilter

import "slices"

// Implies reports whether every row that matches a is certain to match b.
func Implies(a, b Condition) bool {
	if a == (Never{}) || b == (Always{}) {
		return true
	}
	if all, ok := b.(And); ok {
		return !slices.ContainsFunc(all, func(term Condition) bool { return !Implies(a, term) })
	}
	if either, ok := a.(Or); ok {
		return !slices.ContainsFunc(either, func(term Condition) bool { return !Implies(term, b) })
	}
	if all, ok := a.(And); ok && slices.ContainsFunc(all, func(term Condition) bool { return Implies(term, b) }) {
		return true
	}
	if either, ok := b.(Or); ok {
		return slices.ContainsFunc(either, func(term Condition) bool { return Implies(a, term) })
	}
	if _, ok := a.(And); ok {
		return false
	}
	x, xOK := a.(InSet)
	y, yOK := b.(InSet)
	if xOK || yOK {
		return xOK && yOK && x.Column == y.Column && intersection(x.Set, y.Set.complement()).empty()
	}
	return sameCondition(a.Expr(), b.Expr())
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
