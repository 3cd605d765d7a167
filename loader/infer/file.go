package infer

import (
	"fmt"
	"sync"

	"example.com/tablefs/format/cell"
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
	subject      subject

	mu       sync.Mutex
	evidence evidence
	sizes    [2]lazySizes // by side, as marks
}

// NewFile starts on a file whose fields go to the given columns. A column that
// is new to the table has only its name.
func NewFile(columns []types.Column, options Options) *File {
	f := &File{rules: newRules(options), columns: make([]column, len(columns))}
	for i, c := range columns {
		f.columns[i].Column, f.columns[i].subject = c, subjectOf(c.Name)
	}
	return f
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
		v := judge(c, &c.evidence, ctx)
		if v.refused.seen() {
			return Decision{}, &CellError{i, c.Name, v.refused.row, string(v.refused.text), v.reason}
		}
		after := c.Column
		after.Type, after.Unit, after.Odd = v.reading.typ, v.reading.unit, v.odd
		d.Columns, d.Readings = append(d.Columns, after), append(d.Readings, v.reading)
		notes.describe(c, &v)
		ctx.remember(&d.Settled, &c.evidence, v.reading.typ)
	}
	d.Notes = notes.lines()
	return d, nil
}

// remember adds what a column has shown to a table's memory.
func (c context) remember(s *Settled, e *evidence, typ types.Type) {
	switch {
	case typ.IsNumber() && !c.Literal:
		s.Marks.learn(c.Delimiter, c.marks, c.forcedMark(), e.marks.matters())
		s.Debits, s.Credits = s.Debits || e.has(debits), s.Credits || e.credits > 0
	case typ.IsTime():
		if e.has(shortYears) {
			s.YearFirst = s.YearFirst || c.DateFormat != nil && c.DateFormat.HasShortYear() && c.DateOrder == ""
			s.OtherCentury = s.OtherCentury || e.has(otherCentury)
		}
		for spelling, proved := range c.orders {
			s.Orders.learn(cell.Separators[spelling], proved, c.forcedOrder(), e.orders[spelling].matters())
		}
	}
}

// survey finds what the columns prove on their own. Text proves nothing.
func (f *File) survey() context {
	alone := context{rules: f.rules}
	all := alone
	for i := range f.columns {
		c := &f.columns[i]
		r := judge(c, &c.evidence, alone).reading
		all.continental = all.continental || r.unit == "€" || r.typ.IsTime() && c.evidence.has(dottedDays)
		if e := &c.evidence; all.MarkAssumed && 2*e.numbers > e.values {
			all.contrary = all.contrary || e.marks.only[1-all.forcedMark()].seen()
		}
		switch typ := r.typ; {
		case typ.IsNumber() && !c.evidence.marks.shown().split() && !alone.mayHoldLists(&c.evidence):
			all.marks.merge(c.evidence.marks.shown())
		case typ.IsTime():
			for spelling := range all.orders {
				if shown := c.evidence.orders[spelling].shown(); !shown.split() {
					all.orders[spelling].merge(shown)
				}
			}
		}
	}
	return all
}
