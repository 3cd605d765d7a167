package infer

import (
	"encoding/binary"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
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

// scanDates converts ISO dates, and returns how many it did before meeting something else.
func scanDates(out []int64, spans []vector.Span, data []byte) int {
	for i, span := range spans {
		if span.Len() != dateLength {
			return i
		}
		if !tabledDate(&out[i], (*[dateLength]byte)(data[span.Start:span.End])) {
			return i
		}
	}
	return len(spans)
}

func tabledDate(out *int64, text *[dateLength]byte) bool {
	const pattern, dashes = 0x2D30302D30303030, 0xFF0000FF00000000 // "0000-00-"
	head := binary.LittleEndian.Uint64(text[:]) ^ pattern
	tens, ones := uint64(text[8]-'0'), uint64(text[9]-'0')
	fields := pairs(head)
	year, month, day := fields&0xFF*100+fields>>16&0xFF-firstTabledYear, fields>>40&0xFF, tens*10+ones
	entry := int64(months[(year*16+month)%uint64(len(months))])
	*out = entry>>5 + int64(day)
	return allDigits(head) && head&dashes == 0 && ones <= 9 && year < tabledYears && month < 16 && day-1 < uint64(entry&31)
}

// scanTimestamps is scanDates for ISO timestamps in whole seconds with no offset.
func scanTimestamps(out []int64, spans []vector.Span, data []byte) int {
	const pattern, colons = 0x30303A30303A3030, 0x0000FF0000FF0000 // "00:00:00"
	for i, span := range spans {
		if span.Len() != timestampLength {
			return i
		}
		text := (*[timestampLength]byte)(data[span.Start:span.End])
		clock := binary.LittleEndian.Uint64(text[dateLength+1:]) ^ pattern
		fields := pairs(clock)
		hour, minute, second := fields&0xFF, fields>>24&0xFF, fields>>48&0xFF
		if !allDigits(clock) || clock&colons != 0 || hour > 23 || minute > 59 || second > 59 ||
			text[dateLength] != ' ' && text[dateLength] != 'T' || !tabledDate(&out[i], (*[dateLength]byte)(text[:])) {
			return i
		}
		out[i] = out[i]*types.MicrosPerDay + int64(hour*3600+minute*60+second)*types.MicrosPerSecond
	}
	return len(spans)
}

// isoTime converts any ISO date or timestamp of the scanner's own kind, after the first.
func (s *scanner) isoTime(text []byte) (int64, bool) {
	micros, kind, ok := types.ParseTime(text)
	if !ok || kind != s.kind {
		return 0, false
	}
	seen := s.seenKinds[kind]
	s.seenKinds[kind] = true
	if kind == types.Date {
		return micros / types.MicrosPerDay, seen
	}
	return micros, seen
}
