package types

import (
	"cmp"
	"math/big"
	"math/bits"
)

// Int128 is a two's complement integer, for arithmetic on wide decimals. The
// operations that can overflow report false when they do.
type Int128 struct {
	Hi int64
	Lo uint64
}

// Int128Of widens x.
func Int128Of(x int64) Int128 { return Int128{x >> 63, uint64(x)} }

// Int128 returns the integer that v holds.
func (v Value) Int128() Int128 { return Int128{v.High + v.Int>>63, uint64(v.Int)} }

// Value is the inverse of Value.Int128.
func (a Int128) Value() Value { return Value{Int: int64(a.Lo), High: a.Hi - int64(a.Lo)>>63} }

var powersOfTen = func() (powers [MaxPrecision + 1]Int128) {
	powers[0] = Int128Of(1)
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].Mul(Int128Of(10))
	}
	return powers
}()

// Pow10 returns 10^n for n from 0 to MaxPrecision.
func Pow10(n int) Int128 { return powersOfTen[n] }

// Cmp orders a and b.
func (a Int128) Cmp(b Int128) int { return cmp.Or(cmp.Compare(a.Hi, b.Hi), cmp.Compare(a.Lo, b.Lo)) }

// Neg returns -a.
func (a Int128) Neg() Int128 {
	lo, borrow := bits.Sub64(0, a.Lo, 0)
	return Int128{-a.Hi - int64(borrow), lo}
}

// Abs returns the magnitude of a.
func (a Int128) Abs() Int128 { return a.negatedIf(a.Hi < 0) }

func (a Int128) negatedIf(negate bool) Int128 {
	if negate {
		return a.Neg()
	}
	return a
}

// Add returns a+b.
func (a Int128) Add(b Int128) (Int128, bool) {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	hi := a.Hi + b.Hi + int64(carry)
	return Int128{hi, lo}, (hi^a.Hi)&(hi^b.Hi) >= 0
}

// Sub returns a-b.
func (a Int128) Sub(b Int128) (Int128, bool) { return a.Add(b.Neg()) }

// Mul returns a*b.
func (a Int128) Mul(b Int128) (Int128, bool) {
	x, y := a.Abs(), b.Abs()
	if y.Hi != 0 {
		x, y = y, x
	}
	hi, lo := bits.Mul64(x.Lo, y.Lo)
	spill, cross := bits.Mul64(uint64(x.Hi), y.Lo)
	hi, carry := bits.Add64(hi, cross, 0)
	fits := y.Hi == 0 && spill == 0 && carry == 0 && int64(hi) >= 0
	return Int128{int64(hi), lo}.negatedIf(a.Hi^b.Hi < 0), fits
}

// QuoRem divides by a non-zero b, rounding towards zero.
func (a Int128) QuoRem(b Int128) (quotient, remainder Int128) {
	x, y := a.Abs(), b.Abs()
	if y.Hi != 0 {
		q, r := new(big.Int).QuoRem(a.Big(), b.Big(), new(big.Int))
		quotient, _ = Int128OfBig(q)
		remainder, _ = Int128OfBig(r)
		return quotient, remainder
	}
	hi, rest := bits.Div64(0, uint64(x.Hi), y.Lo)
	lo, rest := bits.Div64(rest, x.Lo, y.Lo)
	return Int128{int64(hi), lo}.negatedIf(a.Hi^b.Hi < 0), Int128{0, rest}.negatedIf(a.Hi < 0)
}

// Rescale moves a decimal from one scale to another, rounding halves away from zero.
func (a Int128) Rescale(from, to int) (Int128, bool) {
	if to >= from {
		return a.Mul(Pow10(to - from))
	}
	unit := Pow10(from - to)
	quotient, remainder := a.QuoRem(unit)
	if rest, _ := unit.Sub(remainder.Abs()); remainder.Abs().Cmp(rest) >= 0 {
		return quotient.Add(Int128Of(a.Hi>>63 | 1))
	}
	return quotient, true
}

// Big returns a as a big.Int.
func (a Int128) Big() *big.Int {
	n := big.NewInt(a.Hi)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(a.Lo))
}

// Int128OfBig narrows n.
func Int128OfBig(n *big.Int) (Int128, bool) {
	hi := new(big.Int).Rsh(n, 64)
	lo := new(big.Int).Sub(n, new(big.Int).Lsh(hi, 64))
	return Int128{hi.Int64(), lo.Uint64()}, n.BitLen() < 128
}
