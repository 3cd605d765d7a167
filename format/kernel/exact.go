package kernel

import (
	"bytes"
	"sync"
)

// placesOfExact are where printExactWide has the 24 digits of an integer, first digit first.
const placesOfExact = "\x10\x11\x12\x13\x14\x15\x16\x17\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0A\x0B\x0C\x0D\x0E\x0F"

// exactPatterns are those of one scale, by leading zeros and minus signs.
type exactPatterns [len(placesOfExact) + 1][2]pattern

var patternsByScale = func() (all [len(placesOfExact)]func() *exactPatterns) {
	for scale := range all {
		all[scale] = sync.OnceValue(func() *exactPatterns { return newExactPatterns(scale) })
	}
	return all
}()

func newExactPatterns(scale int) *exactPatterns {
	all, point := new(exactPatterns), len(placesOfExact)-scale
	for zeros := range all {
		for minus := range all[zeros] {
			text := append(bytes.Repeat([]byte("-"), minus), placesOfExact[min(zeros, point-1):point]...)
			if scale > 0 {
				text = append(append(text, '.'), placesOfExact[point:]...)
			}
			all[zeros][minus] = newPattern(append(text, ','))
		}
	}
	return all
}

// PrintExact is PrintDoubles for integers over 10^scale, any number of them. It returns how many it printed,
// which is none without AVX-512, and leaves the rest to the caller's plain code.
func PrintExact(lanes []byte, ends []int, values []int64, scale int) (done int) {
	for scale < len(patternsByScale) {
		n := wideDoubles(len(values) - done)
		if n == 0 {
			break
		}
		_ = lanes[ends[done+n-1]+len(pattern{})-1]
		printExactWide(lanes, ends[done:], values[done:done+n], patternsByScale[scale]())
		done += n
	}
	return done
}
