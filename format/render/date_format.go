package render

import (
	"example.com/tablefs/format/timefmt"
	"example.com/tablefs/format/types"
)

// appendFormatted keeps the time of day of a timestamp, even if the format has no place for it.
func appendFormatted(dst []byte, f *timefmt.Format, t types.Type, x int64) []byte {
	if t.Kind == types.Date {
		return f.Append(dst, x*types.MicrosPerDay, 0)
	}
	if dst = f.Append(dst, x, 0); f.HasClock() {
		return dst
	}
	start := len(dst)
	dst = types.AppendInt(dst, t, x)
	return append(dst[:start], dst[start+len("YYYY-MM-DD"):]...)
}
