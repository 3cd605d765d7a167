package sqlfilter

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/textorder"
)

// CheckOrder refuses an expression that has no order, or a misleading one. The advice calls it by name.
func CheckOrder(expr Expr, name string) error {
	if err := CheckNotNested(expr); err != nil {
		return err
	}
	return CheckTextOrder(name, expr)
}

func CheckNotNested(expr Expr) error {
	if t := expr.Type(); t.IsNested() {
		return fault.Invalid.Errorf("%s is a %.200s, which has no order; use a part of it, as in a[1], s.f or m['key']", Enclose(expr), t)
	}
	return nil
}

// CheckTextOrder judges the values of some expressions together, and names the first.
func CheckTextOrder(name string, exprs ...Expr) error {
	if !hasSample(exprs[0]) || !exprs[0].Type().IsString() {
		return nil
	}
	sample, err := sampleOf(exprs...)
	if err != nil || !sample.Misleads() {
		return err
	}
	s := textorder.SurveyOf(sample)
	return fault.Invalid.Errorf("cannot order by %s: %s; use %s to order the values, or cast(%[1]s as STRING) to order the text",
		name, s.WhyText("it"), s.Conversion(name))
}

// TextAdvice says that text is in the place of another type, and how to convert it. The zero Type stands for any.
func TextAdvice(text Expr, name string, wanted types.Type) string {
	var s textorder.Survey
	if sample, err := sampleOf(text); err == nil { // Without it, the advice is only less exact.
		s = textorder.SurveyOf(sample)
	}
	ownType := wanted.Kind >= types.Binary || wanted.Kind == types.Boolean
	conversion := textorder.CastTo(name, types.Of(types.Double))
	switch {
	case !ownType && (s.Mixed && !wanted.IsTime() || s.Meant && (!wanted.IsTime() || s.Kind != types.Double)):
		conversion = s.Conversion(name)
	case ownType || wanted.IsTime():
		conversion = textorder.CastTo(name, wanted)
	}
	return s.WhyText(name) + "; use " + conversion
}
