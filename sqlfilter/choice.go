package sqlfilter

import (
	"slices"
	"strings"

	"example.com/tablefs/format/vector"
)

// NewCase takes conditions and values in turn, and last the ELSE value.
func NewCase(clock *Clock, args []Expr) (_ Expr, err error) {
	last := len(args) - 1
	var values []Expr
	for i := 0; i < last; i += 2 {
		if args[i], err = AsCondition(args[i]); err != nil {
			return nil, err
		}
		values = append(values, args[i+1])
	}
	if values, err = clock.Unify(append(values, args[last])...); err != nil {
		return nil, err
	}
	for i, value := range values {
		args[min(2*i+1, last)] = value
	}
	return (&Operation{
		Node:          NewNode(values[0].Type(), args...),
		Spell:         func() string { return spellCase(args) },
		SelfContained: true,
		SeesNulls:     true,
		choose:        (*choice).firstTrue,
	}).Build()
}

func spellCase(args []Expr) string {
	words := []string{"CASE"}
	for ; len(args) > 1; args = args[2:] {
		words = append(words, "WHEN", args[0].String(), "THEN", args[1].String())
	}
	return strings.Join(append(words, "ELSE", args[0].String(), "END"), " ")
}

func NewCoalesce(clock *Clock, args []Expr) (Expr, error) {
	args, err := clock.Unify(args...)
	if err != nil {
		return nil, err
	}
	o := NewCall("coalesce", args[0].Type(), args)
	o.SeesNulls, o.choose = true, (*choice).firstPresent
	return o.Build()
}

// choice is one run of CASE or coalesce. Each operand skips the rows that do not
// reach it, so it cannot fail on them.
type choice struct {
	e       *Evaluator
	out     *vector.Vector
	decided []bool
	work    *scratch
}

func (o *Operation) evalChoice(e *Evaluator, out *vector.Vector, skip []bool) error {
	state := e.push()
	state.skip = vector.Zeroed(state.skip, e.batch.Rows)
	copy(state.skip, skip)
	clear(out.Ints)
	clear(out.Spans)
	return o.choose(&choice{e: e, out: out, decided: state.skip, work: e.push()}, o.Operands)
}

func (c *choice) firstTrue(operands []Expr) error {
	c.work.skip = vector.Resize(c.work.skip, len(c.decided))
	others := c.work.skip
	for ; len(operands) > 1; operands = operands[2:] {
		truth, err := operands[0].eval(c.e, &c.work.vector, c.decided)
		if err != nil {
			return err
		}
		for i, x := range truth.Ints {
			taken := vector.Bit(x != 0) &^ vector.Bit(truth.IsNull(i)) &^ vector.Bit(c.decided[i])
			others[i], c.decided[i] = taken == 0, vector.Bit(c.decided[i])|taken != 0
		}
		if err := c.take(operands[1], others); err != nil {
			return err
		}
	}
	return c.take(operands[0], c.decided)
}

func (c *choice) firstPresent(operands []Expr) error {
	for _, operand := range operands {
		if err := c.take(operand, c.decided); err != nil {
			return err
		}
		if len(c.out.Nulls) == 0 {
			break
		}
		for i, null := range c.out.Nulls {
			c.decided[i] = !null
		}
		clear(c.out.Nulls)
		if !slices.Contains(c.decided, false) {
			return nil
		}
	}
	for i := range c.out.Nulls {
		c.out.Nulls[i] = !c.decided[i]
	}
	return nil
}

// take gives the operand's value to every row but the others.
func (c *choice) take(operand Expr, others []bool) error {
	if !slices.Contains(others, false) {
		return nil
	}
	src, err := operand.eval(c.e, &c.work.vector, others)
	if err != nil {
		return err
	}
	switch out := c.out; {
	case out.Type.IsText():
		if err := c.e.checkText(len(out.Data) + src.TextBytes(0, src.Len())); err != nil {
			return err
		}
		for i, other := range others {
			if !other && !src.IsNull(i) {
				out.SetBytes(i, src.Bytes(i))
			}
		}
	case len(src.High) > 0 || len(out.High) > 0:
		for i, other := range others {
			if !other {
				out.Set(i, src.Value(i))
			}
		}
	default:
		for i, x := range src.Ints {
			keep := -vector.Bit(others[i])
			out.Ints[i] = out.Ints[i]&keep | x&^keep
		}
	}
	if src.CountNulls() > 0 {
		if len(c.out.Nulls) == 0 {
			c.out.Nulls = vector.Zeroed(c.out.Nulls, len(others))
		}
		nulls, kept := vector.Bits(c.out.Nulls), vector.Bits(others)
		for i, null := range vector.Bits(src.Nulls) {
			nulls[i] |= null &^ kept[i]
		}
	}
	return nil
}
