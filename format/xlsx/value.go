package xlsx

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/nfp"

	"example.com/tablefs/format/types"
)

type cellKind uint8

const (
	empty   cellKind = iota
	text             // typed or computed as text
	typed            // a number, a boolean, a date or a time
	failure          // such as #DIV/0!
	pending          // a formula that was never calculated
)

// value spells what a cell holds.
func (w *workbook) value(c *cell, decimalMark byte) (spelled []byte, kind cellKind, err error) {
	switch {
	case c.lacksResult() || w.uncalculated && c.mayBePlaceholder():
		spelled, kind = []byte(noResult), pending
	case len(c.content) == 0:
	case c.typ == "s":
		spelled, err = w.shared.at(c.content)
		kind = text
	case c.typ == "str" || c.typ == "inlineStr":
		spelled, kind = unescape(c.content), text
	case c.typ == "e":
		spelled, kind = c.content, failure
	case c.typ == "d":
		spelled, kind = c.content, typed
	case c.typ == "b":
		var is bool
		is, err = strconv.ParseBool(string(bytes.TrimSpace(c.content)))
		spelled, kind = strconv.AppendBool(nil, is), typed
	default:
		spelled, err = w.number(c, decimalMark)
		kind = typed
	}
	if len(spelled) == 0 {
		kind = empty
	}
	return spelled, kind, err
}

// lacksResult allows for a formula whose result is empty text.
func (c *cell) lacksResult() bool {
	return c.formula && len(c.content) == 0 && (c.typ != "str" && c.typ != "inlineStr" || !c.valued)
}

// mayBePlaceholder reports whether a formula has the result that writers give when they calculate none.
func (c *cell) mayBePlaceholder() bool {
	return c.formula && (len(c.content) == 0 || (c.typ == "n" || c.typ == "str") && (string(c.content) == "0" || string(c.content) == "0.0"))
}

func (w *workbook) number(c *cell, decimalMark byte) ([]byte, error) {
	written := string(bytes.TrimSpace(c.content))
	f, err := strconv.ParseFloat(written, 64)
	if err != nil {
		return nil, fmt.Errorf("cell %s holds no number", c.name())
	}
	if c.style != 0 && w.lostStyles != nil {
		return nil, w.lostStyles
	}
	if spelled := w.moment(f, w.formatOf(c.style)); spelled != nil {
		return spelled, nil
	}
	if whole, err := strconv.ParseInt(written, 10, 64); err == nil {
		return strconv.AppendInt(nil, whole, 10), nil
	}
	return bytes.Replace(withoutNoise(f), []byte{'.'}, []byte{decimalMark}, 1), nil
}

// withoutNoise keeps the 15 digits that a spreadsheet works to, and every digit of a whole number.
func withoutNoise(f float64) []byte {
	if rounded, err := strconv.ParseFloat(strconv.FormatFloat(f, 'e', 14, 64), 64); err == nil && f != math.Trunc(f) {
		f = rounded
	}
	if size := math.Abs(f); size != 0 && (size < 1e-9 || size >= 1e18) {
		return strconv.AppendFloat(nil, f, 'e', -1, 64)
	}
	return strconv.AppendFloat(nil, f, 'f', -1, 64)
}

// numberFormat says which parts of a moment a style shows, if any.
type numberFormat struct{ date, clock, elapsed bool }

func (w *workbook) formatOf(style int) numberFormat {
	if style < 0 || style >= len(w.formats) {
		return numberFormat{}
	}
	return w.formats[style]
}

func builtInFormat(id int) numberFormat {
	within := func(first, last int) bool { return id >= first && id <= last }
	return numberFormat{ // those from 27 to 36 and from 50 up are East Asian and Thai
		date:    within(14, 17) || id == 22 || within(27, 31) || within(34, 36) || within(50, 58) || within(71, 74) || id == 77 || id == 81,
		clock:   within(18, 22) || within(32, 33) || within(45, 47) || within(75, 80),
		elapsed: id == 46 || id == 79,
	}
}

func customFormat(code string) (format numberFormat) {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	if len(sections) == 0 {
		return format
	}
	shows := func(letters string) bool {
		return slices.ContainsFunc(sections[0].Items, func(token nfp.Token) bool {
			return token.TType == nfp.TokenTypeDateTimes && strings.ContainsAny(strings.ToLower(token.TValue), letters)
		})
	}
	format.elapsed = slices.ContainsFunc(sections[0].Items, func(token nfp.Token) bool { return token.TType == nfp.TokenTypeElapsedDateTimes })
	format.clock = format.elapsed || shows("hs")
	format.date = shows("yd") || shows("m") && !format.clock
	return format
}

const (
	epoch1900 = -25569 // 1899-12-30, which allows for the 29th of February that Excel gives to 1900
	epoch1904 = -24107

	millisPerDay = types.MicrosPerDay / 1000
)

// moment spells a serial number as a date or a time, or returns nil if it is neither.
// A time of day that the format hides is kept, and so is a date.
func (w *workbook) moment(serial float64, format numberFormat) []byte {
	const firstOfMarch1900 = 61
	inRange := math.Abs(serial) < float64(types.MaxDate+1-w.epoch)
	if !format.date && !format.clock || !inRange {
		return nil
	}
	millis := int64(math.Round(serial * millisPerDay)) // a serial is no finer
	if format.elapsed || !format.date && serial < 2 {
		return spellDuration(millis)
	}
	micros := w.epoch*types.MicrosPerDay + millis*1000
	if w.epoch == epoch1900 && serial >= 1 && serial < firstOfMarch1900-1 {
		micros += types.MicrosPerDay
	}
	switch {
	case micros < types.MinTimestamp || micros > types.MaxTimestamp:
		return nil
	case format.clock || millis%millisPerDay != 0:
		return types.AppendInt(nil, types.Of(types.Timestamp), micros)
	}
	return types.AppendInt(nil, types.Of(types.Date), micros/types.MicrosPerDay)
}

func spellDuration(millis int64) (spelled []byte) {
	if millis < 0 {
		spelled, millis = []byte{'-'}, -millis
	}
	spelled = fmt.Appendf(spelled, "%02d:%02d:%02d", millis/3_600_000, millis/60_000%60, millis/1000%60)
	if millis%1000 != 0 {
		spelled = bytes.TrimRight(fmt.Appendf(spelled, ".%03d", millis%1000), "0")
	}
	return spelled
}
