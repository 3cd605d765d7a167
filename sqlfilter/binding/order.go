package binding

import (
	"regexp"
	"strings"
	"unicode"

	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

// checkCompared judges expressions that are put in order among themselves, given how each was written.
func (b *binder) checkCompared(nodes []syntax.Node, exprs []sqlfilter.Expr) error {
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
func (b *binder) asksForText(expr sqlfilter.Expr) bool {
	c, ok := expr.(*sqlfilter.Constant)
	return ok && c.Typ.IsText() && (!strings.ContainsFunc(c.Value.Text, unicode.IsDigit) || !b.plain && looksNumeric.MatchString(c.Value.Text))
}

// Text that holds numbers or dates is not ordered unasked, since its user expects 9 to come before 10.

// looksNumeric matches numbers as people write them: 5, -1.5e3, 1,000, $5, 66%.
var looksNumeric = regexp.MustCompile(`^[-+\p{Sc}]*[.,]?\d[\d.,]*([eE][-+]?\d+)?[%\p{Sc}]?$`)
