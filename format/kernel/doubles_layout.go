package kernel

import (
	"strings"
	"sync"
)

const (
	doubleDigits = 17
	// A double's form is its power of ten less leastPlain, if it is printed without an exponent.
	leastPlain    = -4
	shortExponent = 20
	longExponent  = 21
)

// spelling is the characters of a double that vary.
type spelling struct {
	digits   [32]byte
	exponent [4]byte // a sign and three digits
}

// layOut writes the first count digits in a form, after minus signs (0 or 1) and
// before a comma, and returns the length.
func (s *spelling) layOut(out *[DoubleRoom]byte, minus, form, count int) int {
	out[0] = '-'
	var n int
	text := out[minus&1:]
	switch whole := form + leastPlain + 1; {
	case form >= shortExponent:
		text[0], text[1] = s.digits[0], '.'
		*(*[16]byte)(text[2:]) = [16]byte(s.digits[1:])
		n = count + min(count-1, 1)
		text[n], text[n+1], text[n+2] = 'e', s.exponent[0], s.exponent[1]
		n += len("e+00") + form - shortExponent
		text[n-2], text[n-1] = s.exponent[2], s.exponent[3]
	case whole <= 0:
		copy(text, "0.000000")
		*(*[16]byte)(text[2-whole:]), text[18-whole] = [16]byte(s.digits[:]), s.digits[16]
		n = 2 - whole + count
	default:
		*(*[16]byte)(text) = [16]byte(s.digits[:])
		*(*[16]byte)(text[whole+1:]), text[whole] = [16]byte(s.digits[whole:]), '.'
		n = max(count, whole+1) + 1
	}
	text[n] = ','
	return minus + n + 1
}

// pattern is a layout as a shuffle of bytes. Its last byte is the length.
type pattern [32]byte

// newPattern takes the places of the characters that vary, which are below firstFixed, and the others as themselves.
func newPattern(text []byte) (p pattern) {
	const fixed, firstFixed = "-.0,e", 24
	for i, b := range text {
		if p[i] = b; b >= firstFixed {
			p[i] = byte(firstFixed + strings.IndexByte(fixed, b))
		}
	}
	p[len(p)-1] = byte(len(text))
	return p
}

// patterns are by form, count of digits less one, and minus signs.
type patterns [longExponent + 1][doubleDigits][2]pattern

// doublePatterns lays out the places at which printDoublesWide has each character: 16 digits, the
// first digit, the exponent's sign, three unused, the exponent's digits, and the characters that never vary.
var doublePatterns = sync.OnceValue(func() *patterns {
	places := spelling{digits: [32]byte{16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, exponent: [4]byte{17, 21, 22, 23}}
	all := new(patterns)
	var text [DoubleRoom]byte
	for form := range all {
		for more := range all[form] {
			for minus := range all[form][more] {
				all[form][more][minus] = newPattern(text[:places.layOut(&text, minus, form, 1+more)])
			}
		}
	}
	return all
})
