package cell

import (
	"bytes"
	"math"
	"net/netip"
	"slices"
)

// Doubt is how much a number's spelling suggests that it is something else.
type Doubt uint8

// The degrees of doubt.
const (
	PlainDigits  Doubt = iota
	SurelyNumber       // a minus, a fraction, a unit: nobody writes a code so
	MaybeCode          // +49, (5), 1., 123 456 789
	LikelyCode         // +4930123456, 12E3, an integer too long for a BIGINT
)

// Entry is the side of an account that follows an amount.
type Entry uint8

// As on a bank statement, a debit is negative.
const (
	NoEntry Entry = iota
	Debit
	Credit
)

// Marks are the decimal marks. A side is an index of this array, and of all that is kept per mark.
var Marks = [2]byte{'.', ','}

// Number is a cell that reads as a number under at least one decimal mark.
type Number struct {
	Valid    [2]bool // by side, as Marks
	Values   [2]Decimal
	Unit     []byte
	Negative bool
	Padded   bool // with leading zeros
	Doubt    Doubt

	Scientific bool
	Rounded    bool // as a spreadsheet shortens a long whole number: 4.00638E+12
	Entry      Entry
	NonFinite  float64 // NaN or an infinity; otherwise 0
}

// IsFinite is false for NaN and the infinities, which have no digits.
func (n *Number) IsFinite() bool { return n.NonFinite == 0 }

// Parse reads text that has no padding.
func (n *Number) Parse(text []byte) bool {
	n.Rounded, n.Entry = false, NoEntry
	n.Unit, n.Negative, n.Padded, n.Scientific, n.Doubt = nil, false, false, false, PlainDigits
	if n.NonFinite = parseNonFinite(text); !n.IsFinite() {
		n.Valid = [2]bool{true, true}
		return true
	}
	prefix, body, suffix := cutBody(text)
	if len(body) == 0 {
		return n.parseAccountingZero(text)
	}
	exponent, rest := n.cutExponent(body, suffix)
	if !n.parseAffixes(prefix, n.cutEntry(rest)) || !n.parseBody(body, exponent) {
		return false
	}
	if n.Entry != NoEntry {
		if n.Negative || !hasMark(body) { // 12 DR is as likely an address
			return false
		}
		n.Negative = n.Entry == Debit
	}
	n.Rounded = n.Scientific && n.looksRounded(suffix)
	n.weigh(prefix, body)
	return true
}

// parseAccountingZero reads a currency and a dash, which is how spreadsheets show no money.
func (n *Number) parseAccountingZero(text []byte) bool {
	unit := bytes.Trim(text, "- ")
	if bytes.Count(text, []byte("-")) != 1 || len(unit) == 0 || !IsCurrencySign(unit) {
		return false
	}
	n.Unit, n.Doubt = unit, SurelyNumber
	return n.parseBody([]byte("0"), 0)
}

// LongestUnrounded is the most digits that spreadsheets write out in a whole number.
const LongestUnrounded = 11

// looksRounded leaves out 1e+12, which is how R writes that very number.
func (n *Number) looksRounded(exponent []byte) bool {
	const mostShown = 6
	value := n.Value()
	return exponent[1] == '+' && value.Whole() > LongestUnrounded && value.Count > 0 && value.Count <= mostShown && (value.marked || exponent[0] == 'E')
}

func (n *Number) cutEntry(suffix []byte) (rest []byte) {
	switch at := max(len(suffix)-2, 0); {
	case at > 0 && isLetter(suffix[at-1]): // a currency, such as IDR
		return suffix
	case isAnyOf(suffix[at:], "DR"):
		n.Entry = Debit
	case isAnyOf(suffix[at:], "CR"):
		n.Entry = Credit
	default:
		return suffix
	}
	return bytes.TrimRight(suffix[:len(suffix)-2], " ")
}

func parseNonFinite(text []byte) float64 {
	sign := 1
	if skip(&text, "-") {
		sign = -1
	} else {
		skip(&text, "+")
	}
	switch string(text) {
	case "NaN", "nan", "NAN":
		return math.NaN()
	case "inf", "Inf", "INF", "Infinity", "infinity":
		return math.Inf(sign)
	}
	return 0
}

// cutBody finds the digits and the separators between them.
func cutBody(text []byte) (prefix, body, suffix []byte) {
	const longestPrefix = 12
	start := 0
	for start < len(text) && !isDigit(text[start]) {
		if start++; start > longestPrefix {
			return nil, nil, nil
		}
	}
	end := start
	for end < len(text) {
		next := end
		if !isDigit(text[end]) {
			next += separatorLen(text[end:])
		}
		if next == len(text) || !isDigit(text[next]) {
			break
		}
		end = next + 1
	}
	if start > 0 && end > start && isMark(text[start-1]) && (start == 1 || !isLetter(text[start-2])) {
		start--
	}
	return text[:start], text[start:end], text[end:]
}

func isMark(b byte) bool { return b == '.' || b == ',' }

func hasMark(body []byte) bool { return slices.ContainsFunc(body, isMark) }

// separatorLen measures the mark or thousands separator that text starts with, if any.
func separatorLen(text []byte) int {
	if b := text[0]; isMark(b) || b == ' ' || b == '\'' {
		return 1
	}
	for _, separator := range [...]string{"\u00a0", "\u202f", "\u2009", "’"} {
		if skip(&text, separator) {
			return len(separator)
		}
	}
	return 0
}

func (n *Number) cutExponent(body, suffix []byte) (exponent int, rest []byte) {
	rest = suffix
	if !skip(&rest, "e") && !skip(&rest, "E") {
		return 0, suffix
	}
	negative := skip(&rest, "-")
	signed := negative || skip(&rest, "+")
	digits, rest := cutRun(rest, isDigit)
	if len(digits) == 0 || len(digits) > 3 {
		return 0, suffix
	}
	n.Scientific, n.Doubt = true, SurelyNumber
	if !signed && !hasMark(body) && (len(body) > 1 || suffix[0] == 'E') {
		n.Doubt = LikelyCode
	}
	if negative {
		return -atoi(digits), rest
	}
	return atoi(digits), rest
}

// parseAffixes reads the sign and the unit around the digits. Accountants write
// a minus as brackets, and some systems put it last.
func (n *Number) parseAffixes(prefix, suffix []byte) bool {
	if len(prefix)+len(suffix) == 0 {
		return true
	}
	if string(suffix) == "." {
		suffix, n.Doubt = nil, max(n.Doubt, MaybeCode)
	}
	var signed bool
	if open := bytes.IndexByte(prefix, '('); open >= 0 && (open == 0 || open == len(prefix)-1) {
		prefix = bytes.Trim(prefix, "(")
		if suffix, signed = bytes.CutSuffix(suffix, []byte(")")); !signed {
			return false
		}
	} else {
		suffix, signed = bytes.CutSuffix(suffix, []byte("-"))
	}
	if signed {
		n.Negative, n.Doubt = true, max(n.Doubt, MaybeCode)
	} else {
		prefix = n.cutSign(prefix)
	}
	ok := len(prefix) == 0 || len(suffix) == 0
	if ok && len(prefix) > 0 {
		n.Unit, ok = unitBefore(prefix)
	} else if ok && len(suffix) > 0 {
		n.Unit, ok = unitAfter(suffix)
	}
	return ok
}

// cutSign removes a sign from either side of a currency.
func (n *Number) cutSign(prefix []byte) []byte {
	for _, sign := range [...]string{"-", "−", "+"} {
		rest, found := bytes.CutPrefix(prefix, []byte(sign))
		if !found {
			rest, found = bytes.CutSuffix(prefix, []byte(sign))
		}
		if found {
			n.Negative = sign != "+"
			return rest
		}
	}
	return prefix
}

func (n *Number) parseBody(body []byte, exponent int) bool {
	for side, mark := range Marks {
		if side > 0 && !hasMark(body) {
			n.Valid[side], n.Values[side] = n.Valid[0], n.Values[0]
			break
		}
		value := &n.Values[side]
		n.Valid[side] = value.parse(body, mark) && (!n.Scientific || !value.grouped)
		value.Scale -= exponent
	}
	n.Padded = len(body) > 1 && body[0] == '0' && isDigit(body[1])
	return n.Valid[0] || n.Valid[1]
}

// Value returns the digits under some mark that fits.
func (n *Number) Value() *Decimal {
	if n.Valid[0] {
		return &n.Values[0]
	}
	return &n.Values[1]
}

// weigh settles n.Doubt.
func (n *Number) weigh(prefix, body []byte) {
	const shortestPhone = 7
	value, plus := n.Value(), string(prefix) == "+"
	switch {
	case len(n.Unit) > 0, value.marked, n.Negative && n.Doubt == PlainDigits:
		n.Doubt = SurelyNumber
	case n.Scientific:
	case plus && value.Count >= shortestPhone && !hasMark(body), !value.grouped && !value.FitsInt64(n.Negative):
		n.Doubt = LikelyCode
	case value.grouped && looksLikeID(body), plus && !value.grouped:
		n.Doubt = MaybeCode
	case value.grouped:
		n.Doubt = SurelyNumber
	}
}

// looksLikeID spots groups of three that are more often a phone number or a
// network address than an amount.
func looksLikeID(body []byte) bool {
	if len(body) == len("192.168.100.200") {
		_, err := netip.ParseAddr(string(body))
		return err == nil
	}
	return len(body) == len("123 456 789") && body[3] == ' '
}
