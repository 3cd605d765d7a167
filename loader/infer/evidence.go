package infer

import (
	"bytes"
	"math"

	"example.com/tablefs/format/types"
)

// witness is the earliest cell with some property.
type witness struct {
	text []byte // nil until one is seen; borrowed from the page until merged
	row  int64
}

func (w *witness) seen() bool { return w.text != nil }

func (w *witness) before(other *witness) bool {
	return w.seen() && (!other.seen() || w.row < other.row)
}

// note relies on a page's cells coming in order.
func (w *witness) note(cell witness) {
	if !w.seen() {
		*w = cell
	}
}

func (w *witness) merge(other *witness) {
	if other.before(w) {
		*w = witness{bytes.Clone(other.text), other.row}
	}
}

func later(a, b witness) witness {
	if a.before(&b) {
		return b
	}
	return a
}

// traits are facts that one cell is enough to establish.
type traits uint16

const (
	plainText   traits = 1 << iota // a whole page was mostly words or codes
	nullWords                      // NA, NULL and the like
	sureNulls                      // a null word other than NA, which is also Namibia and North America
	scientific                     // an exponent
	notANumber                     // NaN
	sureNumbers                    // see doubt
	maybeCodes
	likelyCodes
	ownUnit // a number in the unit that the column already has
	pastInt64
	localClocks  // a time of day without an offset
	undottedDays // an ambiguous date that is not written with dots
	shortYears
	dottedDays
	notYearFirst // a date with a two-digit year that cannot well be 24/01/15 for 15 January 2024
	fractions    // a number that may not be whole
)

var doubtTraits = [...]traits{surelyNumber: sureNumbers, maybeCode: maybeCodes, likelyCode: likelyCodes}

// extent is a range of small counts. The zero value is empty.
type extent struct {
	least, most int
	used        bool
}

func (x *extent) add(n int) { x.merge(extent{n, n, true}) }

func (x *extent) merge(other extent) {
	if !x.used {
		*x = other
	} else if other.used {
		x.least, x.most = min(x.least, other.least), max(x.most, other.most)
	}
}

func (x *extent) varies() bool { return x.least != x.most }

func (x *extent) spread() int { return x.most - x.least }

// size is the room that a column's numbers need under one decimal mark.
type size struct {
	whole, written int // the most digits before the mark, and in all
	scale          extent
}

// unitWitness is the earliest number in a unit, which may be none.
type unitWitness struct {
	witness
	unit []byte
}

// evidence is what some cells of a column show. Merging is commutative and
// associative, so the order in which pages arrive cannot change a decision.
type evidence struct {
	values                     int64 // cells that are not null
	numbers, moments, booleans int64
	codes, doubts              int64 // of the numbers
	traits                     traits

	notNumber, notMoment, notBoolean witness

	marks             fork
	sizes             [2]size
	widths            extent
	fidelity          fidelity
	units             [2]unitWitness // the first two that differ
	padded, nonFinite witness

	orders         fork
	zoned, unzoned witness

	// Of the dates that could also start with a two-digit year.
	yearFirst               witness
	firstFields, lastFields extent

	shape *shape // of the pages of arrays and objects, which add nothing else
}

func (e *evidence) has(some traits) bool { return e.traits&some != 0 }

func (e *evidence) set(t traits, when bool) {
	if when {
		e.traits |= t
	}
}

// add takes in one cell of a column whose unit so far is given.
func (e *evidence) add(c *cell, row int64, unit string) {
	if c.look <= NullWord {
		e.set(nullWords, c.look == NullWord)
		e.set(sureNulls, c.look == NullWord && string(c.text) != "NA")
		return
	}
	at := witness{c.text, row}
	e.values++
	if c.isNumber {
		e.addNumber(&c.number, at, unit)
	} else {
		e.notNumber.note(at)
	}
	if c.isMoment {
		e.addMoment(&c.moment, at)
	} else {
		e.notMoment.note(at)
	}
	if c.look == Boolean {
		e.booleans++
	} else {
		e.notBoolean.note(at)
	}
}

func (e *evidence) addNumber(n *number, at witness, unit string) {
	e.numbers++
	if !n.isFinite() {
		e.nonFinite.note(at)
		e.set(notANumber, math.IsNaN(n.nonFinite))
		return
	}
	if n.padded {
		e.codes++
		e.padded.note(at)
	} else if n.doubt >= maybeCode {
		e.doubts++
	}
	e.traits |= doubtTraits[n.doubt]
	e.set(scientific, n.scientific)
	e.set(ownUnit, string(n.unit) == unit)
	e.addUnit(unitWitness{at, n.unit})
	e.widths.add(len(at.text))
	e.marks.add(n.valid, n.values[0].scale != n.values[1].scale, at)
	for side := range e.sizes {
		if value, size := &n.values[side], &e.sizes[side]; n.valid[side] {
			scale := max(value.scale, 0)
			size.whole, size.written = max(size.whole, value.whole()), max(size.written, value.whole()+scale)
			size.scale.add(scale)
			// To the kernels 1,000 and 1,250 are one shape, so three decimals always count.
			e.set(fractions, scale == 3 || value.count > 0 && value.count-len(value.significant()) < scale)
		}
	}
	e.set(pastInt64, !n.value().fitsInt64(n.negative))
	if e.fidelity != lossy {
		e.fidelity = max(e.fidelity, n.value().fidelity())
	}
}

// addUnit reports whether it kept u.
func (e *evidence) addUnit(u unitWitness) bool {
	first, second := &e.units[0], &e.units[1]
	same := first.seen() && bytes.Equal(first.unit, u.unit)
	switch {
	case u.before(&first.witness):
		if !same {
			*second = *first
		}
		*first = u
	case !same && u.before(&second.witness):
		*second = u
	default:
		return false
	}
	return true
}

func (e *evidence) addMoment(m *moment, at witness) {
	e.moments++
	differ := m.micros[0] != m.micros[1]
	e.orders.add(m.valid, differ, at)
	e.set(undottedDays, differ && !m.dotted)
	e.set(localClocks, m.kind == types.Timestamp)
	e.set(shortYears, m.shortYear)
	e.set(dottedDays, m.dotted)
	e.set(notYearFirst, m.shortYear && m.leadingYear == 0)
	if m.leadingYear != 0 {
		e.yearFirst.note(at)
		e.firstFields.add(m.leadingYear)
		e.lastFields.add(m.trailingDay)
	}
	if m.kind == types.TimestampTZ {
		e.zoned.note(at)
	} else {
		e.unzoned.note(at)
	}
}

// judgePage settles a column as text once a page is mostly words or codes. No
// other page can undo that, so the rest need not be looked at.
func (e *evidence) judgePage() {
	const enough = 32
	texts := e.values - max(e.numbers, e.moments, e.booleans)
	if e.moments < e.values {
		texts += e.codes
		if !e.has(sureNumbers) {
			texts += e.doubts
		}
	}
	e.set(plainText, texts >= enough && 2*texts > e.values)
}

func (e *evidence) merge(page *evidence) {
	e.values += page.values
	e.numbers += page.numbers
	e.moments += page.moments
	e.booleans += page.booleans
	e.codes += page.codes
	e.doubts += page.doubts
	e.traits |= page.traits
	e.fidelity = max(e.fidelity, page.fidelity)
	e.widths.merge(page.widths)
	e.marks.merge(&page.marks)
	e.orders.merge(&page.orders)
	e.notNumber.merge(&page.notNumber)
	e.notMoment.merge(&page.notMoment)
	e.notBoolean.merge(&page.notBoolean)
	e.padded.merge(&page.padded)
	e.nonFinite.merge(&page.nonFinite)
	e.yearFirst.merge(&page.yearFirst)
	e.firstFields.merge(page.firstFields)
	e.lastFields.merge(page.lastFields)
	e.zoned.merge(&page.zoned)
	e.unzoned.merge(&page.unzoned)
	for side, other := range page.sizes {
		size := &e.sizes[side]
		size.whole, size.written = max(size.whole, other.whole), max(size.written, other.written)
		size.scale.merge(other.scale)
	}
	if kept, keptSecond := e.addUnit(page.units[0]), e.addUnit(page.units[1]); kept || keptSecond {
		for i, u := range e.units {
			e.units[i].text, e.units[i].unit = bytes.Clone(u.text), bytes.Clone(u.unit)
		}
	}
}
