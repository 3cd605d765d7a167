package binding

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

// BindFilter returns a filter's condition, a BOOLEAN. The error is a
// fault.NotFound if the text is plainly no step, and otherwise a fault.Invalid.
func (s Scope) BindFilter(step *syntax.Filter) (sqlfilter.Expr, error) {
	return Binder{Scope: s, Text: step.Text, InPath: true}.Filter(step)
}

// Filter binds the condition of a step. The error is a fault.NotFound if the
// text is plainly no step, and otherwise a fault.Invalid.
func (b Binder) Filter(step *syntax.Filter) (sqlfilter.Expr, error) {
	if err := b.checkDotted(step); err != nil {
		return nil, err
	}
	expr, err := b.Expr(step.Condition)
	if step.FileLike && (err != nil || expr.Type() != sqlfilter.Boolean && len(sqlfilter.Columns(expr)) == 0) {
		return nil, syntax.NoStep(step.Text)
	}
	if err != nil {
		return nil, err
	}
	return sqlfilter.AsCondition(expr)
}

// ErrTooManyColumns refuses a result that is too wide.
var ErrTooManyColumns = fault.Invalid.Errorf("the result has over %d columns; select fewer", limits.Columns)

// CheckName refuses a name that is too long for a column.
func CheckName(name string) error {
	if len(name) > limits.NameBytes {
		return fault.Invalid.Errorf("the column name %.40q... is over %d bytes; give a shorter one with AS", name, limits.NameBytes)
	}
	return nil
}

func (b Binder) Select(items []syntax.SelectItem) (Scope, error) {
	var selected Scope
	size := 0
	for _, item := range items {
		entries, err := b.selectItem(item)
		if err != nil {
			return nil, err
		}
		if selected = append(selected, entries...); len(selected) > limits.Columns {
			return nil, ErrTooManyColumns
		}
		for _, entry := range entries {
			size += entry.Expr.Shape().Size
		}
		if size > limits.ExpressionNodes {
			return nil, errTooManyNodes
		}
	}
	return selected, nil
}

func (b Binder) selectItem(item syntax.SelectItem) (Scope, error) {
	if item.Expr == nil {
		return b.Scope.where(func(e *Entry) bool { return !e.Hidden }), nil
	}
	entry, err := b.entry(item.Expr)
	if entry.Hidden = false; item.Alias != "" {
		entry.Name = item.Alias
	}
	if err == nil {
		err = CheckName(entry.Name)
	}
	return Scope{entry}, err
}

// entry names a computed column by the text that was typed for it.
func (b Binder) entry(n syntax.Node) (Entry, error) {
	if name, ok := n.(*syntax.Name); ok {
		return b.Resolve(name)
	}
	expr, err := b.Expr(n)
	if err != nil {
		return Entry{}, err
	}
	return Entry{Column: types.Column{Name: b.source(n), Type: expr.Type()}, Expr: Typed(expr)}, nil
}
