package sqlfilter

import (
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/syntax"
)

// logical is AND or OR in three-valued logic, evaluated from the left.
type logical struct {
	node
	op syntax.Op
	// nullIsFalse makes an AND drop a row at its first term that is not true, as
	// a series of filters does.
	nullIsFalse bool
}

func newLogical(op syntax.Op, terms ...Expr) Expr {
	decisive, neutral := types.BoolValue(op == syntax.Or), types.BoolValue(op == syntax.And)
	var kept []Expr
	for _, term := range terms {
		c, isConstant := term.(*constant)
		switch {
		case isConstant && c.value == decisive:
			return c
		case !isConstant || c.value != neutral:
			kept = append(kept, term)
		}
	}
	switch {
	case len(kept) == 0:
		return newConstant(boolean, neutral)
	case len(kept) == 1, !slices.ContainsFunc(kept, func(term Expr) bool { return !alwaysNull(term) }):
		return kept[0]
	}
	return &logical{node: newNode(boolean, kept...), op: op}
}

func (l *logical) String() string {
	return join(l.operands, " "+string(l.op)+" ", func(term Expr) string {
		_, nested := term.(*logical)
		if m, ok := term.(*membership); nested || ok && m.test == "" && strings.Contains(m.String(), " OR ") {
			return enclose(term)
		}
		return term.String()
	})
}

func (l *logical) eval(e *Evaluator, out *vector.Vector, skip []bool) (*vector.Vector, error) {
	defer e.popTo(e.top)
	s, decisive := e.push(), bit(l.op == syntax.Or)
	s.skip = vector.Zeroed(s.skip, e.batch.Rows)
	decided := s.skip
	copy(decided, skip)
	out.Reset(boolean, e.batch.Rows)
	for _, term := range l.operands {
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
		out.Ints[i] = bit(!done) ^ decisive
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
		decided[i] = bit(decided[i])|bit(decides) != 0
	}
}

// negation is NOT.
type negation struct{ operation }

func newNot(operand Expr) Expr {
	if c, ok := operand.(*constant); ok {
		return newConstant(boolean, types.Value{Null: c.value.Null, Int: bit(!c.value.Null && c.value.Int == 0)})
	}
	return &negation{operation{
		node:  newNode(boolean, operand),
		spell: func() string { return "NOT " + enclose(operand) },
		kernel: func(c *call) error {
			for i, x := range c.args[0].Ints {
				c.out.Ints[i] = bit(x == 0)
			}
			return nil
		},
	}}
}
