package csv

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"unicode/utf8"

	"example.com/tablefs/internal/limits"
)

// checker finds the faults that no layout excuses: invalid text, misplaced quotes and passed limits.
type checker struct {
	records
	invalidAt   int // the first byte that is not valid text
	afterQuotes []uint32
	nextSuspect int // no record that ends before this needs a closer look
}

func (c *checker) reset(b *Block, dialect Dialect) {
	c.records.reset(b, dialect)
	c.invalidAt, c.afterQuotes, c.nextSuspect = math.MaxInt, b.afterQuotes, 0
	if !b.ascii {
		c.invalidAt = FirstInvalid(b.text)
	}
}

// FirstInvalid returns the position of the first invalid character, or MaxInt.
func FirstInvalid(text []byte) int {
	if utf8.Valid(text) {
		return math.MaxInt
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size <= 1 {
			return at
		}
		at += size
	}
}

// isSuspect reports whether check has anything to look at.
func (c *checker) isSuspect(rec *record) bool {
	return rec.end > c.nextSuspect || rec.fields > maxFields
}

// check returns the first fault of a record. Records must come in order.
func (c *checker) check(rec *record) *Error {
	if rec.fields > maxFields {
		return tooManyColumns(c.block.lineAt(rec.start))
	}
	var first *Error
	confined := true
	for ; len(c.afterQuotes) > 0 && int(c.afterQuotes[0]) < rec.end; c.afterQuotes = c.afterQuotes[1:] {
		at := int(c.afterQuotes[0])
		if err, spansLines := c.checkAfterQuote(rec, at); spansLines && confined {
			first, confined = err, false
		} else if first == nil && at <= c.invalidAt {
			first = err
		}
	}
	if first == nil && c.invalidAt < rec.end {
		first = invalidText(c.block.lineAt(c.invalidAt))
		first.Column = c.fieldAt(rec, c.invalidAt) + 1
	}
	if first != nil && confined {
		first = c.confine(first, rec)
	}
	if c.invalidAt < rec.end {
		c.invalidAt = FirstInvalid(c.block.text[rec.end:])
		c.invalidAt += min(rec.end, math.MaxInt-c.invalidAt)
	}
	c.nextSuspect = c.invalidAt
	if len(c.afterQuotes) > 0 {
		c.nextSuspect = min(c.invalidAt, int(c.afterQuotes[0]))
	}
	return first
}

// confine marks a fault as one that leaves the other records as they are.
func (c *checker) confine(err *Error, rec *record) *Error {
	err.Record = Span{c.block.Offset + int64(rec.start), c.block.Offset + int64(c.block.after(rec.end))}
	return err
}

// checkAfterQuote allows only spaces between a closing quote and the end of its
// field. It blames the line of the opening quote, which was most likely left
// open until another field's quote came along.
func (c *checker) checkAfterQuote(rec *record, at int) (err *Error, spansLines bool) {
	field := c.fieldAt(rec, at)
	start, end := c.bounds(rec, field)
	if len(bytes.TrimLeft(c.block.text[at:end], " ")) == 0 {
		return nil, false
	}
	opened, closed := c.block.lineAt(start), c.block.lineAt(at)
	err = badLine(opened, "text follows the closing quote; double each quote inside a quoted field, or set quote or escape")
	if closed != opened {
		err.Cause = fmt.Sprintf("the quote that opens here is not closed, or is followed by text where it closes on line %d; "+
			"close it, or set quote or escape", closed)
	}
	err.Column = field + 1
	return err, closed != opened
}

// checkRest explains any text that is left after the last whole record.
func (c *checker) checkRest() *Error {
	b := c.block
	if c.start >= len(b.text) {
		return nil
	}
	field, start := 0, max(c.start, lastEndBefore(b.fieldEnds, len(b.text))+1)
	for word := c.start / wordBytes; word < len(b.fieldEnds); word++ {
		field += bits.OnesCount64(b.fieldEnds[word] >> max(0, c.start-word*wordBytes))
	}
	var err *Error
	switch content := bytes.TrimLeft(b.text[start:], " "); {
	case field > maxFields:
		return tooManyColumns(b.lineAt(c.start))
	case c.invalidAt < start:
		return invalidText(b.lineAt(c.invalidAt))
	case !b.overlong:
		err = badLine(b.lineAt(start), "the quote that opens here is never closed; close it, or set quote or escape")
	case len(content) > 0 && content[0] == c.Quote && c.Quote != 0:
		err = badLine(b.lineAt(start), "the quote that opens here is not closed within %v for a row; "+
			"close it, or set quote or escape", limits.Row).tooLarge()
	default:
		err = badLine(b.lineAt(c.start), "the row is longer than %v; check that this is a text file", limits.Row).tooLarge()
	}
	err.Column = field + 1
	return err
}

func invalidText(line int64) *Error {
	return badLine(line, "the text is not valid in its encoding; save the file as UTF-8, or set encoding (such as windows-1252)")
}

func tooManyColumns(line int64) *Error {
	return badLine(line, "the row has more than the limit of %d columns; split the file, or set delimiter", limits.Columns).tooLarge()
}
