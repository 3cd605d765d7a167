package xlsx

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
)

const (
	// shownDigits is how many digits of a number a spreadsheet keeps.
	shownDigits = 15
	// Days count from 1899-12-30. Spreadsheets disagree about those before 1900-03-01.
	unixSerial, firstSerial = 25569, 61
)

// appendCell writes a value as a number where a spreadsheet holds it unchanged, and otherwise as its text.
func appendCell(dst []byte, v *vector.Vector, row int, text []byte) ([]byte, error) {
	switch t := v.Type; {
	case t.Kind == types.Boolean:
		return append(append(append(dst, `<c t="b"><v>`...), '0'+byte(v.Ints[row])), endOfNumber...), nil
	case t.IsExact() && t.Scale <= mostDecimals && keepsDigits(text):
		return append(append(startNumber(dst, firstExactStyle+int(t.Scale)), text...), endOfNumber...), nil
	case t.Kind == types.Double && isOrdinary(types.KeyFloat(v.Ints[row])):
		return append(append(append(dst, "<c><v>"...), text...), endOfNumber...), nil
	case t.Kind == types.Date && v.Ints[row]+unixSerial >= firstSerial:
		return append(strconv.AppendInt(startNumber(dst, dateStyle), v.Ints[row]+unixSerial, 10), endOfNumber...), nil
	case t.Kind == types.Timestamp:
		if day, clock := types.SplitTimestamp(v.Ints[row]); day+unixSerial >= firstSerial && clock%1000 == 0 {
			return appendTimestampCell(dst, day, clock), nil
		}
	case len(text) > cellCharacters:
		if length := len(utf16.Encode(bytes.Runes(text))); length > cellCharacters {
			return dst, fault.TooLarge.Errorf("a cell holds %d characters, and %.30q… has %d; shorten it, or use out.csv", cellCharacters, text, length)
		}
	}
	return appendTextCell(dst, text), nil
}

const endOfNumber = "</v></c>"

func startNumber(dst []byte, style int) []byte {
	return append(strconv.AppendInt(append(dst, `<c s="`...), int64(style), 10), `"><v>`...)
}

func appendTimestampCell(dst []byte, day, clock int64) []byte {
	style := secondStyle
	if clock%types.MicrosPerSecond != 0 {
		style = millisecondStyle
	}
	serial := float64(day+unixSerial) + float64(clock)/(24*60*60*types.MicrosPerSecond)
	return append(strconv.AppendFloat(startNumber(dst, style), serial, 'f', -1, 64), endOfNumber...)
}

func keepsDigits(number []byte) bool {
	if len(number) <= shownDigits {
		return true
	}
	whole, fraction, _ := bytes.Cut(bytes.TrimLeft(number, "-0"), []byte("."))
	if fraction = bytes.TrimRight(fraction, "0"); len(whole) == 0 {
		fraction = bytes.TrimLeft(fraction, "0")
	}
	return len(whole)+len(fraction) <= shownDigits
}

func isOrdinary(x float64) bool { return x == 0 || math.Abs(x) >= 1e-307 && math.Abs(x) < 1e308 }

// appendTextCell writes a cell that is never a formula or a number, even once it is edited.
func appendTextCell(dst, text []byte) []byte {
	dst = append(dst, `<c s="1" t="inlineStr"><is><t`...)
	if len(text) > 0 && (text[0] <= ' ' || text[len(text)-1] <= ' ') {
		dst = append(dst, ` xml:space="preserve"`...)
	}
	dst = append(dst, '>')
	start := 0
	for i := 0; i < len(text); i++ {
		if !mayNeedEscape[text[i]] {
			continue
		}
		dst = append(dst, text[start:i]...)
		r, size := utf8.DecodeRune(text[i:])
		switch {
		case r == '<' || r == '>' || r == '&' || r == '\r' || r == '\n' || r == '\t':
			dst = append(strconv.AppendInt(append(dst, "&#"...), int64(r), 10), ';')
		case r < ' ' || r == 0xFFFE || r == 0xFFFF || r == '_' && startsEscape(text[i:]):
			dst = fmt.Appendf(dst, "_x%04X_", r)
		default:
			dst = append(dst, text[i:i+size]...)
		}
		start, i = i+size, i+size-1
	}
	return append(append(dst, text[start:]...), "</t></is></c>"...)
}

// firstOfNoncharacter is the first byte of U+FFFE and U+FFFF, which XML cannot hold.
const firstOfNoncharacter = 0xEF

var mayNeedEscape = func() (table [256]bool) {
	for b := range table {
		table[b] = b < ' ' || b == '<' || b == '>' || b == '&' || b == '_' || b == firstOfNoncharacter
	}
	return table
}()

// startsEscape reports whether a reader might take text for _xHHHH_, whose last
// underscore could also come from the escape of the next character.
func startsEscape(text []byte) bool {
	digits, found := bytes.CutPrefix(text, []byte("_x"))
	rest := bytes.TrimLeft(digits[:min(len(digits), 5)], "0123456789abcdefABCDEF")
	return found && len(rest) > 0 && len(rest) < min(len(digits), 5) && mayNeedEscape[rest[0]]
}
