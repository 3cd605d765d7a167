package query

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/index"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/segment"
)

// source is the data files that a pipeline scans.
type source struct {
	name     string
	version  uint64
	rows     int64
	columns  types.Schema      // by slot; only those that the pipeline uses are set
	snapshot *segment.Snapshot // nil if the files are no table's
	segments []*segment.Segment
	index    *index.Table
}

func scanSource(scan *plan.Scan, used []plan.Column) *source {
	slots := 0
	for _, ref := range used {
		slots = max(slots, ref.Index+1)
	}
	columns := make(types.Schema, slots)
	for _, ref := range used {
		columns[ref.Index] = ref.Column
	}
	// The scan has the last word on what a slot holds, whatever an expression calls it.
	for _, ref := range scan.Read {
		if ref.Index < slots {
			columns[ref.Index] = ref.Column
		}
	}
	s := scan.Snapshot
	return &source{name: scan.Table, version: s.Version(), rows: s.Rows(), columns: columns, snapshot: s, segments: s.Segments(), index: s.Index()}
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
