package sqlfilter

import (
	"example.com/tablefs/format/vector"
)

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
	each.Args, each.Out, each.expr, each.skip = each.Args[:0], &s.vector, o, nil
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
