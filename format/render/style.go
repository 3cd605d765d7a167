package render

import "example.com/tablefs/format/types"

// Style is how the rows of one schema are laid out as text. Its zero value is CSV with no header.
type Style struct {
	// Header comes once, before the rows.
	Header []byte
	// Before has the text that precedes each column's cell, and End, whose last
	// byte is a line feed, follows the last cell. Without them the cells are
	// separated by commas, and the fields below have no effect.
	Before []string
	End    string
	// Null stands for a null cell.
	Null string
	// JSON spells cells as JSON values rather than as CSV fields.
	JSON bool
}

// CSV is RFC 4180 with a header and LF line ends.
func CSV(schema types.Schema) Style {
	if len(schema) == 0 {
		return Style{}
	}
	return Style{Header: AppendRecord(nil, schema.Names()...)}
}

// JSONLines has an object on each line, with a member for every column.
func JSONLines(schema types.Schema) Style {
	s := Style{Before: make([]string, len(schema)), End: "}\n", Null: "null", JSON: true}
	opening := "{"
	for i, name := range schema.DistinctNames() {
		s.Before[i], opening = string(types.AppendJSONString([]byte(opening), name))+":", ","
	}
	return s
}

// IsCSV reports whether rows take the widths that data files record, plus FrameWidth.
func (s *Style) IsCSV() bool { return s.Before == nil }

func (s *Style) spellsJSON() bool { return s.JSON && !s.IsCSV() }

// after is the text between a column's cell and the next.
func (s *Style) after(column int) string {
	if column+1 < len(s.Before) {
		return s.Before[column+1]
	}
	return s.End
}

// frameWidth is the bytes that each row takes beyond its cells.
func (s *Style) frameWidth() int {
	width := len(s.End)
	for _, text := range s.Before {
		width += len(text)
	}
	return width
}
