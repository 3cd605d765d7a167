package drop

import (
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/loader"
)

// extra is what a load's record keeps for later files of its name:
//
//	flags ; start separator count last \n names
//
// Version 0.1.0 wrote only the flag for grew. PURGE erases the names.
type extra struct {
	grew      bool   // the load carries on the rows of the one it replaced
	endedLine bool   // its file is known to have ended with a line end
	appended  bool   // its file was opened to be appended to
	start     uint64 // the load of the file that its rows were appended to, or 0
	columns   columns
}

// columns is the layout of a delimited file. Most files have the table's first columns in
// order, and then the id of the last stands for their names.
type columns struct {
	separator byte
	count     int // 0 if unknown
	last      types.ColumnID
	names     []string
}

func columnsOf(head loader.Head, schema types.Schema) columns {
	c := columns{separator: head.Separator, count: len(head.Names), names: head.Names}
	if c.count > 0 && c.count <= len(schema) && (!head.Named || slices.Equal(head.Names, schema[:c.count].Names())) {
		c.last, c.names = schema[c.count-1].ID, nil
	}
	return c
}

// namesIn returns nil if the names are no longer known.
func (c columns) namesIn(schema types.Schema) []string {
	if c.names == nil && c.count > 0 && c.count <= len(schema) && schema[c.count-1].ID == c.last {
		return schema[:c.count].Names()
	}
	return c.names
}

const grewMark, endedLineMark, appendedMark = "+", "$", ">"

func (e extra) encode() (text string) {
	if e.grew {
		text += grewMark
	}
	if e.endedLine {
		text += endedLineMark
	}
	if e.appended {
		text += appendedMark
	}
	if c := e.columns; c.count > 0 || e.start != 0 {
		text += fmt.Sprintf(";%d %d %d %d", e.start, c.separator, c.count, c.last)
	}
	if e.columns.names != nil {
		text += "\n" + strings.Join(e.columns.names, "\x00")
	}
	return text
}

func decodeExtra(text string) extra {
	text, names, named := strings.Cut(text, "\n")
	flags, numbers, _ := strings.Cut(text, ";")
	e := extra{grew: strings.Contains(flags, grewMark), endedLine: strings.Contains(flags, endedLineMark), appended: strings.Contains(flags, appendedMark)}
	_, _ = fmt.Sscan(numbers, &e.start, &e.columns.separator, &e.columns.count, &e.columns.last) // 0 if absent
	if named {
		e.columns.names = strings.Split(names, "\x00")
	}
	return e
}
