package sqlfilter

import (
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
)

// operation is an operator or function that is null wherever an operand is, unless it sees nulls.
type operation struct {
	node
	seesNulls     bool
	perEntry      bool                        // it gains from running on a dictionary
	choose        func(*choice, []Expr) error // in place of a kernel, if not every row needs every operand
	picks         bool                        // its kernel gives the value of one operand
	kernel        kernel
	spell         func() string
	selfContained bool      // its spelling needs no parentheses, as with f(x)
	compares      syntax.Op // set for a comparison of its two operands
}

// kernel fills the rows of call.out that are not null. It may fill the others too.
type kernel func(*call) error

// call is one run of a kernel.
type call struct {
	args []*vector.Vector
	out  *vector.Vector // sized, with its nulls already marked
	text []byte         // free for the kernel to use

	expr Expr
	skip []bool
}

// build returns the operation, or the constant that it comes to.
func (o *operation) build() (Expr, error) {
	if o.typ.Kind == types.Null || !o.seesNulls && slices.ContainsFunc(o.operands, alwaysNull) {
		return newConstant(o.typ, types.NullValue), nil
	}
	if folded, err := fold(o); err == nil {
		return folded, nil
	}
	return o, nil // It may be in a branch that no row takes; the binder reports it otherwise.
}

func (o *operation) String() string { return o.spell() }

func (o *operation) eval(e *Evaluator, out *vector.Vector, skip []bool) (*vector.Vector, error) {
	defer e.popTo(e.top)
	c := &e.push().call
	c.args, c.out, c.expr, c.skip = c.args[:0], out, o, skip
	out.Reset(o.typ, e.batch.Rows)
	if o.choose != nil {
		return out, o.evalChoice(e, out, skip)
	}
	for _, operand := range o.operands {
		arg, err := operand.eval(e, &e.push().vector, skip)
		if err != nil {
			return nil, err
		}
		c.args = append(c.args, arg)
		if !o.seesNulls {
			addNulls(out, arg.Nulls)
		}
	}
	clear(out.Spans) // Null rows need valid spans too.
	if o.perEntry && o.runPerEntry(e, c) {
		return out, nil
	}
	return out, o.kernel(c)
}

func addNulls(v *vector.Vector, nulls []bool) {
	if len(v.Nulls) == 0 {
		v.Nulls = append(v.Nulls, nulls...)
		return
	}
	for i, null := range nulls {
		v.Nulls[i] = v.Nulls[i] || null
	}
}

func (c *call) skips(row int) bool { return len(c.skip) > 0 && c.skip[row] }

// eachRow is the plain way to write a kernel whose result is not text: compute
// is called for the rows that matter, and the rest become null.
func (c *call) eachRow(compute func(row int) (types.Value, error)) error {
	for row := range c.out.Ints {
		if c.out.IsNull(row) || c.skips(row) {
			c.out.SetNull(row)
			continue
		}
		value, err := compute(row)
		if err != nil {
			return c.failed(err)
		}
		c.out.Set(row, value)
	}
	return nil
}

func (c *call) failed(cause error) error {
	return fault.Invalid.Errorf("cannot compute %.200s: %w", c.expr, cause)
}
