package infer

import (
	"strings"

	"example.com/tablefs/format/types"
)

const (
	narrowDigits = 18 // the most that a DECIMAL holds in 64 bits
	moneyScale   = 4  // amounts with no more decimals than this stay exact, however long
)

// verdict is the outcome for one column, on the evidence so far.
type verdict struct {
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

func judge(column *types.Column, e *evidence, c context) verdict {
	v := verdict{reading: Reading{typ: column.Type, rules: c.rules, declared: column.Declared, notNull: column.NotNull}}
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
	if v.fallBack(e.notMoment) || v.fallBack(e.orders.misfit(c.forcedOrder())) {
		return
	}
	if e.zoned.seen() && e.unzoned.seen() {
		v.fallBack(later(e.zoned, e.unzoned))
	}
}

func (v *verdict) inferNumber(e *evidence, c context) {
	v.readMark(e, c)
	v.reading.unit = string(e.units[0].unit)
	typ, fits := numberType(e, &e.sizes[v.reading.mark])
	v.reading.typ = typ
	switch {
	case e.padded.seen() && (!e.widths.varies() || 2*e.codes >= e.numbers) && !e.notNumber.seen():
		v.toText(nil)
	case v.fallBack(e.notNumber), v.fallBack(e.padded), v.fallBack(e.units[1].witness), v.fallBack(e.marks.misfit(c.forcedMark())):
	case e.has(maybeCodes|likelyCodes) && !e.has(sureNumbers):
		v.toText(nil)
	case !e.units[0].seen() && !e.has(notANumber): // only words such as INF
		v.toText(nil)
	case c.Delimiter == ',' && c.DecimalMark == 0 && c.marks.split() && v.reading.mark == 1:
		v.toText(nil) // beside decimal points, "1,2" is a list
	case !fits:
		v.toText(e.nonFinite.text)
	}
}

// numberType returns the type that keeps every number, or false if none does.
func numberType(e *evidence, s *size) (types.Type, bool) {
	precision := s.whole + s.scale.most
	floatPrinted := s.scale.varies() && s.scale.most > moneyScale && (s.written >= doubleDigits || precision > narrowDigits)
	// R writes 100000 as 1e+05. From twelve digits on, an exponent is a spreadsheet's rounding.
	const longestUnrounded = 11
	needsDouble := e.has(scientific) && (s.scale.most > 0 || s.whole > longestUnrounded) || e.nonFinite.seen() || precision > types.MaxPrecision
	switch {
	case needsDouble && e.fidelity != lossy, floatPrinted && e.fidelity == exact:
		return types.Of(types.Double), true
	case e.nonFinite.seen() || precision > types.MaxPrecision:
		return types.Of(types.BigInt), false
	case s.scale.most == 0 && !e.has(pastInt64):
		return types.Of(types.BigInt), true
	}
	return types.DecimalOf(precision, s.scale.most), true
}

func (v *verdict) readMark(e *evidence, c context) {
	side, ambiguous := c.chooseMark(e)
	v.reading.mark = side
	v.refuse(ambiguous, "leaves it unclear whether the decimal mark is a point or a comma; set decimal_mark to point or comma")
}

func (v *verdict) readOrder(e *evidence, c context) {
	side, ambiguous := c.chooseOrder(e)
	v.reading.order = side
	v.refuse(ambiguous, "leaves it unclear whether the day or the month comes first; set date_order to dmy or mdy")
	// Days vary more than years do.
	if !e.has(notYearFirst) && e.lastFields.spread() > e.firstFields.spread() && c.DateOrder == "" && c.Earlier.DateOrder == "" {
		v.refuse(e.yearFirst, "may start with its year; if so, set date_format (such as yy/MM/dd), or else set date_order to dmy")
	}
}
