package aggregate

import (
	"math"
	"math/big"
	"math/bits"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
)

var (
	floatSums  = &stateKind{bigints(binColumns), func(types.Type) accumulator { return new(floatSum) }}
	squareSums = &stateKind{bigints(binColumns), func(types.Type) accumulator { return &floatSum{squares: true} }}
)

const (
	binColumns    = 8
	leastExponent = -1074 // every DOUBLE is a whole multiple of two to this power
)

// The values that are not finite, as flags.
const (
	positiveInfinity = 1 << iota
	negativeInfinity
	notANumber = positiveInfinity | negativeInfinity
)

// bins is a sum that does not depend on the order of its terms. A term is cut
// into 64-bit digits at fixed places, and each place is summed exactly, without
// carries between places. Only the three highest places that any term reached
// are kept, which is at least 64 bits more than the largest term has.
type bins struct {
	top, special int32
	sums         [3]types.Int128 // of places top, top-1 and top-2
}

func (b *bins) raise(top int32) {
	for n := min(top-b.top, int32(len(b.sums))); n > 0; n-- {
		b.sums = [3]types.Int128{{}, b.sums[0], b.sums[1]}
	}
	b.top = top
}

// add adds word * 2^position, negated if sign is -1 rather than 0.
func (b *bins) add(word uint64, position int32, sign int64) {
	place, shift := position>>6+1, uint(position&63)
	if place > b.top {
		b.raise(place)
	}
	below := uint(b.top - place)
	if below < 3 {
		addDigit(&b.sums[below], word>>1>>(63-shift), sign)
	}
	if below < 2 {
		addDigit(&b.sums[below+1], word<<shift, sign)
	}
}

func addDigit(sum *types.Int128, digit uint64, sign int64) {
	lo, carry := bits.Add64(sum.Lo, digit^uint64(sign), uint64(sign)&1)
	sum.Lo, sum.Hi = lo, sum.Hi+sign+int64(carry)
}

func (b *bins) merge(other bins) {
	top := max(b.top, other.top)
	b.raise(top)
	other.raise(top)
	b.special |= other.special
	for i, sum := range other.sums {
		b.sums[i], _ = b.sums[i].Add(sum)
	}
}

// digits returns the magnitude of the sum, highest digit first, in units of its lowest place.
func (b *bins) digits() (digits [4]uint64, negative bool) {
	var carry types.Int128
	for i := 2; i >= 0; i-- {
		sum, _ := b.sums[i].Add(carry)
		digits[i+1], carry = sum.Lo, types.Int128Of(sum.Hi)
	}
	if digits[0] = carry.Lo; carry.Hi < 0 {
		var borrow uint64
		for i := 3; i >= 0; i-- {
			digits[i], borrow = bits.Sub64(0, digits[i], borrow)
		}
	}
	return digits, carry.Hi < 0
}

// float rounds the sum to the nearest DOUBLE.
func (b *bins) float() float64 {
	if b.special != 0 {
		return [...]float64{positiveInfinity: math.Inf(1), negativeInfinity: math.Inf(-1), notANumber: math.NaN()}[b.special]
	}
	d, negative := b.digits()
	exponent := 64*int(b.top+1) + leastExponent
	for ; d[0] == 0 && d != [4]uint64{}; exponent -= 64 {
		d = [4]uint64{d[1], d[2], d[3]}
	}
	shift := bits.LeadingZeros64(d[0])
	leading := d[0]<<shift | d[1]>>(64-shift) | min(d[1]<<shift|d[2]|d[3], 1) // The last bit breaks ties.
	f := math.Ldexp(float64(leading), exponent-shift)
	if negative {
		return -f
	}
	return f
}

// big returns a finite sum whose position 0 stands for 2^unit.
func (b *bins) big(precision uint, unit int) *big.Float {
	whole := new(big.Int)
	for _, sum := range b.sums {
		whole.Lsh(whole, 64).Add(whole, sum.Big())
	}
	f := new(big.Float).SetPrec(precision).SetInt(whole)
	return f.SetMantExp(f, 64*int(b.top-2)+unit)
}

// floatSum sums numbers as DOUBLEs, or their exact squares.
type floatSum struct {
	squares bool
	groups  []bins
	cast    vector.Vector
	present []int64
}

func (s *floatSum) grow(groups int) { s.groups = grown(s.groups, groups) }
func (s *floatSum) bytes() int      { return 56 * cap(s.groups) }

func (s *floatSum) add(g *grouping, v *vector.Vector) {
	if v.Type.Kind != types.Double {
		_ = s.cast.Cast(v, double) // Every number converts.
		v = &s.cast
	}
	keys := withZeros(&s.present, v)
	for i := 0; i < len(keys); i++ {
		switch {
		case s.squares:
			i += addUsualSquares(s.groups, g.ids[i:], keys[i:])
		case simd.AVX2:
			i += addUsualBMI(s.groups, g.ids[i:len(keys)], keys[i:])
		default:
			i += addUsual(s.groups, g.ids[i:], keys[i:])
		}
		if i < len(keys) {
			s.addAny(&s.groups[g.ids[i]], keys[i])
		}
	}
}

const notFinite = 0x7FF // the exponent

// split returns a double's magnitude as word * 2^position.
func split(key int64) (word uint64, position int32) {
	magnitude := uint64(key ^ key>>63)
	position = max(int32(magnitude>>52)-1, 0)
	return magnitude - uint64(position)<<52, position
}

func (s *floatSum) addAny(b *bins, key int64) {
	switch word, position := split(key); {
	case position+1 == notFinite && word != 1<<52:
		b.special = notANumber
	case position+1 == notFinite:
		b.special |= positiveInfinity << -(key >> 63)
	case s.squares:
		high, low := bits.Mul64(word, word)
		b.add(high, 2*position+64, 0)
		b.add(low, 2*position, 0)
	default:
		b.add(word, position, key>>63)
	}
}

// addUsual returns how many terms it added before one that is not finite, or
// lies outside its sum's places. Having no calls keeps its loop in registers.
//
//go:noinline
func addUsual(groups []bins, ids []uint32, keys []int64) int {
	ids = ids[:len(keys)]
	for i, key := range keys {
		b := &groups[ids[i]]
		word, position := split(key)
		below, shift := uint(b.top-position>>6-1)&uint(-int64(word)>>63), uint(position&63) // zero fits anywhere
		if below > 1 || position+1 == notFinite {
			return i
		}
		addDigit(&b.sums[below], word>>1>>(63-shift), key>>63)
		addDigit(&b.sums[below+1], word<<shift, key>>63)
	}
	return len(keys)
}

// addUsualSquares is addUsual for squares, which span three places.
//
//go:noinline
func addUsualSquares(groups []bins, ids []uint32, keys []int64) int {
	ids = ids[:len(keys)]
	for i, key := range keys {
		b := &groups[ids[i]]
		word, position := split(key)
		below, shift := uint(b.top-position>>5-2)&uint(-int64(word)>>63), uint(2*position&63)
		if below > 1 || position+1 == notFinite {
			return i
		}
		high, low := bits.Mul64(word, word)
		addDigit(&b.sums[below], high>>1>>(63-shift), 0)
		addDigit(&b.sums[below+1], high<<shift|low>>1>>(63-shift), 0)
		addDigit(&b.sums[2], low<<shift&(uint64(below)-1), 0)
	}
	return len(keys)
}

func (s *floatSum) save(out []*vector.Vector, ids []uint32) {
	for i, id := range ids {
		b := &s.groups[id]
		out[0].Ints[i], out[1].Ints[i] = int64(b.top), int64(b.special)
		for j, sum := range b.sums {
			out[2+2*j].Ints[i], out[3+2*j].Ints[i] = sum.Hi, int64(sum.Lo)
		}
	}
}

func binsAt(in []*vector.Vector, i int) bins {
	b := bins{top: int32(in[0].Ints[i]), special: int32(in[1].Ints[i])}
	for j := range b.sums {
		b.sums[j] = types.Int128{Hi: in[2+2*j].Ints[i], Lo: uint64(in[3+2*j].Ints[i])}
	}
	return b
}

func (s *floatSum) load(ids []uint32, in []*vector.Vector) {
	for i, id := range ids {
		s.groups[id].merge(binsAt(in, i))
	}
}
