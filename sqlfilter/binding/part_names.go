package binding

import (
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

// Without quotes, s.f may be a column's whole name, a field of s, or text, and
// s.gt.x a comparison or a field. This file tells them apart, or refuses to guess.

// Resolve finds the column, or the part of a nested column, that a name stands for.
func (b Binder) Resolve(name *syntax.Name) (Entry, error) {
	parts, partErr := b.partsCalled(name)
	columns := b.Scope.Candidates(name)
	switch {
	case len(parts) == 0 && (partErr == nil || len(columns) > 0):
		return b.Scope.resolve(name)
	case len(parts) == 0:
		return Entry{}, partErr
	case len(columns) > 0:
		return Entry{}, fault.Invalid.Errorf("%s could be a column or part of one; write %s for the column, or %s for the part",
			name.Text, syntax.QuoteExact(columns[0].Name), parts[0].Name)
	case len(parts) > 1:
		return Entry{}, fault.Invalid.Errorf("%s fits more than one column; write %s or %s", name.Text, parts[0].Name, parts[1].Name)
	}
	return Entry{Column: types.Column{Name: name.Text, Type: parts[0].Expr.Type()}, Expr: parts[0].Expr}, nil
}

// partsCalled returns each reading of a name as part of a nested column, named
// so that it has no other, and why the last reading that failed did.
func (b Binder) partsCalled(name *syntax.Name) (parts Scope, failure error) {
	for i, c := range name.Text {
		if name.Quoted || c != '.' && c != '[' {
			continue
		}
		columns := b.Scope.Candidates(&syntax.Name{Text: name.Text[:i]})
		if len(columns) == 0 || !columns[0].Type.IsNested() {
			continue
		}
		if _, err := columns.only(name.Text[:i]); err != nil {
			return nil, err
		}
		inner := Binder{InPath: true, Scope: b.Scope, Hooks: partsOnly{b.Hooks}, Text: syntax.QuoteExact(columns[0].Name) + name.Text[i:]}
		var expr sqlfilter.Expr
		n, err := syntax.ParseExpr(inner.Text)
		if err == nil {
			expr, err = inner.bindAsSQL(n)
		}
		if err != nil {
			failure = err
			continue
		}
		parts = append(parts, Entry{Column: types.Column{Name: inner.Text}, Expr: expr})
	}
	return parts, failure
}

// barePart returns the part of a nested column that an unquoted run names, or nil.
func (b Binder) barePart(left sqlfilter.Expr, bare *syntax.Bare) (sqlfilter.Expr, error) {
	switch n := bare.Expr.(type) {
	case *syntax.Subscript, *syntax.Field:
	case *syntax.Name:
		if parts, _ := b.partsCalled(n); len(parts) == 0 {
			return nil, nil
		}
	default:
		return nil, nil
	}
	part, err := b.Expr(bare.Expr)
	switch {
	case !left.Type().IsText():
		return part, err
	case err != nil:
		return nil, nil //nolint:nilerr // It names nothing, so it is text.
	}
	return nil, fault.Invalid.Errorf("%s could be a value or part of a column; write %s for the value, or %s for the part",
		bare.Text, respell(b, bare, syntax.QuoteString(bare.Text)), respell(b, bare, "("+bare.Text+")"))
}

// checkDotted refuses column.operator.value if the column has a field named as the operator.
func (b Binder) checkDotted(step *syntax.Filter) error {
	if step.Dotted == nil {
		return nil
	}
	before := step.Dotted.End + len(".")
	operator, value, _ := strings.Cut(step.Text[before:], ".")
	if entry, err := b.Resolve(step.Dotted); err == nil {
		if i := entry.Type.FindField(operator); i >= 0 {
			return fault.Invalid.Errorf("in %s, %s could be an operator or a field; write %s for the field, "+
				"or compare %s with one of SQL's operators, such as =", step.Text, operator,
				step.Text[:before]+syntax.QuoteExact(entry.Type.Fields()[i].Name)+"."+value, b.source(step.Dotted))
		}
	}
	return nil
}
