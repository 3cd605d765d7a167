package binding

import (
	"fmt"
	"regexp"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

// This file decides what unquoted text in a step means. Where two readings are
// possible it picks neither, because the wrong one would give wrong rows quietly.

// comparand binds the right side of "left op n".
func comparand(b Binder, left sqlfilter.Expr, op syntax.Op, n syntax.Node) (sqlfilter.Expr, error) {
	bare, ok := n.(*syntax.Bare)
	if !ok {
		return b.Expr(n)
	}
	if part, err := b.barePart(left, bare); part != nil || err != nil {
		return part, err
	}
	switch c, isConstant := left.(*sqlfilter.Constant); {
	case left.Type().Kind == types.Null:
		return left, nil
	case isConstant && c.Literal && bare.Expr != nil:
		return b.Expr(bare.Expr) // There is no column on the left to give a type.
	case left.Type().IsString():
		return bareText(b, left, op, bare)
	}
	return bareValue(b, left, bare)
}

// columnsCalled returns the columns that an unquoted run could name.
func columnsCalled(b Binder, bare *syntax.Bare) Scope {
	if name, ok := bare.Expr.(*syntax.Name); ok {
		return b.Scope.Candidates(name)
	}
	return b.Scope.spelledAs(bare.Text)
}

// joinedCondition finds the second half of city=Paris,amount>5.
var joinedCondition = regexp.MustCompile(`[,;&|]([\pL\pN_]+)(?:[=<>]|!=|\.(?:eq|ne|lt|le|gt|ge|like|in)\.)`)

func bareText(b Binder, left sqlfilter.Expr, op syntax.Op, bare *syntax.Bare) (sqlfilter.Expr, error) {
	asText := respell(b, bare, syntax.QuoteString(bare.Text))
	if columns := columnsCalled(b, bare); len(columns) > 0 {
		return nil, valueOrColumn(b, bare, asText, columns[0])
	}
	if computesText(bare.Expr) {
		expr, err := b.Expr(bare.Expr)
		if err != nil {
			return nil, fmt.Errorf("%w; if %s is just text, write %s", err, bare.Text, asText)
		}
		return expr, nil
	}
	second := joinedCondition.FindStringSubmatch(bare.Text)
	switch {
	case isNull(bare.Expr):
		return nil, fault.Invalid.Errorf("%s could be text or a missing value; write %s for the text, or %s is null",
			bare.Text, asText, sqlfilter.Enclose(left))
	case second != nil && len(b.Scope.Candidates(&syntax.Name{Text: second[1]})) > 0:
		return nil, fault.Invalid.Errorf("%s could be one value or hold a second condition; "+
			"write %s for the value, or join conditions with AND or OR", bare.Text, asText)
	case sqlfilter.IsOrdering(op) && looksNumeric.MatchString(bare.Text):
		return nil, fault.Invalid.Errorf("in text '10' comes before '9', and %s to compare values, or %s to compare text",
			sqlfilter.TextAdvice(left, nameOf(b, left), types.Type{}), asText)
	}
	return sqlfilter.TextLiteral(bare.Text), nil
}

// nameOf spells an expression by the name that an earlier step gave it, if one did.
func nameOf(b Binder, expr sqlfilter.Expr) string {
	if named := b.Scope.where(func(e *Entry) bool { return e.Expr == expr }); len(named) > 0 {
		return syntax.QuoteName(named[0].Name)
	}
	return sqlfilter.Enclose(expr)
}

func isNull(n syntax.Node) bool {
	_, ok := n.(*syntax.Null)
	return ok
}

// computesText tells upper(name) from New-York, which is only by accident a subtraction.
func computesText(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Call, *syntax.Cast:
		return true
	case *syntax.Binary:
		return n.Op == syntax.Concat
	}
	return false
}

func bareValue(b Binder, left sqlfilter.Expr, bare *syntax.Bare) (sqlfilter.Expr, error) {
	value, isValue := sqlfilter.ValueFor(left.Type(), bare.Text)
	columns := columnsCalled(b, bare)
	switch {
	case isValue && len(columns) > 0:
		return nil, valueOrColumn(b, bare, respell(b, bare, syntax.QuoteString(bare.Text)), columns[0])
	case isValue:
		return value, nil
	case len(columns) > 0 && bare.Expr == nil:
		column, err := columns.only(bare.Text)
		return column.Expr, err
	}
	mismatch := fmt.Sprintf("%s is a %s, but %s is not %s", sqlfilter.Enclose(left), left.Type(), bare.Text, sqlfilter.WantedValue(left.Type()))
	if _, isName := bare.Expr.(*syntax.Name); isName && len(columns) == 0 {
		return nil, fault.Invalid.Errorf("%s nor a column%s", mismatch, b.Scope.suggest(bare.Text))
	}
	// 2024-01-15 is never meant as a subtraction.
	if _, _, isTime := types.ParseTime(types.PadTime(bare.Text)); isTime || bare.Expr == nil {
		return nil, fault.Invalid.Errorf("%s", mismatch)
	}
	expr, err := b.Expr(bare.Expr)
	if _, isConstant := expr.(*sqlfilter.Constant); isConstant && !sqlfilter.CanCompare(left.Type(), expr.Type()) {
		return nil, fault.Invalid.Errorf("%s", mismatch)
	}
	return expr, err
}

// orColumn settles text that is SQL and may also be a column's name, such as
// 2016 or unit-price, given how it bound as SQL.
func orColumn(b Binder, n syntax.Node, asSQL sqlfilter.Expr, sqlErr error) (sqlfilter.Expr, error) {
	text := b.source(n)
	columns := b.Scope.spelledAs(text)
	if len(columns) == 0 {
		return asSQL, sqlErr
	}
	column, err := columns.only(text)
	if err != nil || sqlErr != nil || asSQL.String() == column.Expr.String() {
		return column.Expr, err
	}
	return nil, valueOrColumn(b, n, respell(b, n, "("+text+")"), column)
}

func valueOrColumn(b Binder, n syntax.Node, asValue string, column Entry) error {
	return fault.Invalid.Errorf("%s could be a value or a column; write %s for the value, or %s for the column",
		b.source(n), asValue, respell(b, n, syntax.QuoteExact(column.Name)))
}

// respell returns the step, as it would be typed, with one node replaced.
func respell(b Binder, n syntax.Node, replacement string) string {
	return strings.ReplaceAll(b.Text[:n.Where().Start]+replacement+b.Text[n.Where().End:], "/", "%2F")
}
