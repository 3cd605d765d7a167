package types

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"iter"
	"math/bits"
)

// Members walks valid JSON, such as a nested value. For an object it yields each
// key, without its quotes and escapes, and the JSON of its value; for an array the
// keys are nil. In a nested value a STRUCT has all its fields, in the type's order.
func Members(text []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for at := skipFiller(text, 1); at < len(text)-1; {
			var key []byte
			end := JSONValueEnd(text, at)
			if text[0] == '{' {
				key, at = UnquoteJSON(text[at:end]), skipFiller(text, end)
				end = JSONValueEnd(text, at)
			}
			if end == at || !yield(key, text[at:end]) {
				return
			}
			at = skipFiller(text, end)
		}
	}
}

// IsJSONNull reports whether a member is null.
func IsJSONNull(member []byte) bool { return string(member) == "null" }

func isFiller(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

// skipWithin skips, eight at a time, the bytes from least to greatest. It may stop early near the end.
func skipWithin(text []byte, at int, least, greatest uint64) int {
	const ones = 0x0101010101010101
	for ; at+8 < len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		if others := ((word - least*ones) | (word + (127-greatest)*ones) | word) & (128 * ones); others != 0 {
			return at + bits.TrailingZeros64(others)/8
		}
	}
	return at
}

func skipFiller(text []byte, at int) int {
	for at < len(text) && isFiller(text[at]) {
		at++
	}
	return at
}

// JSONValueEnd finds the end of the value that starts at a position. It checks nothing.
func JSONValueEnd(text []byte, at int) int {
	for depth := 0; at < len(text); at++ {
		if depth == 0 {
			at = skipWithin(text, at, '-', '9')
		} else {
			at = skipWithin(text, at, '#', 'Z')
		}
		switch c := text[at]; {
		case c == '"':
			for at++; at < len(text) && text[at] != '"'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
		case c == '[' || c == '{':
			depth++
		case depth == 0 && (c == ']' || c == '}' || isFiller(c)):
			return at
		case c == ']' || c == '}':
			depth--
		}
	}
	return len(text)
}

// UnquoteJSON returns the text of a JSON string, and any other JSON as it is.
func UnquoteJSON(member []byte) []byte {
	if len(member) < 2 || member[0] != '"' {
		return member
	}
	if bytes.IndexByte(member, '\\') < 0 {
		return member[1 : len(member)-1]
	}
	var text string
	if json.Unmarshal(member, &text) != nil {
		return member
	}
	return []byte(text)
}

// AppendJSON appends a value as canonical JSON. Whatever JSON has no spelling
// for (a time, BINARY, NaN, an infinity) is a string of its canonical text.
func AppendJSON(dst []byte, t Type, v Value) []byte {
	switch {
	case v.Null:
		return append(dst, "null"...)
	case t.IsString():
		return AppendJSONString(dst, v.Text)
	case t.Kind == Binary:
		return AppendJSONString(dst, AppendBinary(nil, v.Text))
	case t.IsTime(), t.Kind == Double && v.Float()-v.Float() != 0:
		return append(AppendText(append(dst, '"'), t, v), '"')
	}
	return AppendText(dst, t, v)
}

// AppendJSONKey appends the key of a MAP's entry, always a string, and its colon.
func AppendJSONKey(dst []byte, t Type, key Value) []byte {
	return append(AppendJSONString(dst, Text(t, key)), ':')
}

// AppendJSONString appends text in quotes, escaping only what JSON must.
func AppendJSONString[S string | []byte](dst []byte, text S) []byte {
	const digits, short = "0123456789abcdef", "btn\x00fr"
	dst = append(dst, '"')
	start := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst, start = append(append(dst, text[start:i]...), '\\'), i+1
		switch {
		case c >= ' ':
			dst = append(dst, c)
		case c >= '\b' && c <= '\r' && c != '\v':
			dst = append(dst, short[c-'\b'])
		default:
			dst = append(dst, 'u', '0', '0', digits[c>>4], digits[c&15])
		}
	}
	return append(append(dst, text[start:]...), '"')
}
