package sqlfilter

import (
	"fmt"
	"regexp"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// looksNumeric matches numbers as people write them: 5, -1.5e3, 1,000, $5, 66%.
var looksNumeric = regexp.MustCompile(`^[-+\p{Sc}]*[.,]?\d[\d.,]*([eE][-+]?\d+)?[%\p{Sc}]?$`)

// CheckOrder refuses to order a column that is text only because of a few odd
// values, since its user expects 9 to come before 10.
func CheckOrder(expr Expr) error {
	if oddValue(expr) == "" {
		return checkNotNested(expr)
	}
	return fault.Invalid.Errorf("cannot order by %s: %s; use %s", expr, whyText(expr), castAdvice(expr, types.Type{}))
}

func checkNotNested(expr Expr) error {
	if t := expr.Type(); t.IsNested() {
		return fault.Invalid.Errorf("%s is a %.200s, which has no order; use a part of it, as in a[1], s.f or m['key']", enclose(expr), t)
	}
	return nil
}

func oddValue(expr Expr) string {
	if column, ok := expr.(*ColumnRef); ok && column.Type().IsText() {
		return column.Column.Odd
	}
	return ""
}

func whyText(expr Expr) string {
	if odd := oddValue(expr); odd != "" {
		return fmt.Sprintf("%s is text because of values such as %.80q", expr, odd)
	}
	return enclose(expr) + " is text"
}

// castAdvice spells the cast that lets text meet a value of the other type.
func castAdvice(text Expr, other types.Type) string {
	if !other.IsTime() && other.Kind < types.Binary && other.Kind != types.Boolean {
		other = types.Of(types.Double)
	}
	return fmt.Sprintf("try_cast(%s as %s)", text, other)
}
