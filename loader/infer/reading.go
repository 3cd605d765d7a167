package infer

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Reading is one way to turn a column's cells into values.
type Reading struct {
	typ         types.Type
	mark, order int // sides
	unit        string
	rules       *rules

	declared bool // the user vouches for the type, so 007 is 7 and a DOUBLE may round
	notNull  bool
	codes    bool // text that was an integer until this file, so words are still bad
	capped   bool // a DECIMAL that could not widen enough
}

// Type is the type of the values.
func (r Reading) Type() types.Type { return r.typ }

// roomy lifts an inferred DECIMAL's precision, which the evidence will cover anyway.
func (r Reading) roomy() Reading {
	if r.typ.Kind == types.Decimal && !r.declared && !r.capped {
		r.typ.Precision = types.MaxPrecision
	}
	return r
}

// Convert fills dst from a page of cells. It appends to bad the index of each
// cell that does not fit, and makes that row null. Text borrows from cells.
func (r Reading) Convert(dst, cells *vector.Vector, bad []int) []int {
	var c cell
	start := len(bad)
	if r.typ.IsText() {
		bad = r.convertText(dst, cells, bad)
	} else {
		var s scanner
		s.start(&r, dst, cells, nil)
		for i := s.run(0); i < cells.Len(); i = s.run(i + 1) {
			if r.rules.parse(&c, cells.Bytes(i)); !r.store(dst, i, &c) {
				bad = append(bad, i)
			}
		}
	}
	if r.notNull {
		bad = bad[:start] // they are among the nulls
		for i, null := range dst.Nulls {
			if null {
				bad = append(bad, i)
			}
		}
	}
	return bad
}

func isCode(c *cell) bool {
	return c.look <= NullWord || c.isNumber && c.number.isFinite() && len(c.number.unit) == 0
}

// borrow makes dst the cells themselves.
func (r *Reading) borrow(dst, cells *vector.Vector) {
	dst.Reset(r.typ, 0)
	dst.Data, dst.Spans = cells.Data, append(dst.Spans, cells.Spans...)
	if slices.ContainsFunc(dst.Spans, func(span vector.Span) bool { return span.Start == span.End }) {
		kernel.NullEmpties(dst)
		for i := 0; r.rules.Literal && i < len(dst.Nulls); i++ {
			dst.Nulls[i] = dst.Nulls[i] && cells.IsNull(i)
		}
		if dst.CountNulls() == 0 {
			dst.Nulls = dst.Nulls[:0]
		}
	}
	for i := 0; len(r.rules.NullValues) > 0 && i < len(dst.Spans); i++ {
		if r.rules.isNullWord(bytes.TrimSpace(dst.Bytes(i))) {
			dst.Spans[i].End = dst.Spans[i].Start
			dst.SetNull(i)
		}
	}
}

// store sets row i of a vector that is not text, to null if the cell does not fit.
func (r *Reading) store(dst *vector.Vector, i int, c *cell) bool {
	value, ok := r.value(c)
	if !ok {
		value = types.NullValue
	}
	dst.Set(i, value)
	return ok
}

func (r *Reading) value(c *cell) (types.Value, bool) {
	switch {
	case c.look <= NullWord:
		return types.NullValue, true
	case r.typ.IsNumber() && c.isNumber:
		return r.number(&c.number)
	case r.typ.IsTime() && c.isMoment:
		return r.time(&c.moment)
	case r.typ.IsTime() && r.declared:
		if m, ok := compactDate.parse(c.text); ok {
			return r.time(&m)
		}
	case r.typ.Kind == types.Boolean:
		isTrue := isAnyOf(c.text, "true", "t", "yes", "y", "1")
		return types.BoolValue(isTrue), isTrue || isAnyOf(c.text, "false", "f", "no", "n", "0")
	}
	return types.Value{}, false
}

var compactDate = layout{"20060102", types.Date}

func (r *Reading) number(n *number) (types.Value, bool) {
	if !n.isFinite() {
		return types.FloatValue(n.nonFinite), r.typ.Kind == types.Double
	}
	if !n.valid[r.mark] || string(n.unit) != r.unit || n.padded && !r.declared {
		return types.Value{}, false
	}
	digits := &n.values[r.mark]
	if r.typ.Kind != types.Double {
		value, ok := digits.scaled(int(r.typ.Scale), n.negative)
		return value, ok && r.typ.Holds(value)
	}
	f, ok := digits.float(n.negative)
	return types.FloatValue(f), ok && (r.declared || digits.fidelity() != lossy)
}

func (r *Reading) time(m *moment) (types.Value, bool) {
	micros, ok := m.micros[r.order], m.valid[r.order]
	zoned := m.kind == types.TimestampTZ
	switch r.typ.Kind {
	case types.Date:
		return types.Value{Int: micros / types.MicrosPerDay}, ok && !zoned && micros%types.MicrosPerDay == 0
	case types.Timestamp:
		return types.Value{Int: micros}, ok && !zoned
	}
	if zone := r.rules.TimeZone; ok && !zoned && zone != nil {
		micros, ok = instantIn(zone, micros)
		return types.Value{Int: micros}, ok
	}
	return types.Value{Int: micros}, ok && (zoned || r.declared)
}

var pastMicroseconds = regexp.MustCompile(`:\d\d[.,]\d{6}0*[1-9]`)

// Explain says why Convert found a cell bad.
func (r Reading) Explain(text []byte) string {
	var c cell
	r.rules.parse(&c, text)
	if r.notNull && r.isNull(text, &c) {
		return fmt.Sprintf("%.80q is null, but the column is NOT NULL", text)
	}
	if message := r.explainText(text); message != "" {
		return message
	}
	typ := r.typ
	if r.codes {
		typ = types.Of(types.BigInt)
	}
	article := "a"
	if typ.Kind == types.Int {
		article = "an"
	}
	message := fmt.Sprintf("%.80q is not %s %s", text, article, typ)
	if cause := r.cause(&c); cause != "" {
		message += ": it " + cause
	}
	return message
}

// isNull knows that in text a null word is a word, unless null_values names it.
func (r *Reading) isNull(text []byte, c *cell) bool {
	if r.typ.IsText() && !r.typ.IsNested() && !r.codes {
		return len(text) == 0 || slices.Contains(r.rules.NullValues, string(c.text))
	}
	return c.look <= NullWord || r.typ.IsNested() && types.IsJSONNull(c.text)
}

func (r *Reading) cause(c *cell) string {
	switch n := &c.number; {
	case r.typ.IsTime() && pastMicroseconds.Match(c.text):
		return "is finer than a microsecond"
	case r.typ.IsTime() && c.isMoment:
		return r.timeCause(&c.moment)
	case !r.typ.IsNumber() || !c.isNumber || !n.isFinite():
		return ""
	case string(n.unit) != r.unit:
		return unitChange(string(n.unit), r.unit)
	case !n.valid[r.mark]:
		return fmt.Sprintf("does not fit the decimal_mark %q", marks[r.mark])
	case n.padded && !r.declared:
		return "would lose its leading zeros"
	}
	return "has more digits than the type keeps"
}

func (r *Reading) timeCause(m *moment) string {
	switch {
	case !m.valid[r.order]:
		return "does not fit the date_order " + string(orders[r.order])
	case m.kind == types.TimestampTZ:
		return "has an offset from UTC"
	case r.typ.Kind == types.TimestampTZ && r.rules.TimeZone != nil:
		return fmt.Sprintf("was skipped or came twice when the clocks changed in the time_zone %s, so it needs an offset", r.rules.TimeZone)
	case r.typ.Kind == types.TimestampTZ:
		return "has no offset from UTC, and no time_zone is set"
	}
	return "has a time of day"
}
