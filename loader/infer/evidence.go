package infer

import (
	"bytes"
	"math"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/timefmt"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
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
		const longest = 4 << 10 // far more than any number or date, and than a message quotes
		*w = witness{bytes.Clone(other.text[:min(len(other.text), longest)]), other.row}
	}
}

func later(a, b witness) witness {
	if a.before(&b) {
		return b
	}
	return a
}

// traits are facts that one cell is enough to establish.
type traits uint32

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
	localClocks // a time of day without an offset
	shortYears
	dottedDays
	notYearFirst // a date with a two-digit year that cannot well be 24/01/15 for 15 January 2024
	otherCentury // a two-digit year that century_start has moved
	sureCommas   // a comma that no list of numbers would have
	debits
	fractions // a number that may not be whole
)

var doubtTraits = [...]traits{cell.SurelyNumber: sureNumbers, cell.MaybeCode: maybeCodes, cell.LikelyCode: likelyCodes}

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
	codes, doubts, credits     int64 // of the numbers
	exponents                  int64 // of the doubts
	commas                     int64 // cells that have one; see countCommas
	traits                     traits

	notNumber, notMoment, notBoolean witness

	marks             fork
	sizes             [2]size
	widths            extent
	fidelity          cell.Fidelity
	units             [2]unitWitness // the first two that differ
	padded, nonFinite witness
	rounded, credit   witness
	likelyCode        witness

	orders         [spellings]fork
	zoned, unzoned witness
	tooFine        witness
	// Two-digit years that were read as before 2000, and as still to come.
	past, ahead, farAhead witness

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
func (e *evidence) add(c *cell.Cell, row int64, unit string, r *rules) {
	if c.Look <= cell.NullWord {
		e.set(nullWords, c.Look == cell.NullWord)
		e.set(sureNulls, c.Look == cell.NullWord && string(c.Text) != "NA")
		return
	}
	at := witness{c.Text, row}
	e.values++
	if c.IsNumber {
		e.addNumber(&c.Number, at, unit)
		if r.isRounded(&c.Number) {
			e.rounded.note(at)
		}
	} else {
		e.notNumber.note(at)
	}
	if c.IsMoment {
		e.addMoment(&c.Moment, at)
		e.addShortYear(c.Moment.ShortYear, r.thisYear, at)
	} else {
		e.notMoment.note(at)
	}
	if c.Look == cell.Boolean {
		e.booleans++
	} else {
		e.notBoolean.note(at)
	}
}

func (e *evidence) addNumber(n *cell.Number, at witness, unit string) {
	e.numbers++
	if !n.IsFinite() {
		e.nonFinite.note(at)
		e.set(notANumber, math.IsNaN(n.NonFinite))
		return
	}
	if n.Padded {
		e.codes++
		e.padded.note(at)
	} else if n.Doubt >= cell.MaybeCode {
		e.doubts++
		e.exponents += vector.Bit(n.Scientific)
	}
	if n.Doubt == cell.LikelyCode {
		e.likelyCode.note(at)
	}
	if n.Entry == cell.Credit {
		e.credits++
		e.credit.note(at)
	}
	e.set(debits, n.Entry == cell.Debit)
	e.traits |= doubtTraits[n.Doubt]
	e.set(scientific, n.Scientific)
	e.set(ownUnit, string(n.Unit) == unit)
	e.addUnit(unitWitness{at, n.Unit})
	e.widths.add(len(at.text))
	e.marks.add(n.Valid, n.Values[0].Scale != n.Values[1].Scale, at)
	for side := range e.sizes {
		if value, size := &n.Values[side], &e.sizes[side]; n.Valid[side] {
			scale := max(value.Scale, 0)
			size.whole, size.written = max(size.whole, value.Whole()), max(size.written, value.Whole()+scale)
			size.scale.add(scale)
			// To the kernels 1,000 and 1,250 are one shape, so three decimals always count.
			e.set(fractions, scale == 3 || value.HasFraction())
		}
	}
	e.set(pastInt64, !n.Value().FitsInt64(n.Negative))
	if e.fidelity != cell.Lossy {
		e.fidelity = max(e.fidelity, n.Value().Fidelity())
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

func (e *evidence) addMoment(m *cell.Moment, at witness) {
	e.moments++
	e.orders[m.Spelling].add(m.Valid, m.Micros[0] != m.Micros[1], at)
	e.set(localClocks, m.Kind == types.Timestamp)
	e.set(dottedDays, m.Spelling == cell.Dotted)
	if m.Rounded {
		e.tooFine.note(at)
	}
	e.set(notYearFirst, m.ShortYear != 0 && m.LeadingYear == 0)
	if m.LeadingYear != 0 {
		e.yearFirst.note(at)
		e.firstFields.add(m.LeadingYear)
		e.lastFields.add(m.TrailingDay)
	}
	if m.Kind == types.TimestampTZ {
		e.zoned.note(at)
	} else {
		e.unzoned.note(at)
	}
}

func (e *evidence) addShortYear(year, thisYear int, at witness) {
	const plannedYears = 10
	e.set(shortYears, year != 0)
	e.set(otherCentury, year != 0 && year != timefmt.FullYear(year%100, timefmt.FirstShortYear))
	if year != 0 && year < 2000 {
		e.past.note(at)
	}
	if year > thisYear {
		e.ahead.note(at)
	}
	if year > thisYear+plannedYears {
		e.farAhead.note(at)
	}
}

// countCommas goes over a page again, since the kernels count only what they convert.
func (e *evidence) countCommas(cells *vector.Vector) {
	for i := range cells.Len() {
		if whole, fraction, found := bytes.Cut(cells.Bytes(i), []byte(",")); found {
			e.commas++
			e.set(sureCommas, len(fraction) > 0 && (fraction[0] == '0' || bytes.ContainsAny(whole, ".- ")))
		}
	}
}

// isCodes reports whether only doubtful spellings set the numbers apart from plain digits.
func (e *evidence) isCodes(doubtful traits) bool {
	return e.has(doubtful) && !e.has(sureNumbers) && !e.hasStrayExponents()
}

// hasStrayExponents reports whether cells such as 12E3 are too rare for the column to hold hexadecimal codes.
func (e *evidence) hasStrayExponents() bool {
	const rare = 100
	return e.doubts > 0 && e.doubts == e.exponents && rare*e.doubts <= e.numbers
}

// isDoubles reports whether each number is a DOUBLE, and not just by chance.
func (e *evidence) isDoubles() bool { return e.fidelity == cell.Exact || e.fidelity == cell.Noisy }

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

func (e *evidence) witnesses() [15]*witness {
	return [...]*witness{
		&e.rounded, &e.likelyCode, &e.credit, &e.tooFine, &e.past, &e.ahead, &e.farAhead,
		&e.notNumber, &e.notMoment, &e.notBoolean, &e.padded, &e.nonFinite, &e.yearFirst, &e.zoned, &e.unzoned,
	}
}

func (e *evidence) merge(page *evidence) {
	e.values += page.values
	e.numbers += page.numbers
	e.moments += page.moments
	e.booleans += page.booleans
	e.codes += page.codes
	e.doubts += page.doubts
	e.credits += page.credits
	e.exponents += page.exponents
	e.commas += page.commas
	e.traits |= page.traits
	e.fidelity = max(e.fidelity, page.fidelity)
	e.widths.merge(page.widths)
	e.marks.merge(&page.marks)
	theirs := page.witnesses()
	for i, w := range e.witnesses() {
		w.merge(theirs[i])
	}
	for spelling := range e.orders {
		e.orders[spelling].merge(&page.orders[spelling])
	}
	e.firstFields.merge(page.firstFields)
	e.lastFields.merge(page.lastFields)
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
