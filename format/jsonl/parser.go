package jsonl

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
)

// member is one key of a line's object, and its value.
type member struct {
	key, value vector.Span // unescaped; the value of null is the zero span
	written    vector.Span // the value as the line has it
	isString   bool
	column     int
}

// parser checks one line against the JSON grammar. No rule passes over a line
// end, and the text has one after it, so no rule checks for the end of the text.
type parser struct {
	data    []byte // unescaped strings are appended
	at      int
	stopped int // where the last line's problem is
	members []member
}

// object parses a line into members.
func (p *parser) object() (blank bool, found problem) {
	p.members = p.members[:0]
	switch p.peek() {
	case '\n':
		return true, none
	case '[':
		return false, isArray
	case '{':
		if found = p.container('}', 0); found == none && p.peek() != '\n' {
			found = afterObject
		}
	default:
		found = notObject
	}
	p.stopped = p.at
	return false, found
}

// peek skips white space and returns the next byte.
func (p *parser) peek() byte {
	for ; ; p.at++ {
		if c := p.data[p.at]; c > ' ' || c != ' ' && c != '\t' && c != '\r' {
			return c
		}
	}
}

// container parses an object or an array, and keeps the members of the outermost.
func (p *parser) container(closer byte, depth int) (found problem) {
	if depth > limits.JSONDepth {
		return tooDeep
	}
	p.at++
	for more := p.peek() != closer; more; {
		var m member
		if closer == '}' {
			if m.key, found = p.key(); found != none {
				return found
			}
		}
		if found = p.value(&m, depth); found != none {
			return found
		}
		if depth == 0 {
			p.members = append(p.members, m)
		}
		c := p.peek()
		if more = c == ','; more {
			p.at++
		} else if c != closer {
			return wantComma
		}
	}
	p.at++
	return none
}

func (p *parser) key() (key vector.Span, found problem) {
	if p.peek() != '"' {
		return key, wantKey
	}
	if key, found = p.string(); found != none {
		return key, found
	}
	if p.peek() != ':' {
		return key, wantColon
	}
	p.at++
	return key, none
}

func (p *parser) value(m *member, depth int) (found problem) {
	first := p.peek()
	start := p.at
	switch first {
	case '"':
		m.value, found = p.string()
		m.isString = true
	case '{':
		found = p.container('}', depth+1)
	case '[':
		found = p.container(']', depth+1)
	default:
		found = p.scalar()
	}
	if m.written = span(start, p.at); first != '"' && first != 'n' {
		m.value = m.written
	}
	return found
}

func span(start, end int) vector.Span { return vector.Span{Start: uint32(start), End: uint32(end)} }

func (p *parser) scalar() problem {
	end := wordEnd(p.data, p.at)
	if end == p.at {
		if end = decimalEnd(p.data, p.at); end == p.at {
			return wantValue
		}
		if end = exponentEnd(p.data, end); isDigit(p.data[end]) || p.data[end] == '.' {
			return wantValue
		}
	}
	p.at = end
	return none
}

// wordEnd, decimalEnd and exponentEnd return at itself if the text there is not of their kind.
func wordEnd(data []byte, at int) int {
	switch word := data[at : at+5]; {
	case string(word[:4]) == "null", string(word[:4]) == "true":
		return at + 4
	case string(word) == "false":
		return at + 5
	}
	return at
}

func decimalEnd(data []byte, at int) int {
	first := at
	if data[at] == '-' {
		first++
	}
	end := digitsEnd(data, first)
	if end == first || data[first] == '0' && end > first+1 {
		return at
	}
	if data[end] != '.' {
		return end
	}
	if !isDigit(data[end+1]) {
		return at
	}
	return digitsEnd(data, end+1)
}

func exponentEnd(data []byte, at int) int {
	first := at + 1
	if data[first] == '-' || data[first] == '+' {
		first++
	}
	if data[at]|0x20 != 'e' || !isDigit(data[first]) {
		return at
	}
	return digitsEnd(data, first)
}

func digitsEnd(data []byte, at int) int {
	for isDigit(data[at]) {
		at++
	}
	return at
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// plainEnd finds the next quote, backslash or control character, eight bytes at a time.
func plainEnd(data []byte, at int) int {
	const each = 0x0101010101010101
	for ; ; at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		below := (word - ' '*each) | (word ^ '"'*each - each) | (word ^ '\\'*each - each)
		if marks := below &^ word & (0x80 * each); marks != 0 {
			return at + bits.TrailingZeros64(marks)/8
		}
	}
}

// string returns the content of a string: in place, unless it holds escapes.
func (p *parser) string() (vector.Span, problem) {
	from, copied := p.at+1, len(p.data)
	for p.at = plainEnd(p.data, from); p.data[p.at] == '\\'; p.at = plainEnd(p.data, from) {
		r, size, found := unescape(p.data[p.at:])
		if found != none {
			return vector.Span{}, found
		}
		p.data = utf8.AppendRune(append(p.data, p.data[from:p.at]...), r)
		from = p.at + size
	}
	if p.data[p.at] != '"' {
		return vector.Span{}, control
	}
	p.at++
	if len(p.data) == copied {
		return span(from, p.at-1), none
	}
	p.data = append(p.data, p.data[from:p.at-1]...)
	return span(copied, len(p.data)), none
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func unescape(text []byte) (r rune, size int, found problem) {
	const unitBytes = len(`\u0000`)
	if c := escapes[text[1]]; c != 0 {
		return rune(c), 2, none
	}
	r, ok := codeUnit(text)
	if !ok {
		return 0, 0, badEscape
	}
	if !utf16.IsSurrogate(r) {
		return r, unitBytes, none
	}
	second, _ := codeUnit(text[unitBytes:])
	if r = utf16.DecodeRune(r, second); r == utf8.RuneError {
		return 0, 0, halfPair
	}
	return r, 2 * unitBytes, none
}

func codeUnit(text []byte) (rune, bool) {
	if string(text[:2]) != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(unit), err == nil
}
