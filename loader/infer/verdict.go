package infer

import (
	"bytes"
	"fmt"
	"strings"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/types"
)

const (
	narrowDigits = 18 // the most that a DECIMAL holds in 64 bits
	moneyScale   = 4  // amounts with no more decimals than this stay exact, however long
)

// verdict is the outcome for one column, on the evidence so far.
type verdict struct {
	subject subject
	reading Reading
	odd     string
	// almost is the reading that most cells of a text column would fit. Its
	// kernel gathers the evidence until the column is settled as text.
	almost Reading

	refused witness
	reason  string
}

func (v *verdict) refuse(at witness, reason string) {
	if at.seen() {
		v.refused, v.reason = at, reason
	}
}

// fallBack makes the column text because of one cell, if it was seen.
func (v *verdict) fallBack(odd witness) bool {
	if odd.seen() {
		v.toText(odd.text)
	}
	return odd.seen()
}

func (v *verdict) toText(odd []byte) {
	const longestExample = 80
	text := Reading{typ: types.Of(types.String), rules: v.reading.rules, notNull: v.reading.notNull}
	*v = verdict{reading: text, almost: v.reading, odd: strings.ToValidUTF8(string(odd[:min(len(odd), longestExample)]), "")}
}

func judge(of *column, e *evidence, c context) verdict {
	column := &of.Column
	v := verdict{subject: of.subject, reading: Reading{typ: column.Type, rules: c.rules, declared: column.Declared, notNull: column.NotNull}}
	switch {
	case column.Type.IsNested():
		v.reading.typ = e.shape.widen(column.Type)
	case column.Type.IsText():
		// A column that had held only NA is no longer in doubt once it holds words.
		if !awaitsWords(column) || e.values == 0 || e.values == max(e.numbers, e.moments, e.booleans) && !e.has(plainText) {
			v.odd = column.Odd
		}
	case column.Type.IsNumber():
		v.keepNumber(column, e, c)
	case column.Type.IsTime():
		v.keepTime(e, c)
	case column.Type.Kind == types.Null:
		v.infer(e, c)
	}
	return v
}

func awaitsWords(column *types.Column) bool { return column.Odd == "NA" }

// infer chooses the type of a column that has none yet.
func (v *verdict) infer(e *evidence, c context) {
	most := max(e.numbers, e.moments, e.booleans)
	switch {
	case e.shape != nil:
		v.inferNested(e)
	case e.values == 0 && !e.has(plainText):
		if e.has(nullWords) && !e.has(sureNulls) && c.NullValues == nil {
			v.toText([]byte("NA"))
		}
	case e.has(plainText) || 2*most <= e.values:
		v.toText(nil)
	case most == e.moments:
		v.inferTime(e, c)
	case most == e.numbers:
		v.inferNumber(e, c)
	default:
		v.reading.typ = types.Of(types.Boolean)
		v.fallBack(e.notBoolean)
	}
}

func (v *verdict) inferTime(e *evidence, c context) {
	v.readOrder(e, c)
	switch {
	case e.zoned.seen():
		v.reading.typ = types.Of(types.TimestampTZ)
	case e.has(localClocks):
		v.reading.typ = types.Of(types.Timestamp)
	default:
		v.reading.typ = types.Of(types.Date)
	}
	if v.fallBack(e.notMoment) {
		return
	}
	for spelling := range e.orders {
		if v.fallBack(e.orders[spelling].misfit(c.forcedOrder())) {
			return
		}
	}
	switch {
	case e.zoned.seen() && e.unzoned.seen():
		v.fallBack(later(e.zoned, e.unzoned))
	case e.tooFine.seen() && !c.RoundTimestamps:
		v.toText(nil)
	}
}

func (v *verdict) inferNumber(e *evidence, c context) {
	v.readMark(e, c)
	v.reading.unit = string(e.units[0].unit)
	size := &e.sizes[v.reading.mark]
	typ, fits := numberType(e, size)
	v.reading.typ = typ
	switch {
	case e.padded.seen() && (!e.widths.varies() || 2*e.codes >= e.numbers) && !e.notNumber.seen():
		v.toText(nil)
	case v.fallBack(e.notNumber), v.fallBack(e.padded), v.fallBack(e.units[1].witness), v.fallBack(e.marks.misfit(c.forcedMark())):
	case e.isCodes(maybeCodes | likelyCodes):
		v.toText(nil)
	case !e.units[0].seen() && !e.has(notANumber): // only words such as INF
		v.toText(nil)
	case c.mayHoldLists(e):
		v.toText(e.marks.only[1].text)
	case v.fallBack(c.unsignedCredit(e, false)):
	case !fits:
		v.toText(e.nonFinite.text)
	case e.rounded.seen() && (typ.IsExact() || size.scale.most == 0 && (v.subject == codes || e.widths.most > cell.LongestUnrounded)):
		v.toText(e.rounded.text) // its neighbours, or its name, say that the lost digits mattered
	case v.subject == codes && size.scale.varies() && !c.Literal:
		v.toText(nil) // 1.1 and 1.10 are two versions
	}
}

// numberType returns the type that keeps every number, or false if none does.
func numberType(e *evidence, s *size) (types.Type, bool) {
	precision := s.whole + s.scale.most
	floatPrinted := s.scale.varies() && s.scale.most > moneyScale && (s.written >= cell.DoubleDigits || precision > narrowDigits)
	// R writes 100000 as 1e+05. From twelve digits on, an exponent is a sign of rounding.
	needsDouble := e.has(scientific) && (s.scale.most > 0 || s.whole > cell.LongestUnrounded && !e.hasStrayExponents()) ||
		e.nonFinite.seen() || precision > types.MaxPrecision
	switch {
	case needsDouble && e.fidelity != cell.Lossy, floatPrinted && e.isDoubles():
		return types.Of(types.Double), true
	case e.nonFinite.seen() || precision > types.MaxPrecision:
		return types.Of(types.BigInt), false
	case s.scale.most == 0 && !e.has(pastInt64):
		return types.Of(types.BigInt), true
	}
	return types.DecimalOf(precision, s.scale.most), true
}

func (v *verdict) readMark(e *evidence, c context) {
	lean := c.markLean(e)
	side, ambiguous := e.marks.choose(c.forcedMark(), c.marks.side(), lean.side)
	if v.reading.mark = side; c.contrary {
		ambiguous = e.marks.either
	}
	v.refuseAmbiguous(ambiguous, lean, "the decimal mark is a point or a comma", "decimal_mark to point or comma")
}

func (v *verdict) refuseAmbiguous(at witness, lean lean, question, remedy string) {
	if !at.seen() {
		return
	}
	if lean.disputed {
		question += ", and the table has had files that were written otherwise"
	}
	v.refuse(at, "leaves it unclear whether "+question+"; set "+remedy)
}

func (v *verdict) readOrder(e *evidence, c context) {
	v.readCentury(e, c)
	remembered := false
	for spelling := range e.orders {
		lean := c.orderLean(spelling)
		side, ambiguous := e.orders[spelling].choose(c.forcedOrder(), c.orders[spelling].side(), lean.side)
		v.reading.orders[spelling] = side
		v.refuseAmbiguous(ambiguous, lean, "the day or the month comes first", "date_order to dmy or mdy")
		remembered = remembered || lean.side != unknown && e.orders[spelling].matters()
	}
	// Days vary more than years do.
	suggested := e.lastFields.spread() > e.firstFields.spread() && !remembered
	if at := e.yearFirst; at.seen() && !e.has(notYearFirst) && c.DateOrder == "" && (suggested || c.Earlier.YearFirst) {
		v.refuse(at, fmt.Sprintf("may start with its year; if so, set date_format to yy%[1]cMM%[1]cdd, with any time of day after it, or else set date_order to dmy",
			at.text[max(0, bytes.IndexAny(at.text, cell.Separators))]))
	}
}

// readCentury refuses a two-digit year that is more likely past than to come, or could as well be.
func (v *verdict) readCentury(e *evidence, c context) {
	doubtful := e.farAhead
	if v.subject == births || e.past.seen() {
		doubtful = e.ahead
	}
	if v.subject == deadlines || c.Earlier.OtherCentury {
		doubtful.note(e.past)
	}
	if c.Earlier.OtherCentury {
		doubtful.note(e.ahead)
	}
	if c.CenturyStart == 0 && doubtful.seen() {
		v.refuse(doubtful, fmt.Sprintf("leaves its century unclear; set century_start to the earliest year that two digits may stand for, "+
			"such as %d if no date is in the future, or 2000", c.thisYear-99))
	}
}
