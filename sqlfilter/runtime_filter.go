package sqlfilter

import (
	"fmt"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/predicate"
)

type passing struct {
	Node
	filter *predicate.RuntimeFilter
}

// Passes is true where an operand, stored as an integer, passes a runtime filter. It may be true of other values too.
func Passes(operand Expr, filter *predicate.RuntimeFilter) Expr {
	return &passing{NewNode(Boolean, operand), filter}
}

// RuntimeFilterOf takes apart a condition that Passes made of a column.
func RuntimeFilterOf(condition predicate.Condition) (column int, filter *predicate.RuntimeFilter, ok bool) {
	residual, _ := condition.(Residual)
	if s, ok := residual.Predicate.(*passing); ok {
		if ref, ok := s.Operands[0].(*ColumnRef); ok {
			return ref.Index, s.filter, true
		}
	}
	return 0, nil, false
}

// String names the runtime filter by its address, so that Same tells two apart.
func (s *passing) String() string {
	return fmt.Sprintf("%s IN (the keys of join %p)", Enclose(s.Operands[0]), s.filter)
}

func (s *passing) eval(e *Evaluator, out *vector.Vector, skip []bool) (*vector.Vector, error) {
	defer e.popTo(e.top)
	values, err := s.Operands[0].eval(e, &e.push().vector, skip)
	if err != nil {
		return nil, err
	}
	out.Reset(Boolean, e.batch.Rows)
	passed := s.filter.Mark(nil, values.Ints)
	for i := range out.Ints {
		out.Ints[i] = vector.Bit(passed.Has(i))
	}
	addNulls(out, values.Nulls)
	return out, nil
}

// Within is true where an operand lies in one of some closed ranges, which may come in any
// order and exceed its type. The operand is not a DOUBLE.
func Within(operand Expr, ranges ...predicate.Range) Expr {
	t := operand.Type()
	var intervals []predicate.Interval
	for _, r := range ranges {
		if !t.IsText() {
			least, greatest := t.Bounds()
			if types.Compare(r.Low, greatest) > 0 || types.Compare(r.High, least) < 0 {
				continue
			}
			if !t.Holds(r.Low) {
				r.Low = least
			}
			if !t.Holds(r.High) {
				r.High = greatest
			}
		}
		intervals = append(intervals, predicate.Interval{Start: r.Low, End: predicate.Successor(t, r.High)})
	}
	return NewMembership(operand, predicate.NewSet(t, intervals...), false, "")
}
