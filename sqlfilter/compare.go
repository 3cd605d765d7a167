package sqlfilter

import (
	"bytes"
	"cmp"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/predicate"
	"example.com/tablefs/sqlfilter/syntax"
)

// outcomes is the orders of two values that make a comparison true.
type outcomes struct{ less, equal, greater bool }

var comparisons = map[syntax.Op]outcomes{
	syntax.Equal: {equal: true}, syntax.NotEqual: {less: true, greater: true},
	syntax.Less: {less: true}, syntax.LessOrEqual: {less: true, equal: true},
	syntax.Greater: {greater: true}, syntax.GreaterOrEqual: {greater: true, equal: true},
}

var mirrored = map[syntax.Op]syntax.Op{
	syntax.Equal: syntax.Equal, syntax.NotEqual: syntax.NotEqual,
	syntax.Less: syntax.Greater, syntax.LessOrEqual: syntax.GreaterOrEqual,
	syntax.Greater: syntax.Less, syntax.GreaterOrEqual: syntax.LessOrEqual,
}

func IsOrdering(op syntax.Op) bool { return op != syntax.Equal && op != syntax.NotEqual }

func CanCompare(a, b types.Type) bool {
	numeric := func(t types.Type) bool { return t.IsNumber() || t.Kind == types.Boolean }
	return a.Kind == types.Null || b.Kind == types.Null ||
		a == b || a.IsString() && b.IsString() || a.IsTime() && b.IsTime() || numeric(a) && numeric(b)
}

func NewComparison(op syntax.Op, left, right Expr) (Expr, error) {
	if IsOrdering(op) {
		if err := cmp.Or(CheckNotNested(left), CheckNotNested(right)); err != nil {
			return nil, err
		}
	}
	left, err := AdaptLiteral(left, right.Type())
	if err != nil {
		return nil, err
	}
	if right, err = AdaptLiteral(right, left.Type()); err != nil {
		return nil, err
	}
	if err := checkComparison(left, right); err != nil {
		return nil, err
	}
	if alwaysNull(left) || alwaysNull(right) {
		return NewConstant(Boolean, types.NullValue), nil
	}
	if c, ok := right.(*Constant); ok {
		return NewMembership(left, setOf(left.Type(), op, c), false, string(op)+" "+c.String()), nil
	}
	if _, ok := left.(*Constant); ok {
		return NewComparison(mirrored[op], right, left)
	}
	operands, err := CastAll(comparisonType(left.Type(), right.Type()), left, right)
	if err != nil {
		return nil, err
	}
	return (&Operation{
		Node:     NewNode(Boolean, operands...),
		Kernel:   comparisons[op].compare,
		compares: op,
		Spell:    Infix(left, op, right),
	}).Build()
}

func Infix(left Expr, op syntax.Op, right Expr) func() string {
	return func() string { return Enclose(left) + " " + string(op) + " " + Enclose(right) }
}

func checkComparison(left, right Expr) error {
	if right.Type().IsString() && !left.Type().IsString() {
		left, right = right, left
	}
	switch {
	case CanCompare(left.Type(), right.Type()):
		return nil
	case left.Type().IsString():
		return fault.Invalid.Errorf("cannot compare %s with %s, a %s: %s", Enclose(left), Enclose(right),
			right.Type(), TextAdvice(left, Enclose(left), right.Type()))
	}
	return fault.Invalid.Errorf("cannot compare %s, a %s, with %s, a %s; cast one side, and write a date as '2024-01-15'",
		Enclose(left), left.Type(), Enclose(right), right.Type())
}

// comparisonType returns a function that gives the type in which each side is compared.
func comparisonType(a, b types.Type) func(types.Type) types.Type {
	scale := int(max(a.Scale, b.Scale))
	return func(t types.Type) types.Type {
		switch {
		case a.Kind == types.Double || b.Kind == types.Double:
			return types.Of(types.Double)
		case t.Kind == types.Date && a != b:
			return types.Of(types.Timestamp)
		case t.IsExact() && int(t.Scale) < scale && wholeDigits(t)+scale <= types.MaxPrecision:
			return types.DecimalOf(wholeDigits(t)+scale, scale)
		}
		return t
	}
}

func (o outcomes) compare(c *Call) error {
	left, right, out := c.Args[0], c.Args[1], c.Out.Ints
	truth := [3]int64{vector.Bit(o.less), vector.Bit(o.equal), vector.Bit(o.greater)}
	switch {
	case left.Type.IsText():
		for i := range out {
			out[i] = truth[1+bytes.Compare(left.Bytes(i), right.Bytes(i))]
		}
	case len(left.High) > 0 || len(right.High) > 0 || left.Type.Scale != right.Type.Scale:
		return c.EachRow(func(i int) (types.Value, error) {
			return types.Value{Int: truth[1+order(left.Type, left.Value(i), right.Type, right.Value(i))]}, nil
		})
	case left.Type.Kind == types.Double:
		for i := range out {
			x, y := unsignedZero(left.Ints[i]), unsignedZero(right.Ints[i])
			out[i] = truth[vector.Bit(x >= y)+vector.Bit(x > y)]
		}
	default:
		for i, x := range left.Ints {
			out[i] = truth[vector.Bit(x >= right.Ints[i])+vector.Bit(x > right.Ints[i])]
		}
	}
	return nil
}

func unsignedZero(key int64) int64 { return key + vector.Bit(key == types.NegativeZeroKey) }

// order compares two values that are neither null nor text, exactly unless one
// is a DOUBLE.
func order(aType types.Type, a types.Value, bType types.Type, b types.Value) int {
	switch {
	case aType.Kind == types.Double || bType.Kind == types.Double:
		return cmp.Compare(doubleKey(aType, a), doubleKey(bType, b))
	case aType.IsTime():
		return cmp.Compare(Micros(aType, a), Micros(bType, b))
	case aType.Scale > bType.Scale:
		return -order(bType, b, aType, a)
	}
	scaled, fits := a.Int128().Rescale(int(aType.Scale), int(bType.Scale))
	if !fits {
		return types.Compare(a, types.Value{})
	}
	return scaled.Cmp(b.Int128())
}

func doubleKey(t types.Type, v types.Value) int64 {
	if t.Kind != types.Double {
		v = types.FloatValue(types.DecimalFloat(v, int(t.Scale)))
	}
	return unsignedZero(v.Int)
}

func Micros(t types.Type, v types.Value) int64 {
	if t.Kind == types.Date {
		return v.Int * types.MicrosPerDay
	}
	return v.Int
}

// setOf returns the values v of type t for which "v op c" is true.
func setOf(t types.Type, op syntax.Op, c *Constant) predicate.Set {
	equal, wanted := equalTo(t, c), comparisons[op]
	var intervals []predicate.Interval
	if wanted.less {
		intervals = append(intervals, predicate.Interval{Start: predicate.Least(t), End: equal.Start})
	}
	if wanted.equal {
		intervals = append(intervals, equal)
	}
	if wanted.greater {
		intervals = append(intervals, predicate.Interval{Start: equal.End, End: types.NullValue})
	}
	return predicate.NewSet(t, intervals...)
}

// equalTo returns the values of type t that equal c: none for 2.5 among integers,
// two for zero among doubles. Searching with order itself makes the answer exact
// for every pair of types.
func equalTo(t types.Type, c *Constant) predicate.Interval {
	if t.IsText() {
		return predicate.Interval{Start: c.Value, End: predicate.Successor(t, c.Value)}
	}
	return predicate.Interval{
		Start: firstWhere(t, func(v types.Value) bool { return order(t, v, c.Typ, c.Value) >= 0 }),
		End:   firstWhere(t, func(v types.Value) bool { return order(t, v, c.Typ, c.Value) > 0 }),
	}
}

// firstWhere returns the least value at which a rising predicate holds, or null.
func firstWhere(t types.Type, holds func(types.Value) bool) types.Value {
	low, high := t.Bounds()
	if !holds(high) {
		return types.NullValue
	}
	if t.Kind == types.Double {
		// The keys between infinity and NaN are not values.
		if high = predicate.Infinity; !holds(high) {
			return predicate.NotANumber
		}
	}
	for low != high {
		if middle := midpoint(low.Int128(), high.Int128()); holds(middle.Value()) {
			high = middle.Value()
		} else {
			next, _ := middle.Add(types.Int128Of(1))
			low = next.Value()
		}
	}
	return low
}

// midpoint rounds down, and cannot overflow.
func midpoint(a, b types.Int128) types.Int128 {
	hi, lo := a.Hi^b.Hi, a.Lo^b.Lo
	middle, _ := types.Int128{Hi: a.Hi & b.Hi, Lo: a.Lo & b.Lo}.Add(types.Int128{Hi: hi >> 1, Lo: lo>>1 | uint64(hi)<<63})
	return middle
}
