package loader

import (
	"fmt"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// adoptTypes finds the columns whose pages need no inference: those that the file
// gives a type which the table's holds whole, or can take because it has none.
func (l *load) adoptTypes() {
	l.direct = make([]bool, len(l.columns))
	for i, typ := range l.header.types {
		column := &l.columns[i]
		if typ.Kind == types.Null || column.NotNull || column.Unit != "" {
			continue
		}
		if column.Type.Kind == types.Null {
			column.Type = typ
		}
		if wider, ok := types.Widen(column.Type, typ); ok && wider.IsNested() && wider != column.Type && !column.Declared {
			l.notes = append(l.notes, fmt.Sprintf("%s: widened from %s to %s", column.Name, column.Type, wider))
			column.Type = wider
		}
		l.direct[i] = holdsAll(column.Type, typ)
	}
}

// holdsAll reports whether every value of one type is a value of another.
func holdsAll(wide, narrow types.Type) bool {
	whole := func(t types.Type) int { return t.Digits() - int(t.Scale) }
	switch {
	case wide == narrow:
		return true
	case wide.IsNested():
		wider, ok := types.Widen(wide, narrow)
		return ok && wider == wide
	case wide.IsInteger():
		return narrow.IsExact() && narrow.Scale == 0 && whole(narrow) < whole(wide)
	case wide.Kind == types.Decimal:
		return narrow.IsExact() && narrow.Scale <= wide.Scale && whole(narrow) <= whole(wide)
	}
	return wide.Kind == types.Timestamp && narrow.Kind == types.Date
}

// readValues puts a direct column of the page in j.values, in the table's type.
func (l *load) readValues(j *job, column int) {
	typ := l.columns[column].Type
	if l.header.types[column].StoredAs(typ) {
		j.block.column(column, &j.values)
		j.values.Type = typ
		return
	}
	j.block.column(column, &j.cells)
	_ = j.values.Cast(&j.cells, typ) // cannot fail, since the type holds every value
}

// readCells puts a column of the page in j.cells as text. Values of another type
// than the table's are printed, so that one set of rules widens or refuses them.
func (l *load) readCells(j *job, column int) {
	if l.header.types == nil || l.header.types[column].Kind == types.Null || l.header.types[column].IsString() {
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
