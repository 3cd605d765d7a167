package cell

import (
	"bytes"
	"slices"

	"example.com/tablefs/format/timefmt"
	"example.com/tablefs/format/types"
)

// zones has the abbreviations that exports use for one offset, though PST is also heard in Manila.
// BST, CST, IST and their like commonly have several.
var zones = map[string]string{
	"EST": "-05", "EDT": "-04", "CDT": "-05", "MST": "-07", "MDT": "-06", "PST": "-08", "PDT": "-07",
	"AKST": "-09", "AKDT": "-08", "HST": "-10", "WET": "+00", "WEST": "+01", "CET": "+01", "CEST": "+02",
	"MEZ": "+01", "MESZ": "+02", "EET": "+02", "EEST": "+03", "SAST": "+02", "HKT": "+08", "SGT": "+08",
	"JST": "+09", "KST": "+09", "AWST": "+08", "AEST": "+10", "AEDT": "+11", "NZST": "+12", "NZDT": "+13",
}

// parseClock reads the time after a date. It respells the looser forms (7:05 PM,
// 10.30.15, a decimal comma, GMT) for types.ParseClock.
func (m *Moment) parseClock(text []byte) (micros int64, ok bool) {
	// Web servers put a colon before the time, and Db2 a dash, but a dash could also start an offset.
	afterDash := skip(&text, "-")
	_ = afterDash || skip(&text, "T") || skip(&text, ":") || skip(&text, " at") || skip(&text, ",")
	hourText, text := cutRun(bytes.TrimLeft(text, " "), isDigit)
	minutes, text := cutRun(text, func(b byte) bool { return isDigit(b) || b == ':' || isMark(b) })
	hour, zone, ok := cutHalfOfDay(atoi(hourText), bytes.TrimSpace(text))
	if !ok || len(hourText) < 1 || len(hourText) > 2 {
		return 0, false
	}
	const withSeconds = len(":30:15")
	var fraction int
	if len(minutes) > withSeconds+1 && isMark(minutes[withSeconds]) {
		digits, rest := cutRun(minutes[withSeconds+1:], isDigit)
		if len(rest) > 0 {
			return 0, false
		}
		fraction, m.Rounded = timefmt.Fraction(digits)
		minutes = minutes[:withSeconds]
	}
	var buf [longestMoment]byte
	plain := append(append(buf[:0], '0'+byte(hour/10), '0'+byte(hour%10)), minutes...)
	if len(minutes) == withSeconds && minutes[0] == '.' && minutes[3] == '.' {
		plain[2], plain[5] = ':', ':'
	} else if afterDash || slices.ContainsFunc(minutes, isMark) {
		return 0, false
	}
	micros, m.Kind, ok = types.ParseClock(appendOffset(plain, zone))
	return micros + int64(fraction), ok
}

// cutHalfOfDay applies an AM or a PM, if there is one.
func cutHalfOfDay(hour int, text []byte) (_ int, rest []byte, ok bool) {
	half, rest := cutRun(text, isLetter)
	if !isAnyOf(half, "am", "pm") {
		return hour, text, true
	}
	ok = hour >= 1 && hour <= 12
	if hour %= 12; isAnyOf(half, "pm") {
		hour += 12
	}
	return hour, bytes.TrimSpace(rest), ok
}

func appendOffset(dst, zone []byte) []byte {
	if offset, known := zones[string(zone)]; known {
		return append(dst, offset...)
	}
	if (skip(&zone, "GMT") || skip(&zone, "UTC")) && len(zone) == 0 {
		return append(dst, 'Z')
	}
	return append(dst, zone...)
}
