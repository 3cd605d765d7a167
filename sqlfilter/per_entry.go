package sqlfilter

import "example.com/tablefs/format/vector"

// runPerEntry computes a function of one dictionary-coded text and constants once
// for each entry. It reports false, and changes nothing, if that would not pay.
func (o *operation) runPerEntry(e *Evaluator, c *call) bool {
	coded := o.onlyVariable(c.args)
	if coded == nil || coded.Dictionary == nil || coded.Dictionary.Len() == 0 || 2*coded.Dictionary.Len() > coded.Len() {
		return false
	}
	s, entries := e.push(), coded.Dictionary.Len()
	s.vector.Reset(o.typ, entries)
	clear(s.vector.Spans)
	each := &s.call
	each.args, each.out, each.expr, each.skip = each.args[:0], &s.vector, o, nil
	for _, operand := range o.operands {
		arg := coded.Dictionary
		if fixed, ok := operand.(*constant); ok {
			arg = &e.push().vector
			arg.Fill(fixed.typ, fixed.value, entries)
		}
		each.args = append(each.args, arg)
		addNulls(each.out, arg.Nulls)
	}
	if o.kernel(each) != nil {
		return false // Only the rows can tell whether that entry matters.
	}
	spread(c.out, each.out, coded)
	return true
}

// onlyVariable returns the one argument that is not a constant, if there is just one.
func (o *operation) onlyVariable(args []*vector.Vector) (variable *vector.Vector) {
	for i, operand := range o.operands {
		if _, isConstant := operand.(*constant); !isConstant {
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
