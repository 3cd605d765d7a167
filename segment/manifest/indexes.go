package manifest

import (
	"fmt"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/index/secondary"
)

// Index is the definition of a secondary index.
type Index struct {
	Name   string         `json:"name"`
	Column types.ColumnID `json:"column"`
	Kind   string         `json:"kind"`
}

// sideName includes how values are stored. If widening changes that, the column
// loses the index data that was built for its old values, and can be indexed again.
func sideName(kind string, column types.Column) string {
	stored := column.Type.Kind
	if column.Type.IsExact() {
		stored = types.Decimal
	}
	return fmt.Sprintf("index:%s:%d:%d:%d", kind, column.ID, stored, column.Type.Scale)
}

func AutomaticName(column types.Column) string { return sideName("auto", column) }

// WantedIndex is an index with its column as that is now.
type WantedIndex struct {
	Kind   secondary.Kind
	Column types.Column
}

func (w WantedIndex) SideName() string { return sideName(w.Kind.String(), w.Column) }

func (d *Definition) WantedIndexes() (wanted []WantedIndex) {
	for _, index := range d.Indexes {
		kind, known := secondary.ParseKind(index.Kind)
		if i := d.Schema.Find(index.Column); known && i >= 0 && kind.Supports(d.Schema[i].Type) {
			wanted = append(wanted, WantedIndex{Kind: kind, Column: d.Schema[i]})
		}
	}
	return wanted
}

// wants reports whether a side file is of use under this definition.
func (d *Definition) wants(name string) bool {
	return slices.ContainsFunc(d.WantedIndexes(), func(w WantedIndex) bool { return w.SideName() == name }) ||
		slices.ContainsFunc(d.Schema, func(c types.Column) bool { return AutomaticName(c) == name })
}

// IndexSide returns the segment's side file for a kind of index on a column, or nil.
func (s *Segment) IndexSide(kind secondary.Kind, column types.Column) *SideFile {
	if len(s.Sides) == 0 {
		return nil
	}
	stored := FindSide(s.Sides, sideName(kind.String(), column))
	if stored == nil && kind == secondary.Bloom {
		stored = FindSide(s.Sides, AutomaticName(column))
	}
	return stored
}
