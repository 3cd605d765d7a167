package query

import (
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/segment"
)

var hiddenColumns = types.Schema{types.LoadColumn, types.FileColumn}

// source is the data files that a plan scans.
type source struct {
	name     string
	version  uint64
	schema   types.Schema
	columns  types.Schema // the schema, the hidden columns, then any parts of nested columns
	segments []*segment.Segment
	index    *index.Table
	budget   *memory.Budget
}

func snapshotSource(name string, s *segment.Snapshot) *source {
	return &source{
		name: name, version: s.Version(), schema: s.Schema(), columns: slices.Concat(s.Schema(), hiddenColumns),
		segments: s.Segments(), index: s.Index(), budget: s.Budget(),
	}
}

// reading returns the same files under a longer list of columns.
func (s *source) reading(columns types.Schema) *source {
	longer := *s
	longer.columns = columns
	return &longer
}

// absent is the value of a column in a file that does not store it.
func (s *source) absent(segment int, id types.ColumnID) types.Value {
	switch id {
	case types.LoadColumn.ID:
		return types.Value{Int: int64(s.segments[segment].Load)}
	case types.FileColumn.ID:
		return types.Value{Text: s.segments[segment].File}
	}
	return types.NullValue
}
