package sqlfilter

import (
	"math"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// membership tests a value against a Set. Every comparison with constants is
// bound to one, so evaluation and pruning cannot disagree about its meaning.
type membership struct {
	node
	set Set
	// twoValued makes a null operand give set.Null, as in IS NULL, rather than null.
	twoValued bool
	test      string // as the user put it, such as "> 5"; empty to spell out the set
}

func newMembership(operand Expr, set Set, twoValued bool, test string) Expr {
	c, isConstant := operand.(*constant)
	switch {
	case alwaysNull(operand) && !twoValued:
		return newConstant(boolean, types.NullValue)
	case alwaysNull(operand):
		return newConstant(boolean, types.BoolValue(set.Null))
	case isConstant:
		return newConstant(boolean, types.BoolValue(set.Contains(c.value)))
	}
	return &membership{newNode(boolean, operand), set, twoValued, test}
}

func (m *membership) eval(e *Evaluator, out *vector.Vector, skip []bool) (*vector.Vector, error) {
	defer e.popTo(e.top)
	values, err := m.operands[0].eval(e, &e.push().vector, skip)
	if err != nil {
		return nil, err
	}
	out.Reset(boolean, e.batch.Rows)
	m.set.test(out.Ints, values)
	if !m.twoValued {
		addNulls(out, values.Nulls)
		return out, nil
	}
	for i, null := range values.Nulls {
		if null {
			out.Ints[i] = bit(m.set.Null)
		}
	}
	return out, nil
}

// test sets truth for each row that is not null.
func (s Set) test(truth []int64, values *vector.Vector) {
	switch entries := values.Dictionary; {
	case entries != nil && entries.Len() > 0 && entries.Len() <= min(mostTestedEntries, len(truth)/2):
		var byCode [mostTestedEntries]int64
		s.test(byCode[:entries.Len()], entries)
		for i, code := range values.Codes[:len(truth)] {
			truth[i] = byCode[uint64(code)%mostTestedEntries]
		}
	case values.Type.IsText():
		for i := range truth {
			truth[i] = bit(s.ContainsText(values.Bytes(i)))
		}
	case len(values.High) > 0:
		for i := range truth {
			truth[i] = bit(s.Contains(values.Value(i)))
		}
	case len(s.Ranges) == 1 && s.Ranges[0].Low.High <= 0 && s.Ranges[0].High.High >= 0:
		low := clamp(s.Ranges[0].Low)
		width := uint64(clamp(s.Ranges[0].High) - low)
		for i, x := range values.Ints {
			truth[i] = bit(uint64(x-low) <= width)
		}
	default:
		s.testInts(truth, values.Ints)
	}
}

// mostTestedEntries bounds a dictionary that is tested in place of its rows.
const mostTestedEntries = 256

// clamp returns the int64 nearest to v.
func clamp(v types.Value) int64 {
	switch {
	case v.High < 0:
		return math.MinInt64
	case v.High > 0:
		return math.MaxInt64
	}
	return v.Int
}

func (m *membership) String() string {
	operand := enclose(m.operands[0])
	if m.test != "" {
		return operand + " " + m.test
	}
	return m.set.describe(operand)
}

// describe writes a SQL condition that is true when the operand is in the set.
func (s Set) describe(operand string) string {
	var terms []string
	excluded, onlyExcludes := s.complement().Points()
	points, onlyPoints := s.Points()
	switch {
	case onlyExcludes && len(excluded) == 0:
		terms = []string{operand + " IS NOT NULL"}
	case onlyPoints && len(points) > 0:
		terms = []string{operand + s.describeList(points, " = ", " IN ")}
	case onlyExcludes && len(s.Ranges) > 0:
		terms = []string{operand + s.describeList(excluded, " <> ", " NOT IN ")}
	default:
		for _, r := range s.Ranges {
			terms = append(terms, s.describeRange(operand, r))
		}
	}
	if s.Null {
		terms = append(terms, operand+" IS NULL")
	}
	return strings.Join(terms, " OR ")
}

func (s Set) describeList(values []types.Value, one, many string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = spell(s.Type, value)
	}
	if len(texts) == 1 {
		return one + texts[0]
	}
	return many + "(" + strings.Join(texts, ", ") + ")"
}

func (s Set) describeRange(operand string, r Range) string {
	var bounds []string
	if text, above := strings.CutSuffix(r.Low.Text, "\x00"); above {
		bounds = append(bounds, operand+" > "+spell(s.Type, types.Value{Text: text}))
	} else if r.Low != least(s.Type) {
		bounds = append(bounds, operand+" >= "+spell(s.Type, r.Low))
	}
	if r.Open && !r.High.Null {
		bounds = append(bounds, operand+" < "+spell(s.Type, r.High))
	} else if !r.Open && !successor(s.Type, r.High).Null {
		bounds = append(bounds, operand+" <= "+spell(s.Type, r.High))
	}
	return strings.Join(bounds, " AND ")
}
