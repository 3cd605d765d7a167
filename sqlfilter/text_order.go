package sqlfilter

import (
	"slices"
	"sync"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/textorder"
)

// Sampler takes a sample when it is first needed, since that may read pages.
type Sampler func() (*textorder.Sample, error)

// Stored returns the sampler of a table's column, given a way to sample what is stored.
// It is nil if the column holds no text, or if declaring it has asked for the order of text.
func Stored(column types.Column, sample func(types.Column) (*textorder.Sample, error)) Sampler {
	if !holdsText(column.Type) || column.Hidden() || column.Chosen() {
		return nil
	}
	return func() (*textorder.Sample, error) {
		stored, err := sample(column)
		// An outline has no rows, and binding to one must not depend on them.
		if err != nil || column.Odd == "" || len(stored.Values) == 0 {
			return stored, err
		}
		return textorder.Merge(stored, &textorder.Sample{Values: []string{column.Odd}, OnceTyped: true, Odd: column.Odd}), nil
	}
}

func holdsText(t types.Type) bool { return t.IsString() || t.IsNested() }

// SamplerOf returns the sampler of a column that takes the values of some expressions, or nil if no stored text reaches it.
func SamplerOf(exprs ...Expr) Sampler {
	exprs = slices.DeleteFunc(slices.Clone(exprs), func(expr Expr) bool { return !hasSample(expr) })
	if len(exprs) == 0 {
		return nil
	}
	return sync.OnceValues(func() (*textorder.Sample, error) { return sampleOf(exprs...) })
}

// hasSample reports whether an expression is made of stored text, whose order nobody has asked for.
func hasSample(expr Expr) bool {
	switch expr := expr.(type) {
	case *ColumnRef:
		return expr.Sample != nil
	case *Operation:
		return holdsText(expr.Typ) && slices.ContainsFunc(expr.Operands, hasSample)
	}
	return false
}

func sampleOf(exprs ...Expr) (*textorder.Sample, error) {
	var samples []*textorder.Sample
	for _, expr := range exprs {
		if !hasSample(expr) {
			continue
		}
		sample, err := sampleOne(expr)
		if err != nil {
			return nil, err
		}
		samples = append(samples, sample)
	}
	if len(samples) == 1 {
		return samples[0], nil
	}
	return textorder.Merge(samples...), nil
}

func sampleOne(expr Expr) (*textorder.Sample, error) {
	o, computed := expr.(*Operation)
	switch columns := Refs(expr); {
	case !computed:
		return columns[0].Sample()
	case len(columns) == 1:
		return sampleThrough(o, columns[0])
	case o.choose != nil || o.Picks:
		return sampleOf(o.Operands...)
	}
	// The samples of several operands are not of the same rows, so nothing can be computed from them.
	varying := slices.DeleteFunc(slices.Clone(o.Operands), func(operand Expr) bool { return len(Columns(operand)) == 0 })
	if len(varying) > 1 {
		return &textorder.Sample{}, nil
	}
	return sampleThrough(o, varying[0])
}

// sampleThrough computes an expression over the sample of its only input. It goes
// a value at a time, so that one which fails or grows vast costs no others.
func sampleThrough(expr, input Expr) (*textorder.Sample, error) {
	s, err := sampleOf(input)
	if err != nil {
		return nil, err
	}
	column := &ColumnRef{Column: types.Column{Type: input.Type()}}
	expr = Replace(expr, func(part Expr) Expr {
		if Same(part, input) {
			return column
		}
		return nil
	})
	const mostLong = 16
	var e Evaluator
	results := &textorder.Sample{Name: s.Name, OnceTyped: s.OnceTyped, OtherRows: s.OtherRows}
	for i, value := range s.Values {
		out, err := e.Eval(expr, &vector.Batch{Rows: 1, Columns: []*vector.Vector{vector.Of(input.Type(), types.Value{Text: value})}})
		switch {
		case err != nil || out.IsNull(0):
		case len(out.Bytes(0)) <= textorder.LongestSampled:
			results.Values = append(results.Values, string(out.Bytes(0)))
			if s.Rows != nil {
				results.Rows = append(results.Rows, s.Rows[i])
			}
		case results.Long == mostLong:
			return &textorder.Sample{}, nil
		default:
			results.Long++
			results.OtherRows += s.RowsOf(i)
		}
	}
	return textorder.Merge(results), nil
}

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
