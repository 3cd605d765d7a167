package sqlfilter

import (
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
)

// Operation is an operator or function that is null wherever an operand is, unless it sees nulls.
type Operation struct {
	Node
	SeesNulls     bool
	PerEntry      bool                        // it gains from running on a dictionary
	choose        func(*choice, []Expr) error // in place of a kernel, if not every row needs every operand
	Picks         bool                        // its kernel gives the value of one operand
	Kernel        Kernel
	Spell         func() string
	SelfContained bool      // its spelling needs no parentheses, as with f(x)
	compares      syntax.Op // set for a comparison of its two operands
}

// Kernel fills the rows of call.out that are not null. It may fill the others too.
type Kernel func(*Call) error

// Call is one run of a kernel.
type Call struct {
	Args []*vector.Vector
	Out  *vector.Vector // sized, with its nulls already marked
	Text []byte         // free for the kernel to use

	expr Expr
	skip []bool
}

// Build returns the operation, or the constant that it comes to.
func (o *Operation) Build() (Expr, error) {
	if o.Typ.Kind == types.Null || !o.SeesNulls && slices.ContainsFunc(o.Operands, alwaysNull) {
		return NewConstant(o.Typ, types.NullValue), nil
	}
	if folded, err := Fold(o); err == nil {
		return folded, nil
	}
	return o, nil // It may be in a branch that no row takes; the binder reports it otherwise.
}

func (o *Operation) String() string { return o.Spell() }

func (o *Operation) eval(e *Evaluator, out *vector.Vector, skip []bool) (*vector.Vector, error) {
	defer e.popTo(e.top)
	c := &e.push().call
	c.Args, c.Out, c.expr, c.skip = c.Args[:0], out, o, skip
	out.Reset(o.Typ, e.batch.Rows)
	if o.choose != nil {
		return out, o.evalChoice(e, out, skip)
	}
	for _, operand := range o.Operands {
		arg, err := operand.eval(e, &e.push().vector, skip)
		if err != nil {
			return nil, err
		}
		c.Args = append(c.Args, arg)
		if !o.SeesNulls {
			addNulls(out, arg.Nulls)
		}
	}
	clear(out.Spans) // Null rows need valid spans too.
	if o.PerEntry && o.runPerEntry(e, c) {
		return out, nil
	}
	return out, o.Kernel(c)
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

func (c *Call) Skips(row int) bool { return len(c.skip) > 0 && c.skip[row] }

// EachRow is the plain way to write a kernel whose result is not text: compute
// is called for the rows that matter, and the rest become null.
func (c *Call) EachRow(compute func(row int) (types.Value, error)) error {
	for row := range c.Out.Ints {
		if c.Out.IsNull(row) || c.Skips(row) {
			c.Out.SetNull(row)
			continue
		}
		value, err := compute(row)
		if err != nil {
			return c.Failed(err)
		}
		c.Out.Set(row, value)
	}
	return nil
}

func (c *Call) Failed(cause error) error {
	return fault.Invalid.Errorf("cannot compute %.200s: %w", c.expr, cause)
}

// NewCall is an operation that is spelled as a function, and has yet to be given its kernel.
func NewCall(name string, result types.Type, args []Expr) *Operation {
	return &Operation{
		Node:          NewNode(result, args...),
		Spell:         func() string { return name + "(" + join(args, ", ", Expr.String) + ")" },
		SelfContained: true,
	}
}
