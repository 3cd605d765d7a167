package sqlfilter

import (
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/predicate"
)

// Membership tests a value against a Set. Every comparison with constants is
// bound to one, so evaluation and pruning cannot disagree about its meaning.
type Membership struct {
	Node
	Set predicate.Set
	// twoValued makes a null operand give set.Null, as in IS NULL, rather than null.
	twoValued bool
	Test      string // as the user put it, such as "> 5"; empty to spell out the set
}

func NewMembership(operand Expr, set predicate.Set, twoValued bool, test string) Expr {
	c, isConstant := operand.(*Constant)
	switch {
	case alwaysNull(operand) && !twoValued:
		return NewConstant(Boolean, types.NullValue)
	case alwaysNull(operand):
		return NewConstant(Boolean, types.BoolValue(set.Null))
	case isConstant:
		return NewConstant(Boolean, types.BoolValue(set.Contains(c.Value)))
	}
	return &Membership{NewNode(Boolean, operand), set, twoValued, test}
}

func (m *Membership) eval(e *Evaluator, out *vector.Vector, skip []bool) (*vector.Vector, error) {
	defer e.popTo(e.top)
	values, err := m.Operands[0].eval(e, &e.push().vector, skip)
	if err != nil {
		return nil, err
	}
	out.Reset(Boolean, e.batch.Rows)
	m.Set.Test(out.Ints, values)
	if !m.twoValued {
		addNulls(out, values.Nulls)
		return out, nil
	}
	for i, null := range values.Nulls {
		if null {
			out.Ints[i] = vector.Bit(m.Set.Null)
		}
	}
	return out, nil
}

func (m *Membership) String() string {
	operand := Enclose(m.Operands[0])
	if m.Test != "" {
		return operand + " " + m.Test
	}
	return describeSet(m.Set, operand)
}

// describeSet writes a SQL condition that is true when the operand is in the set.
func describeSet(s predicate.Set, operand string) string {
	var terms []string
	excluded, onlyExcludes := s.Complement().Points()
	points, onlyPoints := s.Points()
	switch {
	case onlyExcludes && len(excluded) == 0:
		terms = []string{operand + " IS NOT NULL"}
	case onlyPoints && len(points) > 0:
		terms = []string{operand + describeList(s, points, " = ", " IN ")}
	case onlyExcludes && len(s.Ranges) > 0:
		terms = []string{operand + describeList(s, excluded, " <> ", " NOT IN ")}
	default:
		for _, r := range s.Ranges {
			terms = append(terms, describeRange(s, operand, r))
		}
	}
	if s.Null {
		terms = append(terms, operand+" IS NULL")
	}
	return strings.Join(terms, " OR ")
}

func describeList(s predicate.Set, values []types.Value, one, many string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = spell(s.Type, value)
	}
	if len(texts) == 1 {
		return one + texts[0]
	}
	return many + "(" + strings.Join(texts, ", ") + ")"
}

func describeRange(s predicate.Set, operand string, r predicate.Range) string {
	var bounds []string
	if text, above := strings.CutSuffix(r.Low.Text, "\x00"); above {
		bounds = append(bounds, operand+" > "+spell(s.Type, types.Value{Text: text}))
	} else if r.Low != predicate.Least(s.Type) {
		bounds = append(bounds, operand+" >= "+spell(s.Type, r.Low))
	}
	if r.Open && !r.High.Null {
		bounds = append(bounds, operand+" < "+spell(s.Type, r.High))
	} else if !r.Open && !predicate.Successor(s.Type, r.High).Null {
		bounds = append(bounds, operand+" <= "+spell(s.Type, r.High))
	}
	return strings.Join(bounds, " AND ")
}

func NewIs(operand Expr, value types.Value) (Expr, error) {
	if value.Null {
		return NewMembership(Unmarked(operand), predicate.Set{Type: operand.Type(), Null: true}, true, "IS NULL"), nil
	}
	operand, err := AsCondition(operand)
	if err != nil {
		return nil, err
	}
	return NewMembership(operand, predicate.PointSet(Boolean, value), true, "IS "+strings.ToUpper(spell(Boolean, value))), nil
}

// InRanges is true where a column lies in any of some closed ranges, which may come in any order.
func InRanges(column *ColumnRef, ranges [][2]types.Value) Expr {
	intervals := make([]predicate.Interval, len(ranges))
	for i, r := range ranges {
		intervals[i] = predicate.Interval{Start: r[0], End: predicate.Successor(column.Type(), r[1])}
	}
	return NewMembership(column, predicate.NewSet(column.Type(), intervals...), true, "")
}
