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

func (b *binder) filter(step *syntax.Filter) (sqlfilter.Expr, error) {
	if err := b.checkDotted(step); err != nil {
		return nil, err
	}
	expr, err := b.bind(step.Condition)
	if step.FileLike && (err != nil || expr.Type() != sqlfilter.Boolean && len(sqlfilter.Columns(expr)) == 0) {
		return nil, syntax.NoStep(step.Text)
	}
	if err != nil {
		return nil, err
	}
	return sqlfilter.AsCondition(expr)
}

// Select binds the items of a select: step.
func (b Binder) Select(items []syntax.SelectItem) (Scope, error) { return b.inner().selectItems(items) }

// ErrTooManyColumns refuses a result that is too wide.
var ErrTooManyColumns = fault.Invalid.Errorf("the result has over %d columns; select fewer", limits.Columns)

// CheckName refuses a name that is too long for a column.
func CheckName(name string) error {
	if len(name) > limits.NameBytes {
		return fault.Invalid.Errorf("the column name %.40q... is over %d bytes; give a shorter one with AS", name, limits.NameBytes)
	}
	return nil
}

func (b *binder) selectItems(items []syntax.SelectItem) (Scope, error) {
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

func (b *binder) selectItem(item syntax.SelectItem) (Scope, error) {
	if item.Expr == nil {
		return b.scope.where(func(e *Entry) bool { return !e.Hidden }), nil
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
func (b *binder) entry(n syntax.Node) (Entry, error) {
	if name, ok := n.(*syntax.Name); ok {
		return b.resolve(name)
	}
	expr, err := b.bind(n)
	if err != nil {
		return Entry{}, err
	}
	return Entry{Column: types.Column{Name: b.source(n), Type: expr.Type()}, Expr: Settled(expr)}, nil
}
