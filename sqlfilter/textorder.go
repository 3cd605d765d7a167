package sqlfilter

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
)

// Text that holds numbers or dates is not ordered unasked, since its user expects 9 to come before 10.

// looksNumeric matches numbers as people write them: 5, -1.5e3, 1,000, $5, 66%.
var looksNumeric = regexp.MustCompile(`^[-+\p{Sc}]*[.,]?\d[\d.,]*([eE][-+]?\d+)?[%\p{Sc}]?$`)

// CheckOrder refuses an expression that has no order, or a misleading one. The advice calls it by name.
func CheckOrder(expr Expr, name string) error {
	if err := checkNotNested(expr); err != nil {
		return err
	}
	return checkTextOrder(name, expr)
}

func checkNotNested(expr Expr) error {
	if t := expr.Type(); t.IsNested() {
		return fault.Invalid.Errorf("%s is a %.200s, which has no order; use a part of it, as in a[1], s.f or m['key']", enclose(expr), t)
	}
	return nil
}

// checkTextOrder judges the values of some expressions together, and names the first.
func checkTextOrder(name string, exprs ...Expr) error {
	if !hasSample(exprs[0]) || !exprs[0].Type().IsString() {
		return nil
	}
	sample, err := sampleOf(exprs...)
	if err != nil || !sample.misleads() {
		return err
	}
	s := surveyOf(sample)
	return fault.Invalid.Errorf("cannot order by %s: %s; use %s to order the values, or cast(%[1]s as STRING) to order the text",
		name, s.whyText("it"), s.conversion(name))
}

// checkCompared judges expressions that are put in order among themselves, given how each was written.
func (b *binder) checkCompared(nodes []syntax.Node, exprs []Expr) error {
	for _, expr := range exprs {
		if _, isCast := expr.(*chosenText); isCast || b.asksForText(expr) {
			return nil
		}
	}
	for i, expr := range exprs {
		if err := checkTextOrder(b.source(nodes[i]), expr); err != nil {
			return err
		}
	}
	if len(Columns(exprs...)) < 2 {
		return nil
	}
	return checkTextOrder(b.source(nodes[0]), exprs...)
}

// asksForText reports whether a constant can only be meant as text. In a statement quotes
// are no sign of that, since every date has them, but a step writes its numbers without.
func (b *binder) asksForText(expr Expr) bool {
	c, ok := expr.(*constant)
	return ok && c.typ.IsText() && (!strings.ContainsFunc(c.value.Text, unicode.IsDigit) || !b.plain && looksNumeric.MatchString(c.value.Text))
}

func (s survey) whyText(name string) string {
	what := "numbers"
	if s.respelling != nil {
		what = s.respelling.what
	} else if s.kind != types.Double {
		what = "dates"
	}
	switch {
	case s.mixed:
		return fmt.Sprintf("%s is text that mixes units such as %s and %s", name, s.units[0], s.units[1])
	case !s.meant:
		return name + " is text"
	case s.odd != "":
		return fmt.Sprintf("%s is text because of values such as %.80q among its %s", name, s.odd, what)
	}
	return fmt.Sprintf("%s is text that holds %s, such as %.80q", name, what, s.example)
}

// TextAdvice says that text is in the place of another type, and how to convert it. The zero Type stands for any.
func TextAdvice(text Expr, name string, wanted types.Type) string {
	var s survey
	if sample, err := sampleOf(text); err == nil { // Without it, the advice is only less exact.
		s = surveyOf(sample)
	}
	ownType := wanted.Kind >= types.Binary || wanted.Kind == types.Boolean
	conversion := castTo(name, types.Of(types.Double))
	switch {
	case !ownType && (s.mixed && !wanted.IsTime() || s.meant && (!wanted.IsTime() || s.kind != types.Double)):
		conversion = s.conversion(name)
	case ownType || wanted.IsTime():
		conversion = castTo(name, wanted)
	}
	return s.whyText(name) + "; use " + conversion
}
