package infer

import (
	"time"
	_ "time/tzdata" // so that zones are known on a host that has none

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// loadZone refuses the names that stand for the host's own zone, under which a
// file would load differently from one machine to the next.
func loadZone(name string) (*time.Location, error) {
	if name != "" && name != "Local" && 'A' <= name[0] && name[0] <= 'Z' {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone, nil
		}
	}
	return nil, fault.Invalid.Errorf("time_zone cannot be %q; give a name such as UTC, Europe/Paris or America/New_York", name)
}

// instantIn finds when a zone's clocks showed a time. There is no such instant
// if they skipped it, and no telling which is meant if they showed it twice.
func instantIn(zone *time.Location, clock int64) (micros int64, certain bool) {
	offsetAt := func(micros int64) int64 {
		_, seconds := time.UnixMicro(micros).In(zone).Zone()
		return int64(seconds) * types.MicrosPerSecond
	}
	before, after := offsetAt(clock-types.MicrosPerDay), offsetAt(clock+types.MicrosPerDay)
	micros, certain = clock-before, true
	if before != after {
		fitsBefore, fitsAfter := offsetAt(clock-before) == before, offsetAt(clock-after) == after
		if certain = fitsBefore != fitsAfter; fitsAfter {
			micros = clock - after
		}
	}
	return micros, certain && micros >= types.MinTimestamp && micros <= types.MaxTimestamp
}
