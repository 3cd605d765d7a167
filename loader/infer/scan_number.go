package infer

import (
	"bytes"
	"encoding/binary"
	"math"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
)

const (
	int64Digits = 19 // the most that an int64 can have
	mostScale   = 31 // that seen has a bit for
)

// numberScanner reads digits with an optional minus, sign, thousands and fraction.
type numberScanner struct {
	mark      byte
	thousands byte
	scale     int
	double    bool
	sign      []byte // % or a currency sign
	greatest  uint64

	// seen has a bit for each scale, by variant and by digits before the mark.
	seen [grouped << 1][int64Digits + 1]uint32

	// floor is, by length, the least value that short may convert. That one
	// comparison turns away unseen shapes and leading zeros.
	floor    [9]uint64
	anyFloor bool
	anyMinus bool // and signed can convert such cells
	// Masks for a word whose last byte is the cell's last.
	markByte, wholeBytes, pattern uint64

	mixed mixedScanner
}

// The variants of a shape.
const (
	withMinus = 1 << iota
	belowOne  // 0.250 proves its mark, and 1.250 does not
	grouped
)

func pow10(n int) uint64 { return types.Pow10(n).Lo }

// init reports false if the reading has no kernel.
func (s *numberScanner) init(r *Reading, sizes *lazySizes) bool {
	s.mark, s.scale, s.double = cell.Marks[r.mark], int(r.typ.Scale), r.typ.Kind == types.Double
	s.thousands = cell.Marks[1-r.mark]
	s.greatest, s.pattern = math.MaxInt64, zeros
	s.mixed.init(r, sizes)
	if _, greatest := r.typ.Bounds(); greatest.High == 0 {
		s.greatest = uint64(greatest.Int)
	}
	for i := range s.floor {
		s.floor[i] = math.MaxUint64
	}
	if s.scale > 0 && s.scale < 8 {
		shift := 8 * (7 - s.scale)
		s.markByte, s.wholeBytes = 0xFF<<shift, 1<<shift-1
		s.pattern ^= uint64('0'^s.mark) << shift
	}
	if r.unit != "" {
		s.sign = []byte(r.unit)
	}
	return r.unit == "" || r.unit == "%" || cell.IsCurrencySign(s.sign)
}

// short converts unsigned cells of up to eight bytes that have the reading's
// own scale, and returns how many it did before meeting another.
func (s *numberScanner) short(out []int64, spans []vector.Span, data []byte) (done int) {
	if simd.AVX2 && len(spans) > 0 && spans[0].Len() <= 8 {
		done = shortByFours(s, out[:len(spans)], spans, data)
	}
	return done + s.shortPlain(out[done:], spans[done:], data)
}

func (s *numberScanner) shortPlain(out []int64, spans []vector.Span, data []byte) int {
	out = out[:len(spans)]
	markByte, wholeBytes, pattern := s.markByte, s.wholeBytes, s.pattern
	for i, span := range spans {
		end, length := int(span.End), span.End-span.Start
		if length > 8 || end < 8 || end > len(data) {
			return i
		}
		word := (binary.LittleEndian.Uint64(data[end-8:end]) ^ pattern) & lastBytes[length]
		whole := word & wholeBytes
		value := kernel.JoinDigits(word ^ whole | whole<<8)
		if !allDigits(word) || word&markByte != 0 || value < s.floor[length] {
			return i
		}
		out[i] = int64(value)
	}
	return len(spans)
}

var lastBytes = func() (masks [9]uint64) {
	for n := range masks {
		masks[n] = ^(math.MaxUint64 >> (8 * n))
	}
	return masks
}()

// one converts any plain number whose shape has been seen.
func (s *numberScanner) one(text []byte) (int64, bool) {
	variant := vector.Bit(text[0] == '-') * withMinus
	text = text[variant:]
	if s.sign != nil {
		var found bool
		if text, found = bytes.CutSuffix(text, s.sign); !found {
			if text, found = bytes.CutPrefix(text, s.sign); !found || s.sign[0] == '%' {
				return 0, false
			}
		}
	}
	value, whole := kernel.AppendDigits(0, text)
	if whole > int64Digits || whole > 0 && vector.Bit(whole > 1)&vector.Bit(text[0] == '0') != 0 {
		return 0, false
	}
	rest, scale := text[whole:], 0
	if len(rest) > 0 && rest[0] == s.thousands && whole <= 3 && value > 0 {
		value, whole, rest = s.appendGroups(value, whole, rest)
		variant |= grouped
	}
	if len(rest) > 0 {
		below := value == 0
		if value, scale = kernel.AppendDigits(value, rest[1:]); rest[0] != s.mark || scale == 0 || 1+scale < len(rest) {
			return 0, false
		}
		if scale == 3 && below {
			variant |= belowOne
		}
		if whole+scale > int64Digits && (!below || scale > mostScale || len(bytes.TrimLeft(rest[1:], "0")) > int64Digits) {
			return 0, false // the value has overflowed
		}
	}
	if len(text) == 0 || value > s.greatest {
		return 0, false
	}
	var nearest float64
	if s.double || whole+scale > cell.DoubleDigits && s.mixed.stops&doubts != 0 {
		var found kernel.Shape
		if nearest, found = nearestDouble(value, scale); found&s.mixed.stops != 0 {
			return 0, false
		}
	}
	if seen := &s.seen[variant][whole]; *seen&(1<<scale) == 0 {
		*seen |= 1 << scale
		s.admit(whole)
		s.anyMinus = s.anyMinus || variant&withMinus != 0 && !s.double && s.sign == nil && s.scale < 8
		return 0, false
	}
	minus := variant & withMinus
	if s.double {
		return types.FloatKey(nearest) ^ -minus, true
	}
	magnitude, ok := s.rescale(value, whole, scale)
	return magnitude ^ -minus + minus, ok
}

// nearestDouble drops a long number's trailing zeros, which would raise doubts.
func nearestDouble(digits uint64, scale int) (float64, kernel.Shape) {
	for digits%10 == 0 && digits >= 1e15 {
		digits, scale = digits/10, scale-1
	}
	return kernel.Nearest(digits, -scale)
}

// noteDetour turns to the mixed scanner once the faster ones have missed many of a page's cells.
func (s *numberScanner) noteDetour(row int) {
	const few, share = 12, 32
	if s.mixed.detours++; s.mixed.detours > few+row/share && s.sign == nil && s.seen[grouped] == [len(s.seen[0])]uint32{} {
		s.mixed.on = true
	}
}

// appendGroups reads up to two groups of thousands; with a third it could be a network address.
func (s *numberScanner) appendGroups(value uint64, whole int, text []byte) (_ uint64, _ int, rest []byte) {
	for whole <= 6 && len(text) > 0 && text[0] == s.thousands {
		longer, count := kernel.AppendDigits(value, text[1:])
		if count != 3 {
			break
		}
		value, whole, text = longer, whole+3, text[4:]
	}
	return value, whole, text
}

func (s *numberScanner) rescale(value uint64, whole, scale int) (int64, bool) {
	if scale != s.scale {
		if scale > s.scale || whole+s.scale > narrowDigits {
			return 0, false
		}
		value *= pow10(s.scale - scale)
	}
	return int64(value), value <= s.greatest
}

// admit lets short convert the cells with this many digits before the mark, if
// their shape has been seen and the type holds them all.
func (s *numberScanner) admit(whole int) {
	digits := whole + s.scale
	length := digits + min(s.scale, 1)
	if s.double || s.sign != nil || length > 8 || s.seen[0][whole]&(1<<s.scale) == 0 || pow10(digits)-1 > s.greatest {
		return
	}
	s.anyFloor = true
	if whole > 1 || s.scale == 3 && s.seen[belowOne][whole]&(1<<s.scale) == 0 {
		s.floor[length] = pow10(digits - 1)
	} else {
		s.floor[length] = 0
	}
}

// signed converts cells that have the reading's own scale, an optional minus, and up to
// eight digits on each side of the mark. It returns how many it did before meeting another.
func (s *numberScanner) signed(out []int64, spans []vector.Span, data []byte) int {
	scale, tail, unit := s.scale, s.scale+min(s.scale, 1), pow10(s.scale)
	fractionBytes, ambiguous := lastBytes[scale], vector.Bit(scale == 3)
	for i, span := range spans {
		start, end := int(span.Start), int(span.End)
		mark := end - tail
		if mark <= start || mark < 8 || scale > 0 && data[mark] != s.mark {
			return i
		}
		minus := vector.Bit(data[start] == '-')
		digits := mark - start - int(minus)
		if uint(digits-1) >= 8 {
			return i
		}
		before := (binary.LittleEndian.Uint64(data[mark-8:mark]) ^ zeros) & lastBytes[digits]
		after := (binary.LittleEndian.Uint64(data[end-8:end]) ^ zeros) & fractionBytes
		whole := kernel.JoinDigits(before)
		value := whole*unit + kernel.JoinDigits(after)
		variant := minus*withMinus | ambiguous&vector.Bit(whole == 0)*belowOne
		if kernel.NonDigits(before)|kernel.NonDigits(after) != 0 || whole < leastOfLength[digits] || value > s.greatest || s.seen[variant][digits]>>scale&1 == 0 {
			return i
		}
		out[i] = int64(value) ^ -minus + minus
	}
	return len(spans)
}

// leastOfLength turns away leading zeros.
var leastOfLength = [9]uint64{0, 0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}
