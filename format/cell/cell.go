// Package cell reads one cell of text as people write numbers, dates and nulls. Where a cell can
// be read in two ways, as 1.250 and 04/06/2021 can, it gives both and leaves the choice to its caller.
package cell

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"example.com/tablefs/format/timefmt"
	"example.com/tablefs/format/types"
)

// Look is what a cell appears to be when seen alone.
type Look uint8

// The looks of a cell.
const (
	Empty    Look = iota
	NullWord      // NA, NULL and the like
	Text
	Numeric
	Code // digits with a leading zero
	Boolean
	Date // or a timestamp
)

// Classify tells what one cell looks like, under any convention.
func Classify(text []byte) Look {
	var c Cell
	new(Syntax).Parse(&c, text)
	return c.Look
}

// Cell holds every meaning that a cell's text could have.
type Cell struct {
	Text     []byte // without padding
	Look     Look
	IsNumber bool // a cell is both only when date_format is all digits
	IsMoment bool
	Number   Number
	Moment   Moment
}

// Syntax is what a user or a format has said about cells. The zero value reads all the usual spellings.
type Syntax struct {
	NullValues   []string // if not nil, replaces the usual null words
	DateFormat   *timefmt.Format
	CenturyStart int // the first of the hundred years that two digits stand for; 0 for the usual
	// Literal is for a file that marks its nulls and strings and has one way to write a number,
	// as JSON does. No word is null unless NullValues says so, and empty text is a value.
	Literal bool
}

// Parse reads text into c, which borrows from it.
func (s *Syntax) Parse(c *Cell, text []byte) {
	text = bytes.TrimSpace(text)
	c.Text, c.IsNumber, c.IsMoment = text, false, false
	switch {
	case len(text) == 0:
		c.Look = Empty
	case s.IsNullWord(text):
		c.Look = NullWord
	case IsBoolean(text):
		c.Look = Boolean
	default:
		s.parseValue(c, text)
	}
}

// fullWidth starts the digits and punctuation that East Asian keyboards type.
var fullWidth = []byte("０")[:2]

func (s *Syntax) parseValue(c *Cell, text []byte) {
	if bytes.Contains(text[:min(len(text), len("￥０"))], fullWidth) && len(text) <= 3*longestMoment {
		text = width.Fold.Bytes(text)
	}
	dashed := len(text) > 7 && text[4] == '-' && text[7] == '-' // as no number is
	c.IsNumber = !dashed && c.Number.Parse(text) && (!s.Literal || bytes.IndexByte(text, Marks[1]) < 0)
	c.IsMoment = s.DateFormat != nil && c.Moment.Read(s.DateFormat, text, s.CenturyStart) || !c.IsNumber && c.Moment.parse(text, s.CenturyStart)
	switch {
	case c.IsMoment:
		c.Look = Date
	case !c.IsNumber:
		c.Look = Text
	case c.Number.Padded:
		c.Look = Code
	default:
		c.Look = Numeric
	}
}

// IsNullWord takes text that has no padding.
func (s *Syntax) IsNullWord(text []byte) bool {
	if s.NullValues != nil || s.Literal {
		return slices.ContainsFunc(s.NullValues, func(word string) bool { return word == string(text) })
	}
	switch string(text) {
	case "NA", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "<NA>", "NaT", "NULL", "Null", "null", "(null)", `\N`,
		"-", "--", "–", "—", "..", "0000-00-00", "0000-00-00 00:00:00":
		return true
	}
	return false
}

// IsBoolean accepts only the two words that can mean nothing else.
func IsBoolean(text []byte) bool { return isAnyOf(text, "true", "false") }

// Truth reads a cell of a column that is known to hold booleans.
func Truth(text []byte) (truth, ok bool) {
	truth = isAnyOf(text, "true", "t", "yes", "y", "1")
	return truth, truth || isAnyOf(text, "false", "f", "no", "n", "0")
}

// isAnyOf ignores letter case.
func isAnyOf(text []byte, words ...string) bool {
	for _, word := range words {
		if len(text) == len(word) && strings.EqualFold(string(text), word) {
			return true
		}
	}
	return false
}

func isDigit(b byte) bool  { return b-'0' <= 9 }
func isLetter(b byte) bool { return b|0x20-'a' < 26 }

// cutRun splits text after its leading bytes of one class.
func cutRun(text []byte, class func(byte) bool) (run, rest []byte) {
	i := 0
	for i < len(text) && class(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

// skip removes a prefix from *text, if it is there.
func skip(text *[]byte, prefix string) bool {
	found := len(*text) >= len(prefix) && string((*text)[:len(prefix)]) == prefix
	if found {
		*text = (*text)[len(prefix):]
	}
	return found
}

// atoi reads a short run of digits.
func atoi(digits []byte) (n int) {
	for _, digit := range digits {
		n = n*10 + int(digit-'0')
	}
	return n
}

// SideNames name the two ways to read 1.250 or 04/06/2021.
func SideNames(kind types.Kind) []string {
	if kind == types.Double {
		return []string{"point", "comma"}
	}
	return []string{"dmy", "mdy"}
}

// Readings is what one text means under each side, or null.
type Readings [2]types.Value

func (r Readings) Ambiguous() bool { return !r[0].Null && !r[1].Null && r[0] != r[1] }

// Either is the reading of a text that has only one.
func (r Readings) Either() types.Value {
	if r[0].Null {
		return r[1]
	}
	return r[0]
}

// Read gives a cell's readings as a DOUBLE or a kind of time. Instant places a TIMESTAMPTZ that has no offset.
func Read(c *Cell, kind types.Kind, instant func(wall int64) int64) Readings {
	r := Readings{types.NullValue, types.NullValue}
	for side := range r {
		switch n, m := &c.Number, &c.Moment; {
		case kind == types.Double && c.IsNumber && !n.IsFinite():
			r[side] = types.FloatValue(n.NonFinite)
		case kind == types.Double && c.IsNumber && n.Valid[side]:
			if f, inRange := n.Values[side].Float(n.Negative); inRange {
				r[side] = types.FloatValue(f)
			}
		case kind == types.Double || !c.IsMoment || !m.Valid[side]:
		case m.Kind == types.TimestampTZ && kind != types.TimestampTZ:
		case kind == types.Date && m.Micros[side]%types.MicrosPerDay != 0:
		case kind == types.Date:
			r[side] = types.Value{Int: m.Micros[side] / types.MicrosPerDay}
		case kind == types.TimestampTZ && m.Kind != kind:
			if at := (types.Value{Int: instant(m.Micros[side])}); types.Of(kind).Holds(at) {
				r[side] = at
			}
		default:
			r[side] = types.Value{Int: m.Micros[side]}
		}
	}
	return r
}
