package infer

import (
	"encoding/binary"
	"time"
	_ "time/tzdata"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
)

const (
	dateLength      = len("2006-01-02")
	timestampLength = len("2006-01-02 15:04:05")

	firstTabledYear = 1900
	tabledYears     = 256
)

// months holds, at 16*year+month, the day before the month's first (times 32)
// plus its length. A month that does not exist has no days.
var months = func() (table [16 * tabledYears]int32) {
	for i := range table {
		year, month := firstTabledYear+i/16, i%16
		for length := 28; length <= 31; length++ {
			if last, ok := types.DateOf(year, month, length); ok {
				table[i] = int32((int(last)-length)<<5 | length)
			}
		}
	}
	return table
}()

// scanISO converts ISO dates, or timestamps in whole seconds with no offset, by
// length. It returns how many it did before meeting something else.
func scanISO(out []int64, spans []vector.Span, data []byte, length int) int {
	const pattern, dashes = 0x2D30302D30303030, 0xFF0000FF00000000 // "0000-00-"
	out = out[:len(spans)]
	for i, span := range spans {
		text := data[span.Start:span.End]
		if len(text) != length || len(text) < dateLength {
			return i
		}
		head := binary.LittleEndian.Uint64(text) ^ pattern
		ones := uint64(text[9] - '0')
		fields := kernel.Pairs(head)
		year, month, day := fields&0xFF*100+fields>>16&0xFF-firstTabledYear, fields>>40&0xFF, uint64(text[8]-'0')*10+ones
		if !allDigits(head) || head&dashes != 0 || ones > 9 || year >= tabledYears || month >= 16 {
			return i
		}
		entry := int64(months[year*16+month])
		if day-1 >= uint64(entry&31) {
			return i
		}
		out[i] = entry>>5 + int64(day)
		if len(text) == timestampLength && !addClock(&out[i], (*[timestampLength]byte)(text)) {
			return i
		}
	}
	return len(spans)
}

// addClock turns a date into a timestamp.
func addClock(date *int64, text *[timestampLength]byte) bool {
	const pattern, colons = 0x30303A30303A3030, 0x0000FF0000FF0000 // "00:00:00"
	clock := binary.LittleEndian.Uint64(text[dateLength+1:]) ^ pattern
	fields := kernel.Pairs(clock)
	hour, minute, second := fields&0xFF, fields>>24&0xFF, fields>>48&0xFF
	*date = *date*types.MicrosPerDay + int64(hour*3600+minute*60+second)*types.MicrosPerSecond
	return allDigits(clock) && clock&colons == 0 && hour < 24 && minute < 60 && second < 60 &&
		(text[dateLength] == ' ' || text[dateLength] == 'T')
}

// time converts a date or timestamp of the scanner's own kind whose shape has been seen.
func (s *scanner) time(text []byte) (int64, bool) {
	micros, kind, ok := types.ParseTime(text)
	if !ok {
		micros, ok = s.localTime(text)
	} else if ok = kind == s.kind; ok {
		ok, s.seenTime = s.seenTime, true
	}
	if s.kind == types.Date {
		return micros / types.MicrosPerDay, ok
	}
	return micros, ok
}

// localTime reads forms such as 4/6/2021 and 04.06.2021 10:30.
func (s *scanner) localTime(text []byte) (micros int64, ok bool) {
	first, n := kernel.AppendDigits(0, text[:min(2, len(text))])
	if n == 0 || len(text) < n+len("/6/2021") || text[n] != '/' && text[n] != '.' {
		return 0, false
	}
	separator, text := text[n], text[n+1:]
	second, n := kernel.AppendDigits(0, text[:2])
	year, yearDigits := kernel.AppendDigits(0, text[n+1:])
	if text[n] != separator || yearDigits != 4 || year < 1000 || year == 9999 {
		return 0, false
	}
	fields, kind, order := [2]int{int(first), int(second)}, types.Date, s.order(separator)
	date, ok := types.DateOf(int(year), fields[1-order], fields[order])
	if clock := text[n+1+yearDigits:]; ok && len(clock) > 0 {
		micros, kind, ok = types.ParseClock(clock[1:])
		ok = ok && clock[0] == ' '
	}
	if !ok || kind != s.kind {
		return 0, false
	}
	shape := dateShape(separator, uint64(fields[order]), uint64(fields[1-order]))
	ok, s.seenDates = s.seenDates&shape != 0, s.seenDates|shape
	return date*types.MicrosPerDay + micros, ok
}

// order takes a slash or a dot.
func (s *scanner) order(separator byte) int {
	return s.orders[cell.Dotted*vector.Bit(separator == '.')]
}

// dateShape returns a bit for all that the evidence can tell about a date that does not start with its year.
func dateShape(separator byte, day, month uint64) uint64 {
	return 1 << (vector.Bit(separator == '.') | vector.Bit(day == month)<<1 | vector.Bit(day > 12)<<2)
}

// localDates converts dates such as 04/06/2021 whose shape has been seen, and
// returns how many it did before meeting something else.
func (s *scanner) localDates(out []int64, spans []vector.Span) int {
	for i, span := range spans {
		text := s.data[span.Start:span.End]
		if len(text) != dateLength || text[2] != text[5] || text[2] != '/' && text[2] != '.' {
			return i
		}
		digits := (uint64(binary.LittleEndian.Uint16(text)) | uint64(binary.LittleEndian.Uint16(text[3:]))<<16 |
			uint64(binary.LittleEndian.Uint32(text[6:]))<<32) ^ zeros
		fields, dayShift := kernel.Pairs(digits), 16*uint(s.order(text[2])&1)
		year, month, day := fields>>32&0xFF*100+fields>>48&0xFF-firstTabledYear, fields>>(16-dayShift)&0xFF, fields>>dayShift&0xFF
		if !allDigits(digits) || year >= tabledYears || month >= 16 {
			return i
		}
		entry := int64(months[year*16+month])
		if day-1 >= uint64(entry&31) || s.seenDates&dateShape(text[2], day, month) == 0 {
			return i
		}
		out[i] = entry>>5 + int64(day)
	}
	return len(spans)
}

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
