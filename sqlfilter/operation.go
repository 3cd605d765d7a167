package sqlfilter

import (
	"errors"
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

	evaluator *Evaluator
	expr      Expr
	skip      []bool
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
	c.Args, c.Out, c.evaluator, c.expr, c.skip = c.Args[:0], out, e, o, skip
	out.Reset(o.Typ, e.batch.Rows)
	defer func() { e.room -= len(out.Data) }()
	if o.choose != nil {
		return out, o.evalChoice(e, out, skip)
	}
	for _, operand := range o.Operands {
		arg, err := operand.eval(e, &e.push().vector, skip)
		if err == nil {
			err = e.checkCells()
		}
		if err == nil && o.Typ.IsText() { // it may copy the operand
			err = e.checkText(arg.TextBytes(0, arg.Len()))
		}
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
	if errors.Is(cause, errNoRoom) {
		return cause
	}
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

// runPerEntry computes a function of one dictionary-coded text and constants once
// for each entry. It reports false, and changes nothing, if that would not pay.
func (o *Operation) runPerEntry(e *Evaluator, c *Call) bool {
	coded := o.onlyVariable(c.Args)
	if coded == nil || coded.Dictionary == nil || coded.Dictionary.Len() == 0 || 2*coded.Dictionary.Len() > coded.Len() {
		return false
	}
	s, entries := e.push(), coded.Dictionary.Len()
	s.vector.Reset(o.Typ, entries)
	clear(s.vector.Spans)
	each := &s.call
	each.Args, each.Out, each.evaluator, each.expr, each.skip = each.Args[:0], &s.vector, e, o, nil
	for _, operand := range o.Operands {
		arg := coded.Dictionary
		if fixed, ok := operand.(*Constant); ok {
			arg = &e.push().vector
			arg.Fill(fixed.Typ, fixed.Value, entries)
		}
		each.Args = append(each.Args, arg)
		addNulls(each.Out, arg.Nulls)
	}
	if o.Kernel(each) != nil {
		return false // Only the rows can tell whether that entry matters.
	}
	spread(c.Out, each.Out, coded)
	return true
}

// onlyVariable returns the one argument that is not a constant, if there is just one.
func (o *Operation) onlyVariable(args []*vector.Vector) (variable *vector.Vector) {
	for i, operand := range o.Operands {
		if _, isConstant := operand.(*Constant); !isConstant {
			if variable != nil {
				return nil
			}
			variable = args[i]
		}
	}
	return variable
}

// spread gives each row the result for its entry.
func spread(out, results, coded *vector.Vector) {
	isText := out.Type.IsText()
	if isText {
		out.SetBytes(0, results.Data) // The results are scratch, so their text cannot be borrowed.
		out.Spans[0] = vector.Span{}
	}
	for row, code := range coded.Codes[:coded.Len()] {
		switch {
		case out.IsNull(row):
		case results.IsNull(int(code)):
			out.SetNull(row)
		case isText:
			out.Spans[row] = results.Spans[code]
		default:
			out.Ints[row] = results.Ints[code]
		}
	}
}
