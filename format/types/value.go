package types

import (
	"cmp"
	"math"
	"strings"
)

// Value is one value of a type that its holder knows.
type Value struct {
	Null bool
	// A value that is not text is High*2^64 + Int. Int is signed, so High is 0
	// for everything that fits an int64, and (High, Int) orders as the value does.
	Int, High int64
	Text      string
}

// NullValue is the null of every type.
var NullValue = Value{Null: true}

// BoolValue returns a BOOLEAN.
func BoolValue(b bool) Value {
	if b {
		return Value{Int: 1}
	}
	return Value{}
}

// FloatValue returns a DOUBLE.
func FloatValue(f float64) Value { return Value{Int: FloatKey(f)} }

// Float returns the number that a DOUBLE holds.
func (v Value) Float() float64 { return KeyFloat(v.Int) }

// Compare orders two values of one type, with nulls last. It puts the DOUBLE
// -0 just below 0; where the two must be equal, see NegativeZeroKey.
func Compare(a, b Value) int {
	switch {
	case a.Null || b.Null:
		return cmp.Compare(BoolValue(a.Null).Int, BoolValue(b.Null).Int)
	case a.High != b.High:
		return cmp.Compare(a.High, b.High)
	case a.Int != b.Int:
		return cmp.Compare(a.Int, b.Int)
	}
	return strings.Compare(a.Text, b.Text)
}

const (
	// NegativeZeroKey is the key of -0, which prints as itself yet equals 0, whose key is 0.
	NegativeZeroKey = -1
	nanKey          = 0x7FF8 << 48
)

// FloatKey maps a float to an integer with the same order. Every NaN has one
// key, above that of infinity.
func FloatKey(f float64) int64 {
	if math.IsNaN(f) {
		return nanKey
	}
	return flipIfNegative(int64(math.Float64bits(f)))
}

// KeyFloat is the inverse of FloatKey.
func KeyFloat(key int64) float64 { return math.Float64frombits(uint64(flipIfNegative(key))) }

func flipIfNegative(x int64) int64 { return x ^ int64(uint64(x>>63)>>1) }
