package drop

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/loader"
	"example.com/tablefs/segment/manifest"
)

// extra is what a load's record keeps for later files of its name. It is stored as
// a line of JSON, with any names of columns on a second line, which PURGE erases.
type extra struct {
	Grew      bool       `json:"grew,omitzero"`     // the load carries on the rows of the one it replaced
	EndedLine bool       `json:"eol,omitzero"`      // its file is known to have ended with a line end
	Appended  bool       `json:"appended,omitzero"` // its file was opened to be appended to
	Start     uint64     `json:"start,omitzero"`    // the load of the file that its rows were appended to, or 0
	Columns   columns    `json:"columns,omitzero"`
	With      Properties `json:"with,omitempty"`   // that its file was dropped with, for appends to inherit
	Reading   uint32     `json:"reading,omitzero"` // settings.digest when it was read
}

// grewInFirstRelease is the only extra that version 0.1.0 wrote.
const grewInFirstRelease = "+"

// columns is the layout of a delimited file. Most files have the table's first columns in
// order, and then the id of the last stands for their names.
type columns struct {
	Separator byte           `json:"sep,omitzero"`
	Count     int            `json:"count,omitzero"` // 0 if unknown
	Last      types.ColumnID `json:"last,omitzero"`
	names     []string
}

func columnsOf(head loader.Head, schema types.Schema) columns {
	c := columns{Separator: head.Separator, Count: len(head.Names), names: head.Names}
	if c.Count > 0 && c.Count <= len(schema) && (!head.Named || slices.Equal(head.Names, schema[:c.Count].Names())) {
		c.Last, c.names = schema[c.Count-1].ID, nil
	}
	return c
}

// namesIn returns nil if the names are no longer known.
func (c columns) namesIn(schema types.Schema) []string {
	if c.names == nil && c.Count > 0 && c.Count <= len(schema) && schema[c.Count-1].ID == c.Last {
		return schema[:c.Count].Names()
	}
	return c.names
}

func (e extra) encode() string {
	text, _ := json.Marshal(e) // strings and integers cannot fail
	if len(e.Columns.names) > 0 {
		names, _ := json.Marshal(e.Columns.names)
		return string(text) + "\n" + string(names)
	}
	return strings.TrimPrefix(string(text), "{}") // nothing to keep takes no room
}

func extraOf(load manifest.Load) (e extra, err error) {
	if load.Extra == grewInFirstRelease {
		return extra{Grew: true}, nil
	}
	text, names, named := strings.Cut(load.Extra, "\n")
	if err = json.Unmarshal([]byte(cmp.Or(text, "{}")), &e); err == nil && named {
		err = json.Unmarshal([]byte(names), &e.Columns.names)
	}
	if err != nil {
		return extra{}, fault.Damaged.Errorf("cannot read the record of load %d: %w; send the file under another name", load.ID, err)
	}
	return e, nil
}
