package segment

import (
	"math"
	"strconv"
	"strings"
	"time"

	"example.com/tablefs/internal/fault"
)

// RetentionProperty says for how long a table can be read as it was, and brought back.
const RetentionProperty = "retention"

var retentionUnits = map[string]time.Duration{
	"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour, "week": 7 * 24 * time.Hour,
	"s": time.Second, "h": time.Hour, "d": 24 * time.Hour,
}

// ParseRetention reads a value such as "30 days". Only 0 needs no unit.
func ParseRetention(text string) (time.Duration, error) {
	value := strings.ToLower(strings.TrimSpace(text))
	if value == "0" {
		return 0, nil
	}
	name := strings.TrimLeft(value, "0123456789")
	count, err := strconv.ParseInt(value[:len(value)-len(name)], 10, 64)
	if name = strings.TrimSpace(name); len(name) > len("ms") {
		name = strings.TrimSuffix(name, "s")
	}
	unit, known := retentionUnits[name]
	if err != nil || !known || count > math.MaxInt64/int64(unit) {
		return 0, fault.Invalid.Errorf("retention cannot be %.80q; use a whole number of seconds, minutes, hours, days or weeks, "+
			"as in '30 days', up to 290 years", text)
	}
	return time.Duration(count) * unit, nil
}

// Retention is how long the table keeps a version after the next has replaced it.
func (s *Snapshot) Retention() time.Duration { return s.state.definition.retention() }

func (d *definition) retention() time.Duration {
	if retention, err := ParseRetention(d.Properties[RetentionProperty]); err == nil {
		return retention
	}
	return Retention
}

// Now is the time by the store's clock, which dates versions and ends their retention.
func (s *Store) Now() time.Time {
	if s.clock != nil {
		return s.clock()
	}
	return time.Now()
}

// OldestRetained is the first version that the table's retention still covers.
func (t *Table) OldestRetained() (uint64, error) {
	st, err := t.read()
	if err != nil {
		return 0, err
	}
	return t.oldestRetained(st)
}

// oldestRetained is the version that was the latest when the period of retention began.
func (t *Table) oldestRetained(st *state) (uint64, error) {
	retention := st.definition.retention()
	if retention == 0 {
		return st.version, nil
	}
	return t.versionAt(st, t.store.Now().Add(-retention))
}

// versionAt is the version that was the latest at a time, or 0 before the first commit.
func (t *Table) versionAt(st *state, at time.Time) (version uint64, err error) {
	switch {
	case !st.time.After(at):
		return st.version, nil
	case t.created.After(at):
		return 0, nil
	}
	err = t.walk(st, nil, func(e *entry) bool {
		if e.alters && !e.Time.After(at) {
			version = e.Version
		}
		return version == 0
	})
	return version, err
}
