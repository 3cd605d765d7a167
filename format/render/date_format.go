package render

import (
	"strings"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// dateFormat is a date_format, cut into fields so that the text between them is never taken for one.
type dateFormat struct {
	pieces   []datePiece
	hasClock bool
}

// datePiece is a layout of package time, or literal text.
type datePiece struct{ layout, literal string }

func parseDateFormat(format string) (*dateFormat, error) {
	f, percents, quoted := new(dateFormat), strings.Contains(format, "%"), false
	seen := map[string]bool{}
	for rest := format; rest != ""; {
		spelling, layout := dateFieldAt(rest, percents)
		switch {
		case !percents && rest[0] == '\'':
			quoted, rest = !quoted, rest[1:]
		case layout != "" && !quoted:
			f.pieces, rest, seen[layout] = append(f.pieces, datePiece{layout: layout}), rest[len(spelling):], true
		case rest[0] == '%' || !percents && !quoted && rest[0] != 'T' && rest[0]|0x20 >= 'a' && rest[0]|0x20 <= 'z':
			return nil, fault.Invalid.Errorf("date_format has an unknown field at %q; write it as in %%d.%%m.%%Y or dd.MM.yyyy", rest)
		default:
			f.pieces, rest = append(f.pieces, datePiece{literal: rest[:1]}), rest[1:]
		}
	}
	f.hasClock = seen["15"] || seen["03"] || seen["15:04:05"]
	if len(seen) == 0 || seen["04"] && !f.hasClock {
		return nil, fault.Invalid.Errorf("date_format cannot be %q; write it as in %%d.%%m.%%Y or dd.MM.yyyy, where %%M and mm are minutes", format)
	}
	return f, nil
}

func dateFieldAt(text string, percents bool) (spelling, layout string) {
	for _, field := range types.DateFields {
		if strings.HasPrefix(text, field.Spelling) && strings.Contains(field.Spelling, "%") == percents {
			return field.Spelling, field.Layout
		}
	}
	return "", ""
}

// append keeps the time of day of a timestamp, even if the format has no place for it.
func (f *dateFormat) append(dst []byte, t types.Type, x int64) []byte {
	moment := time.UnixMicro(x).UTC()
	if t.Kind == types.Date {
		moment = time.Unix(x*24*60*60, 0).UTC()
	}
	for _, piece := range f.pieces {
		if dst = append(dst, piece.literal...); piece.layout != "" {
			dst = moment.AppendFormat(dst, piece.layout)
		}
	}
	if t.Kind == types.Date || f.hasClock {
		return dst
	}
	start := len(dst)
	dst = types.AppendInt(dst, t, x)
	return append(dst[:start], dst[start+len("YYYY-MM-DD"):]...)
}
