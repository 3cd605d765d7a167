package parquet

import (
	"math"

	"example.com/tablefs/format/types"
)

// ColumnStatistics describes the values of a column in a written file.
type ColumnStatistics struct {
	// Nulls counts the rows in which the column itself is null.
	Nulls int64
	// Min and Max are exact, however long. They are set only if Bounded.
	Min, Max types.Value
	// Bounded is false for a column that is nested, holds only nulls, or holds a NaN.
	Bounded bool
}

// columnTotals gathers the statistics of a column over row groups.
type columnTotals struct {
	nulls  int64
	bounds outBounds
}

// addTotals adds the open group to the totals of the file.
func (e *Encoder) addTotals() {
	for i, column := range e.writer.columns {
		totals := &e.writer.totals[i]
		totals.nulls, e.nulls[i] = totals.nulls+e.nulls[i], 0
		if bounds := e.chunks[column.firstLeaf].bounds; bounds.found && !column.typ.IsNested() {
			totals.bounds.addValue(bounds.least)
			totals.bounds.addValue(bounds.greatest)
		}
	}
}

// Statistics describes each column of the groups flushed so far.
func (w *Writer) Statistics() []ColumnStatistics {
	all := make([]ColumnStatistics, len(w.columns))
	for i, totals := range w.totals {
		all[i].Nulls = totals.nulls
		if b := totals.bounds; b.found && (w.columns[i].typ.Kind != types.Double || !math.IsNaN(b.greatest.Float())) {
			all[i].Min, all[i].Max, all[i].Bounded = b.least, b.greatest, true
		}
	}
	return all
}

// Rows counts the rows of the groups flushed so far.
func (w *Writer) Rows() int64 { return w.footer.NumRows }

// Size counts the bytes written so far.
func (w *Writer) Size() int64 { return w.offset }
