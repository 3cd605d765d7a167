package infer

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// Look is what a cell appears to be when seen alone.
type Look uint8

// The looks of a cell.
const (
	Empty    Look = iota
	NullWord      // NA, NULL and the like
	Text
	Number
	Code // digits with a leading zero
	Boolean
	Date // or a timestamp
)

// Classify tells what one cell looks like, under any convention.
func Classify(text []byte) Look {
	var c cell
	new(rules).parse(&c, text)
	return c.look
}

// Amount returns the approximate value of a number, ignoring its unit. A cell
// that can be read in two ways is read with the given decimal mark.
func Amount(text []byte, decimalMark byte) (float64, bool) {
	var n number
	if !n.parse(bytes.TrimSpace(text)) || !n.isFinite() {
		return 0, false
	}
	if decimalMark == marks[1] && n.valid[1] {
		return n.values[1].float(n.negative)
	}
	return n.value().float(n.negative)
}

// cell holds every meaning that a cell's text could have.
type cell struct {
	text     []byte // without padding
	look     Look
	isNumber bool // a cell is both only when date_format is all digits
	isMoment bool
	number   number
	moment   moment
}

// rules are the options, prepared for reading cells.
type rules struct {
	Options
	layout layout

	// The kernels know nothing of options, so they must stand aside when an
	// option gives a plain number, date or boolean another meaning.
	specialNumbers, specialDates, specialBooleans bool
}

func newRules(options Options) (*rules, error) {
	r := &rules{Options: options}
	if r.Literal {
		r.DecimalMark = marks[0]
	}
	if options.DateFormat != "" {
		var err error
		if r.layout, err = newLayout(options.DateFormat); err != nil {
			return nil, err
		}
		r.DateOrder = cmp.Or(r.DateOrder, r.layout.order())
		r.specialNumbers, r.specialDates = strings.Trim(r.layout.text, "0123456789.,") == "", true
	}
	for _, word := range options.NullValues {
		look := Classify([]byte(word))
		r.specialNumbers = r.specialNumbers || look == Number
		r.specialDates = r.specialDates || look == Date
		r.specialBooleans = r.specialBooleans || look == Boolean
	}
	return r, nil
}

func (r *rules) parse(c *cell, text []byte) {
	text = bytes.TrimSpace(text)
	c.text, c.isNumber, c.isMoment = text, false, false
	switch {
	case len(text) == 0:
		c.look = Empty
	case r.isNullWord(text):
		c.look = NullWord
	case isAnyOf(text, "true", "false"):
		c.look = Boolean
	default:
		r.parseValue(c)
	}
}

func (r *rules) parseValue(c *cell) {
	c.isNumber = c.number.parse(c.text) && (!r.Literal || bytes.IndexByte(c.text, marks[1]) < 0)
	if r.layout.text != "" {
		c.moment, c.isMoment = r.layout.parse(c.text)
	}
	if !c.isNumber && !c.isMoment {
		c.moment, c.isMoment = parseMoment(c.text)
	}
	switch {
	case c.isMoment:
		c.look = Date
	case !c.isNumber:
		c.look = Text
	case c.number.padded:
		c.look = Code
	default:
		c.look = Number
	}
}

func (r *rules) isNullWord(text []byte) bool {
	if r.NullValues != nil || r.Literal {
		return slices.ContainsFunc(r.NullValues, func(word string) bool { return word == string(text) })
	}
	switch string(text) {
	case "NA", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "<NA>", "NaT", "NULL", "Null", "null", "(null)", `\N`, "-", "–", "—", "..":
		return true
	}
	return false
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
