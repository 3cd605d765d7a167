package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/format/timefmt"
	"example.com/tablefs/format/types"
)

// notes lists what was inferred or widened, each remark once with its columns.
type notes []note

type note struct {
	remark  string
	columns []string
}

func (n *notes) describe(c *column, v *verdict) {
	e, r := &c.evidence, &v.reading
	add := func(when bool, remark string) {
		if when {
			n.add(remark, c.Name)
		}
	}
	add(c.Type.Kind != types.Null && r.typ != c.Type, fmt.Sprintf("widened from %s to %s", c.Type, r.typ))
	add(v.odd != "" && c.Odd == "", fmt.Sprintf("kept as text because of %q", v.odd))
	add(e.shape != nil && r.typ.IsString(), "kept as JSON text, since no one type holds all of the values")
	add(c.Type.Kind == types.Null && e.has(plainText) && e.has(sureNumbers) && e.numbers == e.values && e.codes == 0,
		"kept as text, as the file marks it, though it looks like numbers")
	add(r.unit != c.Unit, "unit "+r.unit)
	add(!r.typ.IsText() && e.has(nullWords), "null words read as null")
	add(r.typ.IsText() && v.almost.typ.IsTime() && e.tooFine.seen() && !r.rules.RoundTimestamps,
		"kept as text, since the times are finer than a microsecond; for timestamps, set round_timestamps to true before the first load")
	if r.typ.IsNumber() {
		add(e.has(debits) || e.credits > 0, "DR read as negative and CR as positive")
		add(r.mark == 1 && (e.marks.only[1].seen() || e.marks.either.seen()), "decimal comma")
		add(r.mark == 0 && !e.marks.only[0].seen() && strings.Contains(string(e.marks.either.text), ","), "comma read as a thousands separator")
	}
	if r.typ.IsTime() {
		for spelling, side := range r.orders {
			add(e.orders[spelling].only[side].seen() || e.orders[spelling].either.seen(), "dates read as "+string(orders[side]))
		}
		first := cmp.Or(r.rules.CenturyStart, timefmt.FirstShortYear)
		add(e.has(shortYears), fmt.Sprintf("two-digit years read as %d to %d", first, first+99))
		add(e.tooFine.seen() && r.rules.RoundTimestamps, "rounded to microseconds")
	}
}

func (n *notes) add(remark, column string) {
	i := slices.IndexFunc(*n, func(other note) bool { return other.remark == remark })
	if i < 0 {
		i, *n = len(*n), append(*n, note{remark: remark})
	}
	if columns := (*n)[i].columns; len(columns) == 0 || columns[len(columns)-1] != column {
		(*n)[i].columns = append(columns, column)
	}
}

func (n notes) lines() (lines []string) {
	const mostNamed = 3
	for _, note := range n {
		names := strings.Join(note.columns[:min(len(note.columns), mostNamed)], ", ")
		if more := len(note.columns) - mostNamed; more > 0 {
			names += fmt.Sprintf(" and %d more", more)
		}
		lines = append(lines, names+": "+note.remark)
	}
	return lines
}
