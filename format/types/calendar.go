package types

// Dates run from 0001-01-01 to 9999-12-31, so that every year prints as four digits.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerDay    = 86_400 * MicrosPerSecond

	MinDate      = -719_162
	MaxDate      = 2_932_896
	MinTimestamp = MinDate * MicrosPerDay
	MaxTimestamp = (MaxDate+1)*MicrosPerDay - 1
)

// The arithmetic counts years from March, which puts each leap day last.
const daysFromMarchOfYearZero = 719_468

var longestMonth = [13]uint8{0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// DateOf returns the DATE of a calendar day, or false if there is no such day.
func DateOf(year, month, day int) (int64, bool) {
	if year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > int(longestMonth[month]) {
		return 0, false
	}
	if month == 2 && day == 29 && (year%4 != 0 || year%100 == 0 && year%400 != 0) {
		return 0, false
	}
	y, m := uint32(year), uint32(month)
	if m < 3 {
		y, m = y-1, m+12
	}
	days := y*365 + y/4 - y/100 + y/400 + (153*(m-3)+2)/5 + uint32(day) - 1
	return int64(days) - daysFromMarchOfYearZero, true
}

// Civil is the inverse of DateOf.
func Civil(date int64) (year, month, day int) {
	quarters := 4*uint32(date+daysFromMarchOfYearZero) + 3
	century, inCentury := quarters/146_097, quarters%146_097|3
	dayOfYear := inCentury % 1461 / 4
	y, m := 100*century+inCentury/1461, (5*dayOfYear+2)/153
	d := dayOfYear - (153*m+2)/5 + 1
	if m >= 10 {
		return int(y + 1), int(m - 9), int(d)
	}
	return int(y), int(m + 3), int(d)
}

// SplitTimestamp returns a timestamp's DATE and its microseconds since midnight.
func SplitTimestamp(micros int64) (date, sinceMidnight int64) {
	sinceFirst := micros - MinTimestamp
	return sinceFirst/MicrosPerDay + MinDate, sinceFirst % MicrosPerDay
}
