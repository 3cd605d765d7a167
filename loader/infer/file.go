package infer

import (
	"fmt"
	"sync"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// File gathers the evidence of one file's columns. It is safe for concurrent use.
type File struct {
	rules   *rules
	columns []column
}

type column struct {
	types.Column // as the table has it

	mu       sync.Mutex
	evidence evidence
	sizes    [2]lazySizes // by side, as marks
}

// NewFile starts on a file whose fields go to the given columns. A column that
// is new to the table has only its name.
func NewFile(columns []types.Column, options Options) (*File, error) {
	rules, err := newRules(options)
	if err != nil {
		return nil, err
	}
	f := &File{rules: rules, columns: make([]column, len(columns))}
	for i := range columns {
		f.columns[i].Column = columns[i]
	}
	return f, nil
}

// Decision is the outcome for a whole file.
type Decision struct {
	Columns  []types.Column // with their types, units and odd values after this file
	Readings []Reading
	Settled  Settled // Options.Earlier, updated with what this file proved
	Notes    []string
}

// CellError refuses a whole file, and names the cell that shows why.
type CellError struct {
	Column int
	Name   string
	Row    int64 // a page's firstRow plus the cell's index
	Value  string
	Reason string // continues a sentence that starts with the value
}

func (e *CellError) Error() string {
	return fmt.Sprintf("column %q: %.80q %s", e.Name, e.Value, e.Reason)
}

// Unwrap gives the error its kind.
func (e *CellError) Unwrap() error { return fault.BadData }

// Decide chooses every column's reading, once all pages have been seen. The
// error, if any, is a *CellError.
func (f *File) Decide() (Decision, error) {
	ctx := f.survey()
	d := Decision{Settled: f.rules.Earlier}
	var notes notes
	for i := range f.columns {
		c := &f.columns[i]
		v := judge(&c.Column, &c.evidence, ctx)
		if v.refused.seen() {
			return Decision{}, &CellError{i, c.Name, v.refused.row, string(v.refused.text), v.reason}
		}
		after := c.Column
		after.Type, after.Unit, after.Odd = v.reading.typ, v.reading.unit, v.odd
		d.Columns, d.Readings = append(d.Columns, after), append(d.Readings, v.reading)
		notes.describe(c, &v)
	}
	if side := ctx.marks.side(); side != unknown && ctx.DecimalMark == 0 {
		d.Settled.DecimalMark, d.Settled.Delimiter = marks[side], ctx.Delimiter
	}
	if side := ctx.orders.side(); side != unknown && ctx.DateOrder == "" {
		d.Settled.DateOrder = orders[side]
	}
	d.Notes = notes.lines()
	return d, nil
}

// survey finds what the columns prove on their own. Text proves nothing.
func (f *File) survey() context {
	alone := context{rules: f.rules}
	all := alone
	for i := range f.columns {
		c := &f.columns[i]
		r := judge(&c.Column, &c.evidence, alone).reading
		all.continental = all.continental || r.unit == "€" || r.typ.IsTime() && c.evidence.has(dottedDays)
		switch typ := r.typ; {
		case typ.IsNumber() && !c.evidence.marks.shown().split():
			all.marks.merge(c.evidence.marks.shown())
		case typ.IsTime() && !c.evidence.orders.shown().split():
			all.orders.merge(c.evidence.orders.shown())
		}
	}
	return all
}
