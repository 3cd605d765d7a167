package infer

import (
	"fmt"
	"slices"
	"strings"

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
	add(r.unit != c.Unit, "unit "+r.unit)
	add(!r.typ.IsText() && e.has(nullWords), "null words read as null")
	if r.typ.IsNumber() {
		add(r.mark == 1 && (e.marks.only[1].seen() || e.marks.either.seen()), "decimal comma")
		add(r.mark == 0 && !e.marks.only[0].seen() && strings.Contains(string(e.marks.either.text), ","), "comma read as a thousands separator")
	}
	if r.typ.IsTime() {
		add(e.orders.only[r.order].seen() || e.orders.either.seen(), "dates read as "+string(orders[r.order]))
		add(e.has(shortYears), fmt.Sprintf("two-digit years read as %d to %d", firstShortYear, firstShortYear+99))
	}
}

func (n *notes) add(remark, column string) {
	i := slices.IndexFunc(*n, func(other note) bool { return other.remark == remark })
	if i < 0 {
		i, *n = len(*n), append(*n, note{remark: remark})
	}
	(*n)[i].columns = append((*n)[i].columns, column)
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
