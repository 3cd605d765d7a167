package sqlfilter

import (
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
)

// logical is AND or OR in three-valued logic, evaluated from the left.
type logical struct {
	Node
	op syntax.Op
	// nullIsFalse makes an AND drop a row at its first term that is not true, as
	// a series of filters does.
	nullIsFalse bool
}

func NewLogical(op syntax.Op, terms ...Expr) Expr {
	decisive, neutral := types.BoolValue(op == syntax.Or), types.BoolValue(op == syntax.And)
	var kept []Expr
	for _, term := range terms {
		c, isConstant := term.(*Constant)
		switch {
		case isConstant && c.Value == decisive:
			return c
		case !isConstant || c.Value != neutral:
			kept = append(kept, term)
		}
	}
	switch {
	case len(kept) == 0:
		return NewConstant(Boolean, neutral)
	case len(kept) == 1, !slices.ContainsFunc(kept, func(term Expr) bool { return !alwaysNull(term) }):
		return kept[0]
	}
	return &logical{Node: NewNode(Boolean, kept...), op: op}
}

func (l *logical) String() string {
	return join(l.Operands, " "+string(l.op)+" ", func(term Expr) string {
		_, nested := term.(*logical)
		if m, ok := term.(*Membership); nested || ok && m.Test == "" && strings.Contains(m.String(), " OR ") {
			return Enclose(term)
		}
		return term.String()
	})
}

func (l *logical) eval(e *Evaluator, out *vector.Vector, skip []bool) (*vector.Vector, error) {
	defer e.popTo(e.top)
	s, decisive := e.push(), vector.Bit(l.op == syntax.Or)
	s.skip = vector.Zeroed(s.skip, e.batch.Rows)
	decided := s.skip
	copy(decided, skip)
	out.Reset(Boolean, e.batch.Rows)
	for _, term := range l.Operands {
		truth, err := term.eval(e, &s.vector, decided)
		if err != nil {
			return nil, err
		}
		l.decide(decided, truth, decisive)
		if !l.nullIsFalse {
			addNulls(out, truth.Nulls)
		}
		if !slices.Contains(decided, false) {
			break
		}
	}
	for i, done := range decided {
		out.Ints[i] = vector.Bit(!done) ^ decisive
	}
	for i, null := range out.Nulls {
		out.Nulls[i] = null && !decided[i]
	}
	return out, nil
}

func (l *logical) decide(decided []bool, truth *vector.Vector, decisive int64) {
	for i, x := range truth.Ints {
		decides := x == decisive
		if truth.IsNull(i) {
			decides = l.nullIsFalse
		}
		decided[i] = vector.Bit(decided[i])|vector.Bit(decides) != 0
	}
}

// negation is NOT.
type negation struct{ Operation }

func NewNot(operand Expr) Expr {
	if c, ok := operand.(*Constant); ok {
		return NewConstant(Boolean, types.Value{Null: c.Value.Null, Int: vector.Bit(!c.Value.Null && c.Value.Int == 0)})
	}
	return &negation{Operation{
		Node:  NewNode(Boolean, operand),
		Spell: func() string { return "NOT " + Enclose(operand) },
		Kernel: func(c *Call) error {
			for i, x := range c.Args[0].Ints {
				c.Out.Ints[i] = vector.Bit(x == 0)
			}
			return nil
		},
	}}
}

func AsCondition(expr Expr) (Expr, error) {
	switch expr.Type().Kind {
	case types.Boolean:
		return expr, nil
	case types.Null:
		return NewConstant(Boolean, types.NullValue), nil
	}
	return nil, fault.Invalid.Errorf("%s is a %s, not a condition; compare it with something, or test it with IS NOT NULL",
		Enclose(expr), expr.Type())
}
