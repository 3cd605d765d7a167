package engine_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// tableModel is the model of one version of a table. Its first column is the key, id.
type tableModel struct {
	columns []columnModel
	rows    []rowModel // in the order that they were added
	// displaced has the rows that undoing each load would bring back.
	displaced map[*origin][]rowModel
}

type columnModel struct {
	serial              int // survives a rename, and is never used again
	name, kind, initial string
}

type rowModel struct {
	serial   int
	origin   *origin
	cells    map[int]string // by the column's serial; a column that came later has none
	withheld *origin        // the first undone load that could not bring it back
}

// origin is one load. The store chooses its id.
type origin struct {
	id, file         string
	version          uint64
	update, replaces bool
}

const decimalKind = "DECIMAL(12,1)"

func (p tableModel) clone() tableModel {
	return tableModel{slices.Clone(p.columns), slices.Clone(p.rows), maps.Clone(p.displaced)}
}

// remove takes out the rows that match, and returns them.
func (p *tableModel) remove(matches func(rowModel) bool) (removed []rowModel) {
	p.rows = slices.DeleteFunc(p.rows, func(row rowModel) bool {
		if !matches(row) {
			return false
		}
		removed = append(removed, row)
		return true
	})
	return removed
}

func (p *tableModel) add(rows []rowModel) {
	p.rows = append(p.rows, rows...)
	slices.SortFunc(p.rows, bySerial)
}

// undo takes back a load. With keys, a row whose key is taken waits for that load to be undone too.
func (p *tableModel) undo(undone *origin, keyed bool) {
	own := func(row rowModel) bool { return row.origin == undone }
	p.remove(own)
	for load, rows := range p.displaced {
		p.displaced[load] = slices.DeleteFunc(slices.Clone(rows), own)
	}
	for _, row := range slices.Backward(slices.SortedFunc(slices.Values(p.displaced[undone]), bySerial)) {
		if i := slices.IndexFunc(p.rows, row.sameKey); keyed && i >= 0 {
			row.withheld = cmp.Or(row.withheld, undone)
			p.displaced[p.rows[i].origin] = append(p.displaced[p.rows[i].origin], row)
		} else {
			row.withheld = nil
			p.add([]rowModel{row})
		}
	}
	delete(p.displaced, undone)
}

// updatedSince reports whether an UPDATE that still stands changed a load's rows.
func (p tableModel) updatedSince(load *origin) bool {
	for later, rows := range p.displaced {
		if later.update && slices.ContainsFunc(rows, func(row rowModel) bool { return row.origin == load }) {
			return true
		}
	}
	return false
}

func bySerial(a, b rowModel) int { return a.serial - b.serial }

func (r rowModel) sameKey(other rowModel) bool { return r.cells[0] == other.cells[0] }

func (r rowModel) with(column columnModel, value string) rowModel {
	r.cells = maps.Clone(r.cells)
	r.cells[column.serial] = value
	return r
}

func (r rowModel) cell(column columnModel) string {
	value, stored := r.cells[column.serial]
	if !stored {
		value = column.initial
	}
	if column.kind == decimalKind && value != "" {
		value += ".0"
	}
	return value
}

func (p tableModel) header() string {
	var names []string
	for _, column := range p.columns {
		names = append(names, column.name)
	}
	return strings.Join(names, ",")
}

func (p tableModel) line(row rowModel) string {
	var cells []string
	for _, column := range p.columns {
		cells = append(cells, row.cell(column))
	}
	return strings.Join(cells, ",")
}

// lines prints rows as CSV with no header.
func (p tableModel) lines(rows []rowModel) string {
	var text strings.Builder
	for _, row := range rows {
		text.WriteString(p.line(row) + "\n")
	}
	return text.String()
}

// withOrigins prints the rows that match as "select:*,_load,_file" does.
func (p tableModel) withOrigins(matches func(rowModel) bool) string {
	var text strings.Builder
	text.WriteString(p.header() + ",_load,_file\n")
	for _, row := range p.rows {
		if matches(row) {
			fmt.Fprintf(&text, "%s,%s,%s\n", p.line(row), row.origin.id, row.origin.file)
		}
	}
	return text.String()
}

// totals prints the number of rows in each city.
func (p tableModel) totals() string {
	counts := map[string]int{}
	for _, row := range p.rows {
		counts[row.cell(p.columns[1])]++
	}
	text := "city,n\n"
	for city, n := range counts {
		text += fmt.Sprintf("%s,%d\n", city, n)
	}
	return text
}

func everyRow(rowModel) bool { return true }

func sortedLines(text string) string {
	return strings.Join(slices.Sorted(strings.Lines(text)), "")
}
