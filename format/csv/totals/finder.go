// Package totals finds the summary rows of a report: totals, subtotals and averages, wherever they stand.
//
// Three kinds of evidence bear on a row: what its label says (label.go), whether its numbers
// are the sums of the rows above or below it (sums.go), and whether it looks like its neighbours.
// A [Finder] keeps the few rows that have any, with the sums between them, and weighs them at the
// end (rules.go, verdict.go). Edges tells from a few rows whether a file is worth that reading.
package totals

import (
	"bytes"
	"slices"

	"example.com/tablefs/format/cell"
)

// Place says which row is meant.
type Place struct {
	Offset, Line int64
	Text         string // its start, for messages
}

// candidate is a row that may be a summary.
type candidate struct {
	Place
	amounts []amount // by numeric column
	before  sums     // of the rows above that are not candidates
	row     int      // its number among all rows

	label    label
	name     string // the label, in lower case
	stranger bool   // it starts with a word where other rows have a number or a date
	nameless bool   // its first cell is empty, unlike most, and it has no words but a label
	echoes   bool   // its label repeats the name of the group above it, as in East Total
	running  bool   // it is the sum of the group of rows above it, or of the group below
	// A date, or words besides the label, are what a transaction would have.
	dated, wordy bool
	gaps         []int // the columns that it leaves empty

	match   match
	summary bool
}

// marked reports whether something other than its place makes the row a candidate.
func (c *candidate) marked() bool {
	return c.label != unlabelled || c.stranger || c.nameless || c.running
}

// Finder is shown each row of a file in turn.
type Finder struct {
	looks   []cell.Look // of each column
	numeric []int       // the columns that hold numbers, or nothing so far
	named   bool        // most rows fill the first column

	rows       int
	sums       sums
	since      sums   // as they were at the last marked candidate
	head       int    // the candidate whose group of rows may have begun, or -1
	headsNext  bool   // that group is complete
	hasGaps    []bool // for each column, among the rows that are not candidates
	candidates []candidate
	missed     bool
	overflowed bool

	last     candidate // not yet added, since the closing row is always a candidate
	lastText []byte
	group    []byte // the last first cell that was filled
	number   cell.Number
	syntax   cell.Syntax
}

// NewFinder takes what each column mostly holds.
func NewFinder(looks []cell.Look, named bool) *Finder {
	f := &Finder{looks: looks, named: named, head: -1, hasGaps: make([]bool, len(looks))}
	for column, look := range looks {
		if look == cell.Numeric || look == cell.Empty {
			f.numeric = append(f.numeric, column)
		}
	}
	f.sums, f.since, f.last.amounts = make(sums, len(f.numeric)), make(sums, len(f.numeric)), make([]amount, len(f.numeric))
	return f
}

// Miss says that a bad record is missing from the sums.
func (f *Finder) Miss() { f.missed = true }

// Add takes a row that has a cell for each column.
func (f *Finder) Add(cells [][]byte, text []byte, offset, line int64) {
	if f.rows > 0 {
		f.keepLast(f.rows == 1)
	}
	c := &f.last
	*c = candidate{Place: Place{Offset: offset, Line: line}, amounts: c.amounts, gaps: c.gaps[:0], row: f.rows}
	f.lastText = append(f.lastText[:0], text[:min(len(text), 4*QuotedLength)]...)
	f.rows++
	hasNumber := false
	for i, column := range f.numeric {
		hasNumber = c.amounts[i].parse(&f.number, cells[column]) || hasNumber
	}
	for column, look := range f.looks {
		text := bytes.TrimSpace(cells[column])
		if len(text) == 0 {
			c.gaps = append(c.gaps, column)
		}
		c.dated = c.dated || look == cell.Date && len(text) > 0 && (text[0]-'0' <= 9 || cell.Classify(text) == cell.Date)
	}
	if hasNumber {
		f.readWords(c, cells)
		c.nameless = f.named && len(c.gaps) > 0 && c.gaps[0] == 0 && !c.wordy
		c.running = !c.marked() && (f.headsNext || compare(c, f.since, f.sums).addends > 1)
	}
	if name := bytes.TrimSpace(cells[0]); len(name) > 0 {
		c.echoes = c.label == partial && f.looks[0] == cell.Text && len(f.group) > 0 && echoes(name, f.group)
		f.group = append(f.group[:0], name...)
	}
}

// readWords takes any label from the first cell that is filled, but only a bare one from those after it.
func (f *Finder) readWords(c *candidate, cells [][]byte) {
	first := true
	for column, look := range f.looks {
		text := bytes.TrimSpace(cells[column])
		if len(text) == 0 || f.syntax.IsNullWord(text) {
			continue
		}
		starts, typed := first, look > cell.Text
		first = false
		if i, numeric := slices.BinarySearch(f.numeric, column); numeric && c.amounts[i].present || typed && (text[0]-'0' <= 9 && c.dated || cell.Classify(text) != cell.Text) {
			continue
		}
		c.stranger = c.stranger || typed && starts
		label := unlabelled
		if c.label == unlabelled && (starts || len(text) < 4 || MayBeLabel(text)) {
			label = labelOf(text)
		}
		if label == bare || label != unlabelled && starts {
			c.label, c.name, c.stranger = label, string(bytes.ToLower(bytes.TrimRight(text, ":.* "))), c.stranger || typed
		} else if column > 0 {
			c.wordy = true
		}
	}
}

// QuotedLength is how many characters of a row a message quotes.
const QuotedLength = 60

// mostCells bounds the memory of the candidates, at about 100 bytes for each.
const mostCells = 250_000

func (f *Finder) keepLast(atEdge bool) {
	c := f.last
	if c.marked() && len(f.candidates)*(len(f.numeric)+2) > mostCells {
		f.overflowed = true
	}
	if !atEdge && (!c.marked() || f.overflowed) {
		f.sums.add(c.amounts, 1)
		for _, column := range c.gaps {
			f.hasGaps[column] = true
		}
		f.closeGroup()
		return
	}
	c.Text, c.amounts, c.gaps, c.before = string(f.lastText), slices.Clone(c.amounts), slices.Clone(c.gaps), slices.Clone(f.sums)
	if f.headsNext && c.running {
		f.head = len(f.candidates)
	}
	f.candidates, f.headsNext = append(f.candidates, c), false
	if c.marked() {
		copy(f.since, f.sums)
	} else {
		f.since.add(c.amounts, -1) // the first row belongs to the first group
	}
}

// closeGroup follows subtotals that have no label and stand above their rows, as in a pivot table. The
// first row is then one of them, and the next comes when the rows since have reached its numbers.
func (f *Finder) closeGroup() {
	if f.head < 0 && len(f.candidates) > 1 {
		return
	}
	head := &f.candidates[max(f.head, 0)]
	if f.headsNext = !head.dated && head.label == unlabelled && compare(head, head.before, f.sums).columns > 0; f.headsNext {
		head.running, f.head = true, max(f.head, 0)
	}
}
