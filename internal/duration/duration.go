// Package duration reads lengths of time as users write them.
package duration

import (
	"math"
	"strconv"
	"strings"
	"time"

	"example.com/tablefs/internal/fault"
)

const day = 24 * time.Hour

// A month and a year are as long as the longest, so that nothing is given up, or called late, too soon.
var units = map[string]time.Duration{
	"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": day, "week": 7 * day, "month": 31 * day, "year": 366 * day,
	"s": time.Second, "h": time.Hour, "d": day,
}

// Parse reads a value such as "30 days" for the setting of some name. Only 0 needs no unit.
func Parse(setting, text string) (time.Duration, error) {
	value := strings.ToLower(strings.TrimSpace(text))
	if value == "0" {
		return 0, nil
	}
	name := strings.TrimLeft(value, "0123456789")
	count, err := strconv.ParseInt(value[:len(value)-len(name)], 10, 64)
	if name = strings.TrimSpace(name); len(name) > len("ms") {
		name = strings.TrimSuffix(name, "s")
	}
	unit, known := units[name]
	if err != nil || !known || count > math.MaxInt64/int64(unit) {
		return 0, fault.Invalid.Errorf("%s cannot be %.80q; use a whole number of seconds, minutes, hours, days, weeks, months or years, "+
			"as in '30 days', up to 290 years", setting, text)
	}
	return time.Duration(count) * unit, nil
}
