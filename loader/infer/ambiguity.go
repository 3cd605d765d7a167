package infer

import (
	"bytes"
	"slices"

	"example.com/tablefs/format/cell"
)

// orders has the sides of a date, as cell.Marks has those of a number.
var orders = [2]DateOrder{cell.DayFirst: DayFirst, cell.MonthFirst: MonthFirst}

const spellings = len(cell.Separators)

// unknown is neither side.
const unknown = -1

// fork is the evidence for choosing between two sides.
type fork struct {
	only   [2]witness // a cell that can be read on this side alone
	either witness    // a cell that can be read on both, as different values
}

func (f *fork) add(valid [2]bool, differ bool, at witness) {
	switch {
	case !valid[1]:
		f.only[0].note(at)
	case !valid[0]:
		f.only[1].note(at)
	case differ:
		f.either.note(at)
	}
}

func (f *fork) merge(other *fork) {
	f.only[0].merge(&other.only[0])
	f.only[1].merge(&other.only[1])
	f.either.merge(&other.either)
}

func (f *fork) shown() tally { return tally{f.only[0].seen(), f.only[1].seen()} }

// matters reports whether any cell is not the same on both sides.
func (f *fork) matters() bool { return f.only[0].seen() || f.only[1].seen() || f.either.seen() }

// misfit returns a cell that cannot be read like the others, or like the side
// that an option forces.
func (f *fork) misfit(forced int) witness {
	if forced != unknown {
		return f.only[1-forced]
	}
	if f.shown().split() {
		return later(f.only[0], f.only[1])
	}
	return witness{}
}

// choose picks a side: the forced one, the one the cells prove, or the first
// known hint. Failing that it returns a cell that shows the ambiguity.
func (f *fork) choose(forced int, hints ...int) (side int, ambiguous witness) {
	shown := f.shown()
	if side := firstKnown(forced, shown.side()); side != unknown {
		return side, witness{}
	}
	if !f.either.seen() && !shown.split() {
		return 0, witness{}
	}
	if side := firstKnown(hints...); side != unknown {
		return side, witness{}
	}
	if f.either.seen() {
		return 0, f.either
	}
	return 0, f.misfit(unknown)
}

func firstKnown(sides ...int) int {
	for _, side := range sides {
		if side != unknown {
			return side
		}
	}
	return unknown
}

// tally records which sides have been proved.
type tally [2]bool

func (t tally) split() bool { return t[0] && t[1] }

func (t tally) side() int {
	if t.split() {
		return unknown
	}
	return slices.Index(t[:], true)
}

func (t *tally) merge(other tally) { t[0], t[1] = t[0] || other[0], t[1] || other[1] }

// context is what bears on a column from outside it.
type context struct {
	*rules
	// What the file's columns prove.
	marks  tally
	orders [spellings]tally

	contrary    bool // some column's numbers go against an assumed mark
	continental bool // the file has dotted dates or euros, which tend to come with decimal commas
}

func (c context) forcedMark() int  { return slices.Index(cell.Marks[:], c.DecimalMark) }
func (c context) forcedOrder() int { return slices.Index(orders[:], c.DateOrder) }

// lean is what decides when a file proves nothing.
type lean struct {
	side     int
	disputed bool // an earlier file went against custom or against another, so there is no side
}

// leanOn follows the file's custom, if it has one and no earlier file went against it, or else the table's memory.
func leanOn(custom, remembered int, earlier tally, file tally) lean {
	switch {
	case custom != unknown && !earlier[1-custom]:
		return lean{side: custom}
	case custom != unknown:
		return lean{side: unknown, disputed: true}
	case file.split():
		return lean{side: unknown}
	}
	return lean{side: remembered, disputed: remembered == unknown && earlier.split()}
}

func (c context) markLean(e *evidence) lean {
	// Writers that use a decimal comma separate with semicolons. Elsewhere 1.250
	// has a decimal point, and so between commas has the quoted "1,250".
	custom := unknown
	if c.Delimiter == ',' || c.Delimiter != ';' && !c.continental && bytes.Contains(e.marks.either.text, []byte(".")) {
		custom = 0
	}
	// A sender who changes the separator may well keep the numbers, so any earlier file can raise a doubt.
	memory := &c.Earlier.Marks
	return leanOn(custom, memory.proves(c.Delimiter), memory.seen(func(rune) bool { return true }), c.marks)
}

func (c context) orderLean(spelling int) lean {
	custom := unknown
	if spelling == cell.Dotted {
		custom = cell.DayFirst
	}
	memory, scope := &c.Earlier.Orders, cell.Separators[spelling]
	return leanOn(custom, memory.proves(scope), memory.seen(only(scope)), c.orders[spelling])
}

// mayHoldLists reports whether all that speaks for a decimal comma is a few cells such as "1,2" in a comma-separated file.
func (c context) mayHoldLists(e *evidence) bool {
	const many, leastShare = 20, 10
	switch {
	case c.Delimiter != ',' || c.DecimalMark != 0 || e.marks.shown().side() != 1:
		return false
	case c.marks.split():
		return true // beside decimal points
	case c.marks[1] || c.Earlier.Marks.proves(',') == 1 || e.has(sureCommas) || len(e.units[0].unit) > 0 || e.sizes[1].scale.least > 0:
		return false
	}
	return 2*e.commas < e.numbers && (e.commas < many || leastShare*e.commas < e.numbers)
}

// unsignedCredit returns a credit if it may be the opposite of amounts that have no mark, as on a card's statement.
func (c context) unsignedCredit(e *evidence, hasAmounts bool) witness {
	if e.has(debits) || c.Earlier.Debits || e.credits == e.numbers && (!hasAmounts || c.Earlier.Credits) {
		return witness{}
	}
	return e.credit
}
