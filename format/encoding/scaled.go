package encoding

import (
	"math"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// MaxExponent is the greatest power of ten that a float holds exactly.
const MaxExponent = 22

// Scaled is a run of doubles as integers over one power of ten. Most doubles
// began as short decimals, and these pack far better than their bits do.
type Scaled struct {
	Exponent int
	Ints     []int64
	// The exceptions, which no such integer gives back exactly.
	Rows, Keys []int64
}

// Scale fills s from doubles' keys, or reports false if too many are exceptions.
func (s *Scaled) Scale(keys []int64) bool {
	if s.Exponent = likelyExponent(keys); s.Exponent < 0 {
		return false
	}
	s.Ints, s.Rows, s.Keys = vector.Resize(s.Ints, len(keys)), s.Rows[:0], s.Keys[:0]
	power, last := math.Pow10(s.Exponent), int64(0)
	for i, key := range keys {
		if scaled, exact := scale(key, power); exact {
			last = scaled
		} else {
			s.Rows, s.Keys = append(s.Rows, int64(i)), append(s.Keys, key)
		}
		s.Ints[i] = last
	}
	return len(s.Rows) <= len(keys)/4
}

// likelyExponent is the least exponent that serves most of a sample, or -1.
func likelyExponent(keys []int64) int {
	const samples = 16
	exponent, tried, failed := 0, 0, 0
	for i := 0; i < len(keys); i += len(keys)/samples + 1 {
		tried++
		needed := exponent
		for ; needed <= MaxExponent; needed++ {
			if _, exact := scale(keys[i], math.Pow10(needed)); exact {
				break
			}
		}
		if needed <= MaxExponent {
			exponent = needed
		} else if failed++; failed > samples/4 {
			return -1
		}
	}
	if failed == tried {
		return -1
	}
	return exponent
}

func scale(key int64, power float64) (scaled int64, exact bool) {
	product := math.RoundToEven(types.KeyFloat(key) * power)
	if math.Abs(product) < 1e15 {
		return int64(product), unscale(int64(product), power) == key
	}
	return 0, false
}

func unscale(scaled int64, power float64) int64 { return types.FloatKey(float64(scaled) / power) }

// Unscale turns scaled integers back into doubles' keys, in place.
func Unscale(values []int64, exponent int) {
	power := math.Pow10(exponent)
	for i, scaled := range values {
		values[i] = unscale(scaled, power)
	}
}
