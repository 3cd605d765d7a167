package infer

import (
	"bytes"
	"slices"
)

// Decimal marks and date orders each have two sides, which index these arrays
// and all that is kept per side.
var (
	marks  = [2]byte{'.', ','}
	orders = [2]DateOrder{DayFirst, MonthFirst}
)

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
	marks, orders tally // what the file's columns prove
	continental   bool  // the file has dotted dates or euros, which tend to come with decimal commas
}

func (c context) forcedMark() int  { return slices.Index(marks[:], c.DecimalMark) }
func (c context) forcedOrder() int { return slices.Index(orders[:], c.DateOrder) }

func (c context) chooseMark(e *evidence) (side int, ambiguous witness) {
	// Writers that use a decimal comma separate with semicolons. Elsewhere 1.250
	// has a decimal point, and so between commas has the quoted "1,250".
	usual := unknown
	if c.Delimiter == ',' || c.Delimiter != ';' && !c.continental && bytes.Contains(e.marks.either.text, []byte(".")) {
		usual = 0
	}
	earlier := slices.Index(marks[:], c.Earlier.DecimalMark)
	if c.marks.split() || c.Delimiter == ',' && c.Earlier.Delimiter != ',' && c.Earlier.Delimiter != 0 {
		earlier = unknown // this file is not from the same writer
	}
	return e.marks.choose(c.forcedMark(), c.marks.side(), earlier, usual)
}

func (c context) chooseOrder(e *evidence) (side int, ambiguous witness) {
	usual, earlier := unknown, unknown
	if !e.has(undottedDays) {
		usual = 0 // those who write dates with dots put the day first
	}
	if !c.orders.split() {
		earlier = slices.Index(orders[:], c.Earlier.DateOrder)
	}
	return e.orders.choose(c.forcedOrder(), c.orders.side(), earlier, usual)
}
