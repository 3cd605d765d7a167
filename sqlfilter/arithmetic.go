package sqlfilter

import (
	"fmt"
	"math"
	"math/bits"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/syntax"
)

// arithmetic is one operator in each of the forms that numbers take.
type arithmetic struct {
	op syntax.Op
	// narrow works on whole vectors, and reports false if any row needs wide.
	narrow func(out, xs, ys []int64) bool
	wide   func(x, y types.Int128) (types.Int128, bool)
	double func(x, y float64) float64
}

var arithmetics = map[syntax.Op]arithmetic{
	syntax.Add:       {syntax.Add, kernel.Add, types.Int128.Add, func(x, y float64) float64 { return x + y }},
	syntax.Subtract:  {syntax.Subtract, kernel.Subtract, types.Int128.Sub, func(x, y float64) float64 { return x - y }},
	syntax.Multiply:  {syntax.Multiply, kernel.Multiply, types.Int128.Mul, func(x, y float64) float64 { return x * y }},
	syntax.Remainder: {syntax.Remainder, remainderInts, remainderWide, math.Mod},
	syntax.Divide:    {op: syntax.Divide, double: func(x, y float64) float64 { return x / y }},
}

func (a arithmetic) compute(c *Call) error {
	left, right, out := c.Args[0], c.Args[1], c.Out
	if out.Type.Kind == types.Double {
		for i, x := range left.Ints {
			out.Ints[i] = types.FloatKey(a.double(types.KeyFloat(x), types.KeyFloat(right.Ints[i])))
		}
		return nil
	}
	if len(left.High) == 0 && len(right.High) == 0 && a.narrow(out.Ints, left.Ints, right.Ints) &&
		AllWithin(out.Type, out.Ints) {
		return nil
	}
	lowest, highest := out.Type.Bounds()
	return c.EachRow(func(i int) (types.Value, error) {
		x, y := left.Value(i), right.Value(i)
		wide, ok := a.wide(x.Int128(), y.Int128())
		if result := wide.Value(); ok && types.Compare(lowest, result) <= 0 && types.Compare(result, highest) <= 0 {
			return result, nil
		}
		sum := fmt.Sprintf("%s %s %s", types.Text(left.Type, x), a.op, types.Text(right.Type, y))
		if a.op == syntax.Remainder {
			return types.Value{}, fmt.Errorf("%s is a division by zero; filter out those rows first", sum)
		}
		return types.Value{}, Overflow(sum, out.Type)
	})
}

func Overflow(what string, t types.Type) error {
	if t.IsTime() {
		return fmt.Errorf("%s overflows %s, whose years run from 1 to 9999", what, t)
	}
	return fmt.Errorf("%s overflows %s; cast an operand to a wider DECIMAL or to DOUBLE", what, t)
}

func AllWithin(t types.Type, xs []int64) bool {
	// A decimal's precision is chosen to hold any result that fits an int64.
	if t.Kind == types.BigInt || t.Kind == types.Decimal {
		return true
	}
	lowest, highest := t.Bounds()
	var outside int64
	for _, x := range xs {
		outside |= vector.Bit(x < lowest.Int) | vector.Bit(x > highest.Int)
	}
	return outside == 0
}

// smallRemainders replaces division by two multiplications (Lemire, Kaser and Kurz), where the
// divisor is the same in every row and all operands fit 32 bits. It reports whether they do.
func smallRemainders(out, xs, ys []int64) bool {
	divisor, greatestDivisor := kernel.MinMax(ys)
	least, greatest := kernel.MinMax(xs)
	if divisor != greatestDivisor || divisor <= 0 || least < 0 || max(divisor, greatest) > math.MaxUint32 {
		return false
	}
	inverse := math.MaxUint64/uint64(divisor) + 1
	for i, x := range xs {
		remainder, _ := bits.Mul64(inverse*uint64(x), uint64(divisor))
		out[i] = int64(remainder)
	}
	return true
}

func remainderInts(out, xs, ys []int64) bool {
	if len(ys) > 0 && smallRemainders(out, xs, ys) {
		return true
	}
	for i, y := range ys {
		if y == 0 {
			return false
		}
		out[i] = xs[i] % y
	}
	return true
}

func remainderWide(x, y types.Int128) (types.Int128, bool) {
	if y == (types.Int128{}) {
		return y, false
	}
	_, remainder := x.QuoRem(y)
	return remainder, true
}
