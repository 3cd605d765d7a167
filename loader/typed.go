package loader

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// adoptTypes finds the columns whose pages are stored as they come: those that the
// file gives a type which the table has too, or can take because it has none.
func (l *load) adoptTypes() {
	l.direct = make([]bool, len(l.columns))
	for i, typ := range l.header.types {
		column := &l.columns[i]
		if typ.Kind != types.Null && !column.NotNull && (column.Type == typ || column.Type.Kind == types.Null) {
			column.Type, l.direct[i] = typ, true
		}
	}
}

// readCells puts a column of the page in j.cells as text. Values of another type
// than the table's are printed, so that one set of rules widens or refuses them.
func (l *load) readCells(j *job, column int) {
	if l.header.types == nil || l.header.types[column].Kind == types.Null || l.header.types[column].IsText() {
		j.block.column(column, &j.cells)
		return
	}
	j.block.column(column, &j.values)
	printCells(&j.cells, &j.values)
}

func printCells(cells, values *vector.Vector) {
	cells.Reset(types.Of(types.String), values.Len())
	var text []byte
	for i := range cells.Spans {
		if values.IsNull(i) {
			cells.Set(i, types.NullValue)
		} else {
			text = types.AppendText(text[:0], values.Type, values.Value(i))
			cells.SetBytes(i, text)
		}
	}
}
