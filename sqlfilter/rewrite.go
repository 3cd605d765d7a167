package sqlfilter

import (
	"reflect"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/syntax"
)

// Conjuncts splits a condition at its ANDs, in order.
func Conjuncts(condition Expr) []Expr { return terms(condition, syntax.And) }

// Disjuncts splits a condition at its ORs, in order.
func Disjuncts(condition Expr) []Expr { return terms(condition, syntax.Or) }

func terms(condition Expr, op syntax.Op) (found []Expr) {
	l, ok := condition.(*logical)
	if !ok || l.op != op {
		return []Expr{condition}
	}
	for _, term := range l.Operands {
		found = append(found, terms(term, op)...)
	}
	return found
}

// AllOf joins conditions with AND. Of none, it is true.
func AllOf(conditions ...Expr) Expr { return NewLogical(syntax.And, conditions...) }

// AnyOf joins conditions with OR. Of none, it is false.
func AnyOf(conditions ...Expr) Expr { return NewLogical(syntax.Or, conditions...) }

// Negated returns what a NOT applies to.
func Negated(condition Expr) (Expr, bool) {
	if n, ok := condition.(*negation); ok {
		return n.Operands[0], true
	}
	return nil, false
}

// Equality returns the sides of a = b, if neither is a constant and equal values are stored alike.
func Equality(condition Expr) (left, right Expr, ok bool) {
	o, ok := condition.(*Operation)
	if !ok || o.compares != syntax.Equal || o.Operands[0].Type().Scale != o.Operands[1].Type().Scale {
		return nil, nil, false
	}
	return o.Operands[0], o.Operands[1], true
}

// Size is the number of nodes that evaluating an expression visits.
func Size(expr Expr) int { return expr.Shape().Size + 1 }

// Substitute returns expr with each column replaced by an expression of the same
// type, or kept where replace returns nil. The result may still be spelled with the old names.
func Substitute(expr Expr, replace func(*ColumnRef) Expr) Expr {
	return Replace(expr, func(part Expr) Expr {
		if column, ok := part.(*ColumnRef); ok {
			return replace(column)
		}
		return nil
	})
}

// Replace is Substitute for any part of an expression, from the top down.
func Replace(expr Expr, replace func(Expr) Expr) Expr {
	if replacement := replace(expr); replacement != nil {
		return replacement
	}
	operands := slices.Clone(expr.Shape().Operands)
	for i, operand := range operands {
		operands[i] = Replace(operand, replace)
	}
	if slices.Equal(operands, expr.Shape().Operands) {
		return expr
	}
	// Every Expr with operands is a pointer to a struct that embeds node.
	copied := reflect.New(reflect.TypeOf(expr).Elem())
	copied.Elem().Set(reflect.ValueOf(expr).Elem())
	rebuilt := copied.Interface().(interface {
		Expr
		setOperands([]Expr)
	})
	rebuilt.setOperands(operands)
	return rebuilt
}

func (n *Node) setOperands(operands []Expr) {
	fresh := NewNode(n.Typ, operands...)
	n.Operands, n.Size, n.Depth = fresh.Operands, fresh.Size, fresh.Depth
}

// Same reports whether two expressions are written alike, over the same columns.
func Same(a, b Expr) bool {
	if a == b {
		return true
	}
	if x, ok := a.(*ColumnRef); ok {
		y, ok := b.(*ColumnRef)
		return ok && x.Index == y.Index
	}
	return reflect.TypeOf(a) == reflect.TypeOf(b) && a.Type() == b.Type() &&
		slices.EqualFunc(a.Shape().Operands, b.Shape().Operands, Same) && a.String() == b.String()
}

// Refs lists the columns that the expressions read, once each.
func Refs(exprs ...Expr) (refs []*ColumnRef) {
	for _, expr := range exprs {
		Substitute(expr, func(column *ColumnRef) Expr {
			if !slices.ContainsFunc(refs, func(seen *ColumnRef) bool { return seen.Index == column.Index }) {
				refs = append(refs, column)
			}
			return nil
		})
	}
	return refs
}

// RejectsNulls reports whether a condition is certainly not true of a row in which all of some columns are null.
func RejectsNulls(condition Expr, isNull func(*ColumnRef) bool) bool {
	if value, known := onNulls(condition, isNull); known {
		return value != types.BoolValue(true)
	}
	o, ok := condition.(*Operation)
	return ok && o.compares != "" && slices.ContainsFunc(o.Operands, func(side Expr) bool {
		value, known := onNulls(side, isNull)
		return known && value.Null
	})
}

// onNulls evaluates an expression all of whose columns are null.
func onNulls(expr Expr, isNull func(*ColumnRef) bool) (value types.Value, known bool) {
	batch := vector.Batch{Rows: 1}
	for _, column := range Refs(expr) {
		if !isNull(column) {
			return value, false
		}
		batch.Columns = append(batch.Columns, make([]*vector.Vector, max(column.Index+1-len(batch.Columns), 0))...)
		batch.Columns[column.Index] = vector.Of(column.Type(), types.NullValue)
	}
	result, err := new(Evaluator).Eval(expr, &batch)
	if err != nil {
		return value, false
	}
	return result.Value(0), true
}
