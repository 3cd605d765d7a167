package views

import (
	"context"
	"strconv"
	"strings"

	"example.com/tablefs/format/render"
	"example.com/tablefs/views/vfs"
)

// fixedEntry is a name that every directory of type D has.
type fixedEntry[D vfs.Dir] struct {
	name  string
	isDir bool
	open  func(dir D, ctx context.Context) (vfs.Node, error)
}

type fixedEntries[D vfs.Dir] []fixedEntry[D]

func (entries fixedEntries[D]) find(name string) (fixedEntry[D], bool) {
	for _, entry := range entries {
		if entry.name == name {
			return entry, true
		}
	}
	return fixedEntry[D]{}, false
}

func (entries fixedEntries[D]) list() []vfs.Entry {
	listing := make([]vfs.Entry, len(entries))
	for i, entry := range entries {
		listing[i] = vfs.Entry{Name: entry.name, IsDir: entry.isDir}
	}
	return listing
}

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
