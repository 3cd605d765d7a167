package binding

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/predicate"
	"example.com/tablefs/sqlfilter/syntax"
)

// Condition binds an expression that must be a BOOLEAN.
func (b Binder) Condition(n syntax.Node) (sqlfilter.Expr, error) {
	return b.on(n, sqlfilter.AsCondition)
}

func (b Binder) not(n *syntax.Not) (sqlfilter.Expr, error) {
	operand, err := b.Condition(n.Operand)
	if err != nil {
		return nil, err
	}
	return sqlfilter.NewNot(operand), nil
}

func (b Binder) logical(n *syntax.Logical) (sqlfilter.Expr, error) {
	terms, err := bindAll(n.Terms, b.Condition)
	if err != nil {
		return nil, err
	}
	return sqlfilter.NewLogical(n.Op, terms...), nil
}

// compare binds "left op n", where left was written as the first node.
func (b Binder) compare(written syntax.Node, left sqlfilter.Expr, op syntax.Op, n syntax.Node) (sqlfilter.Expr, error) {
	if err := sqlfilter.CheckNotNested(left); err != nil && sqlfilter.IsOrdering(op) {
		return nil, err
	}
	right, err := comparand(b, left, op, n)
	if err != nil {
		return nil, err
	}
	if left.Type().IsString() && right.Type().IsString() && sqlfilter.IsOrdering(op) {
		if err := b.checkCompared([]syntax.Node{written, n}, []sqlfilter.Expr{left, right}); err != nil {
			return nil, err
		}
	}
	return b.Clock.Compare(op, sqlfilter.Unmarked(left), sqlfilter.Unmarked(right))
}

// setFor returns the set of a comparison between the operand and a constant.
func setFor(operand, comparison sqlfilter.Expr) (*sqlfilter.Membership, bool) {
	m, ok := comparison.(*sqlfilter.Membership)
	return m, ok && m.Operands[0] == sqlfilter.Unmarked(operand)
}

// in tests all the constants of a list at once, and the other items in turn.
func (b Binder) in(operand sqlfilter.Expr, n *syntax.In) (sqlfilter.Expr, error) {
	comparisons, err := bindAll(n.Items, func(item syntax.Node) (sqlfilter.Expr, error) {
		if bare, ok := item.(*syntax.Bare); ok && isNull(bare.Expr) {
			item = bare.Expr
		}
		return b.compare(n.Operand, operand, syntax.Equal, item)
	})
	if err != nil {
		return nil, err
	}
	var sets []predicate.Set
	var values []string
	var others []sqlfilter.Expr
	for _, comparison := range comparisons {
		if m, ok := setFor(operand, comparison); ok {
			sets, values = append(sets, m.Set), append(values, strings.TrimPrefix(m.Test, "= "))
		} else {
			others = append(others, comparison)
		}
	}
	if len(sets) > 0 {
		listed := sqlfilter.NewMembership(sqlfilter.Unmarked(operand), predicate.Union(sets...), false, "IN ("+strings.Join(values, ", ")+")")
		others = append([]sqlfilter.Expr{listed}, others...)
	}
	return sqlfilter.NewLogical(syntax.Or, others...), nil
}

func (b Binder) between(operand sqlfilter.Expr, n *syntax.Between) (sqlfilter.Expr, error) {
	from, err := b.compare(n.Operand, operand, syntax.GreaterOrEqual, n.Low)
	if err != nil {
		return nil, err
	}
	to, err := b.compare(n.Operand, operand, syntax.LessOrEqual, n.High)
	if err != nil {
		return nil, err
	}
	low, lowIsConstant := setFor(operand, from)
	high, highIsConstant := setFor(operand, to)
	if !lowIsConstant || !highIsConstant {
		return sqlfilter.NewLogical(syntax.And, from, to), nil
	}
	test := "BETWEEN " + strings.TrimPrefix(low.Test, ">= ") + " AND " + strings.TrimPrefix(high.Test, "<= ")
	return sqlfilter.NewMembership(sqlfilter.Unmarked(operand), predicate.Intersection(low.Set, high.Set), false, test), nil
}

func (b Binder) like(n *syntax.Like) (sqlfilter.Expr, error) {
	operand, err := b.Expr(n.Operand)
	if err != nil {
		return nil, err
	}
	if t := operand.Type(); !t.IsString() && t.Kind != types.Null {
		return nil, fault.Invalid.Errorf("LIKE needs text, but %s is a %s; use %[1]s::string", sqlfilter.Enclose(operand), t)
	}
	pattern, err := comparand(b, operand, syntax.Equal, n.Pattern)
	switch {
	case err != nil:
		return nil, err
	case !pattern.Type().IsString() && pattern.Type().Kind != types.Null:
		return nil, fault.Invalid.Errorf("a LIKE pattern is text, but %s is a %s", sqlfilter.Enclose(pattern), pattern.Type())
	case utf8.RuneCountInString(n.Escape) > 1:
		return nil, fault.Invalid.Errorf("ESCAPE takes one character, not %s", syntax.QuoteString(n.Escape))
	}
	return sqlfilter.NewLike(sqlfilter.Unmarked(operand), pattern, n.Escape, n.IgnoreCase)
}

// checkCompared judges expressions that are put in order among themselves, given how each was written.
func (b Binder) checkCompared(nodes []syntax.Node, exprs []sqlfilter.Expr) error {
	for _, expr := range exprs {
		if _, isCast := expr.(*sqlfilter.ChosenText); isCast || b.asksForText(expr) {
			return nil
		}
	}
	for i, expr := range exprs {
		if err := sqlfilter.CheckTextOrder(b.source(nodes[i]), expr); err != nil {
			return err
		}
	}
	if len(sqlfilter.Columns(exprs...)) < 2 {
		return nil
	}
	return sqlfilter.CheckTextOrder(b.source(nodes[0]), exprs...)
}

// asksForText reports whether a constant can only be meant as text. In a statement quotes
// are no sign of that, since every date has them, but a step writes its numbers without.
func (b Binder) asksForText(expr sqlfilter.Expr) bool {
	c, ok := expr.(*sqlfilter.Constant)
	return ok && c.Typ.IsText() && (!strings.ContainsFunc(c.Value.Text, unicode.IsDigit) || b.InPath && looksNumeric.MatchString(c.Value.Text))
}

// Text that holds numbers or dates is not ordered unasked, since its user expects 9 to come before 10.

// looksNumeric matches numbers as people write them: 5, -1.5e3, 1,000, $5, 66%.
var looksNumeric = regexp.MustCompile(`^[-+\p{Sc}]*[.,]?\d[\d.,]*([eE][-+]?\d+)?[%\p{Sc}]?$`)
