package views

import (
	"strconv"
	"strings"

	"example.com/tablefs/format/render"
)

// listing is a small CSV file that describes a table.
type listing []byte

func (l *listing) add(fields ...string) { *l = render.AppendRecord(*l, fields...) }

// asText keeps a name or a value that a user chose from running as a formula
// when a listing is opened in a spreadsheet. CSV quotes do not prevent that; a
// leading apostrophe does.
func asText(text string) string {
	if visible := strings.TrimLeft(text, " \t\r\n"); visible != "" && strings.ContainsRune("=+-@", rune(visible[0])) {
		return "'" + text
	}
	return text
}

func count[N int | int64 | uint64](n N) string { return strconv.FormatInt(int64(n), 10) }
