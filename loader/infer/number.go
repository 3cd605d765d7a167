package infer

import (
	"bytes"
	"math"
	"net/netip"
	"slices"
)

// doubt is how much a number's spelling suggests that it is something else.
type doubt uint8

const (
	plainDigits  doubt = iota
	surelyNumber       // a minus, a fraction, a unit: nobody writes a code so
	maybeCode          // +49, (5), 1., 123 456 789
	likelyCode         // +4930123456, 12E3, an integer too long for a BIGINT
)

// number is a cell that reads as a number under at least one decimal mark.
type number struct {
	valid    [2]bool // by side, as marks
	values   [2]decimal
	unit     []byte
	negative bool
	padded   bool // with leading zeros
	doubt    doubt

	scientific bool
	nonFinite  float64 // NaN or an infinity; otherwise 0
}

func (n *number) isFinite() bool { return n.nonFinite == 0 }

func (n *number) parse(text []byte) bool {
	n.unit, n.negative, n.padded, n.scientific, n.doubt = nil, false, false, false, plainDigits
	if n.nonFinite = parseNonFinite(text); !n.isFinite() {
		n.valid = [2]bool{true, true}
		return true
	}
	prefix, body, suffix := cutBody(text)
	if len(body) == 0 {
		return false
	}
	exponent, suffix := n.cutExponent(body, suffix)
	if !n.parseAffixes(prefix, suffix) || !n.parseBody(body, exponent) {
		return false
	}
	n.weigh(prefix, body)
	return true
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

func (n *number) cutExponent(body, suffix []byte) (exponent int, rest []byte) {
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
	n.scientific, n.doubt = true, surelyNumber
	if !signed && !hasMark(body) && (len(body) > 1 || suffix[0] == 'E') {
		n.doubt = likelyCode
	}
	if negative {
		return -atoi(digits), rest
	}
	return atoi(digits), rest
}

// parseAffixes reads the sign and the unit around the digits. Accountants write
// a minus as brackets, and some systems put it last.
func (n *number) parseAffixes(prefix, suffix []byte) bool {
	if len(prefix)+len(suffix) == 0 {
		return true
	}
	if string(suffix) == "." {
		suffix, n.doubt = nil, max(n.doubt, maybeCode)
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
		n.negative, n.doubt = true, max(n.doubt, maybeCode)
	} else {
		prefix = n.cutSign(prefix)
	}
	ok := len(prefix) == 0 || len(suffix) == 0
	if ok && len(prefix) > 0 {
		n.unit, ok = unitBefore(prefix)
	} else if ok && len(suffix) > 0 {
		n.unit, ok = unitAfter(suffix)
	}
	return ok
}

// cutSign removes a sign from either side of a currency.
func (n *number) cutSign(prefix []byte) []byte {
	for _, sign := range [...]string{"-", "−", "+"} {
		rest, found := bytes.CutPrefix(prefix, []byte(sign))
		if !found {
			rest, found = bytes.CutSuffix(prefix, []byte(sign))
		}
		if found {
			n.negative = sign != "+"
			return rest
		}
	}
	return prefix
}

func (n *number) parseBody(body []byte, exponent int) bool {
	for side, mark := range marks {
		if side > 0 && !hasMark(body) {
			n.valid[side], n.values[side] = n.valid[0], n.values[0]
			break
		}
		value := &n.values[side]
		n.valid[side] = value.parse(body, mark) && (!n.scientific || !value.grouped)
		value.scale -= exponent
	}
	n.padded = len(body) > 1 && body[0] == '0' && isDigit(body[1])
	return n.valid[0] || n.valid[1]
}

// value returns the digits under some mark that fits.
func (n *number) value() *decimal {
	if n.valid[0] {
		return &n.values[0]
	}
	return &n.values[1]
}

// weigh settles n.doubt.
func (n *number) weigh(prefix, body []byte) {
	const shortestPhone = 7
	value, plus := n.value(), string(prefix) == "+"
	switch {
	case len(n.unit) > 0, value.marked, n.negative && n.doubt == plainDigits:
		n.doubt = surelyNumber
	case n.scientific:
	case plus && value.count >= shortestPhone && !hasMark(body), !value.grouped && !value.fitsInt64(n.negative):
		n.doubt = likelyCode
	case value.grouped && looksLikeID(body), plus && !value.grouped:
		n.doubt = maybeCode
	case value.grouped:
		n.doubt = surelyNumber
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
