package segment

import (
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/index/secondary"
)

// Index is the definition of a secondary index.
type Index struct {
	Name   string         `json:"name"`
	Column types.ColumnID `json:"column"`
	Kind   string         `json:"kind"`
}

const indexPrefix = "index:"

// sideName includes how values are stored. If widening changes that, the column
// loses the index data that was built for its old values, and can be indexed again.
func sideName(kind string, column types.Column) string {
	stored := column.Type.Kind
	if column.Type.IsExact() {
		stored = types.Decimal
	}
	return fmt.Sprintf("%s%s:%d:%d:%d", indexPrefix, kind, column.ID, stored, column.Type.Scale)
}

func automaticName(column types.Column) string { return sideName("auto", column) }

// isIndexSide tells the side files that only speed up queries from those that rows depend on.
func isIndexSide(name string) bool { return strings.HasPrefix(name, indexPrefix) }

// Indexes lists the table's secondary indexes in the order they were created.
func (s *Snapshot) Indexes() []Index { return s.state.definition.Indexes }

// wantedIndex is an index with its column as that is now.
type wantedIndex struct {
	kind         secondary.Kind
	column       types.Column
	bitsPerValue int // of a bloom filter; 0 for the default
}

func (w wantedIndex) sideName() string { return sideName(w.kind.String(), w.column) }

func (d *definition) wantedIndexes() (wanted []wantedIndex) {
	for _, index := range d.Indexes {
		kind, known := secondary.ParseKind(index.Kind)
		if i := d.Schema.Find(index.Column); known && i >= 0 && kind.Supports(d.Schema[i].Type) {
			wanted = append(wanted, wantedIndex{kind: kind, column: d.Schema[i]})
		}
	}
	return wanted
}

// wants reports whether a side file is of use under this definition.
func (d *definition) wants(name string) bool {
	return !isIndexSide(name) ||
		slices.ContainsFunc(d.wantedIndexes(), func(w wantedIndex) bool { return w.sideName() == name }) ||
		slices.ContainsFunc(d.Schema, func(c types.Column) bool { return automaticName(c) == name })
}

// attachment is a side file for a segment that was committed earlier.
type attachment struct {
	segment uint64
	of      key // the segment's, since a compacted one takes over an id
	side    *sideFile
}

func (a *attachment) code(c *coder) {
	number(c, &a.segment)
	a.of.code(c)
	optional(c, &a.side, (*sideFile).code)
	c.in.Require(a.side != nil)
}

// commitSides gives segments their new side files, and takes away those that the
// definition has no use for. Either may have changed since the change was prepared.
func (st *state) commitSides(ch *change, e *entry) {
	for _, a := range ch.attach {
		if !slices.Contains(e.added, a.side.key) {
			e.added = append(e.added, a.side.key)
		}
		if s := st.segment(a.segment); s != nil && s.key == a.of && s.holdsAny(st.live) &&
			findSide(s.sides, a.side.name) == nil && st.definition.wants(a.side.name) {
			st.segments.ReplaceOrInsert(s.withSides(append(slices.Clip(s.sides), a.side)))
		}
	}
	affected := ch.add
	if ch.definition != nil {
		affected = items(st.segments)
	}
	wanted := map[string]bool{}
	unwanted := func(f *sideFile) bool {
		if _, known := wanted[f.name]; !known {
			wanted[f.name] = st.definition.wants(f.name)
		}
		return !wanted[f.name]
	}
	for _, s := range affected {
		if slices.ContainsFunc(s.sides, unwanted) {
			st.segments.ReplaceOrInsert(st.segment(s.ID).withSides(slices.DeleteFunc(slices.Clone(s.sides), unwanted)))
		}
	}
}
