package scan

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/index"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
)

// source is the data files that a pipeline scans.
type source struct {
	relation.Paged
	name    string
	columns types.Schema // by slot; only those that the pipeline uses are set
	index   *index.Table
}

func newSource(scan *plan.Scan, paged relation.Paged, used []plan.Column) *source {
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
	return &source{paged, scan.Table, columns, paged.Index()}
}

// absent is the value of a column in a file that does not store it.
func (s *source) absent(segment int, id types.ColumnID) types.Value {
	switch id {
	case types.LoadColumn.ID:
		return types.Value{Int: s.Segment(segment).Load}
	case types.FileColumn.ID:
		return types.Value{Text: s.Segment(segment).File}
	}
	return types.NullValue
}
