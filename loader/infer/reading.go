package infer

import (
	"bytes"
	"fmt"
	"slices"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/timefmt"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Reading is one way to turn a column's cells into values.
type Reading struct {
	typ    types.Type
	mark   int // a side
	orders [spellings]int
	unit   string
	rules  *rules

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
	var c cell.Cell
	start := len(bad)
	if r.typ.IsText() {
		bad = r.convertText(dst, cells, bad)
	} else {
		var s scanner
		s.start(&r, dst, cells, nil)
		for i := s.run(0); i < cells.Len(); i = s.run(i + 1) {
			if r.rules.Parse(&c, cells.Bytes(i)); !r.store(dst, i, &c) {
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

func isCode(c *cell.Cell) bool {
	return c.Look <= cell.NullWord || c.IsNumber && c.Number.IsFinite() && len(c.Number.Unit) == 0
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
		if r.rules.IsNullWord(bytes.TrimSpace(dst.Bytes(i))) {
			dst.Spans[i].End = dst.Spans[i].Start
			dst.SetNull(i)
		}
	}
}

// store sets row i of a vector that is not text, to null if the cell does not fit.
func (r *Reading) store(dst *vector.Vector, i int, c *cell.Cell) bool {
	value, ok := r.value(c)
	if !ok {
		value = types.NullValue
	}
	dst.Set(i, value)
	return ok
}

func (r *Reading) value(c *cell.Cell) (types.Value, bool) {
	switch {
	case c.Look <= cell.NullWord:
		return types.NullValue, true
	case r.typ.IsNumber() && c.IsNumber:
		return r.number(&c.Number)
	case r.typ.IsTime() && c.IsMoment:
		return r.time(&c.Moment)
	case r.typ.IsTime() && r.declared:
		if m := (cell.Moment{}); m.Read(compactDate, c.Text, 0) {
			return r.time(&m)
		}
	case r.typ.Kind == types.Boolean:
		truth, ok := cell.Truth(c.Text)
		return types.BoolValue(truth), ok
	}
	return types.Value{}, false
}

var compactDate, _ = timefmt.DateFormat("%Y%m%d")

func (r *Reading) number(n *cell.Number) (types.Value, bool) {
	if !n.IsFinite() {
		return types.FloatValue(n.NonFinite), r.typ.Kind == types.Double
	}
	if !n.Valid[r.mark] || string(n.Unit) != r.unit || n.Padded && !r.declared {
		return types.Value{}, false
	}
	digits := &n.Values[r.mark]
	if r.typ.Kind != types.Double {
		value, ok := digits.Scaled(int(r.typ.Scale), n.Negative)
		return value, ok && r.typ.Holds(value) && !r.rules.isRounded(n)
	}
	f, ok := digits.Float(n.Negative)
	return types.FloatValue(f), ok && (r.declared || digits.Fidelity() != cell.Lossy)
}

func (r *Reading) time(m *cell.Moment) (types.Value, bool) {
	side := r.orders[m.Spelling]
	micros, ok := m.Micros[side], m.Valid[side] && (!m.Rounded || r.rules.RoundTimestamps)
	zoned := m.Kind == types.TimestampTZ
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

// Explain says why Convert found a cell bad.
func (r Reading) Explain(text []byte) string {
	var c cell.Cell
	r.rules.Parse(&c, text)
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
func (r *Reading) isNull(text []byte, c *cell.Cell) bool {
	if r.typ.IsText() && !r.typ.IsNested() && !r.codes {
		return len(text) == 0 || slices.Contains(r.rules.NullValues, string(c.Text))
	}
	return c.Look <= cell.NullWord || r.typ.IsNested() && types.IsJSONNull(c.Text)
}

func (r *Reading) cause(c *cell.Cell) string {
	switch n := &c.Number; {
	case r.typ.IsTime() && c.IsMoment:
		return r.timeCause(&c.Moment)
	case !r.typ.IsNumber() || !c.IsNumber || !n.IsFinite():
		return ""
	case string(n.Unit) != r.unit:
		return unitChange(string(n.Unit), r.unit)
	case !n.Valid[r.mark]:
		return fmt.Sprintf("does not fit the decimal_mark %q", cell.Marks[r.mark])
	case r.typ.IsExact() && r.rules.isRounded(n):
		return "seems to have been rounded by a spreadsheet, where the column should be formatted as text"
	case n.Padded && !r.declared:
		return "would lose its leading zeros"
	}
	return "has more digits than the type keeps"
}

func (r *Reading) timeCause(m *cell.Moment) string {
	switch {
	case !m.Valid[r.orders[m.Spelling]]:
		return "does not fit the date_order " + string(orders[r.orders[m.Spelling]])
	case m.Rounded && !r.rules.RoundTimestamps:
		return "is finer than a microsecond, and round_timestamps is not set to true"
	case m.Kind == types.TimestampTZ:
		return "has an offset from UTC"
	case r.typ.Kind == types.TimestampTZ && r.rules.TimeZone != nil:
		return fmt.Sprintf("was skipped or came twice when the clocks changed in the time_zone %s, so it needs an offset", r.rules.TimeZone)
	case r.typ.Kind == types.TimestampTZ:
		return "has no offset from UTC, and no time_zone is set"
	}
	return "has a time of day"
}
