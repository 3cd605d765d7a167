package infer

import (
	"encoding/binary"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
)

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
