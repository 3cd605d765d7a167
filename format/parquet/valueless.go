package parquet

import "slices"

// Valueless reports which columns have rows but only nulls. It leaves out nested ones, and any that cannot be read.
func (f *File) Valueless(sliceBytes, pageRows int) []bool {
	valueless := make([]bool, len(f.Columns))
	for i, column := range f.Columns {
		valueless[i] = f.Rows > 0 && !column.Type.IsNested() && !f.showsValues(column.root.first)
	}
	var cursor Cursor
	// Statistics are optional, so their silence proves nothing.
	for reader := f.NewReader(sliceBytes, pageRows); slices.Contains(valueless, true); {
		s, err := reader.Next()
		if err != nil {
			clear(valueless)
		}
		if s == nil {
			break
		}
		for i := range valueless {
			if valueless[i] {
				cursor.Reset(s, i)
				valueless[i] = cursor.onlyNulls(s.Rows, pageRows)
			}
		}
	}
	return valueless
}

// showsValues reports whether the footer says that a leaf has some.
func (f *File) showsValues(leaf int) bool {
	for i := range f.groups {
		if stats := &f.groups[i].Columns[leaf].MetaData.Statistics; len(stats.Max)+len(stats.MaxValue) > 0 {
			return true
		}
	}
	return f.leaves[leaf].defined == 0
}

func (c *Cursor) onlyNulls(rows, pageRows int) bool {
	for ; rows > 0; rows -= pageRows {
		if values, err := c.Next(min(rows, pageRows)); err != nil || values.CountNulls() < values.Len() {
			return false
		}
	}
	return true
}
