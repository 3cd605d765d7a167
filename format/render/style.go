package render

import (
	"example.com/tablefs/format/charset"
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Style is how the rows of one schema are laid out as text. Its zero value is CSV with no header.
type Style struct {
	// Header comes once, before the rows.
	Header []byte
	// Footer comes once, in the place of the last Overlap bytes of the last row.
	Footer  []byte
	Overlap int
	// Before has the text that precedes each column's cell, and End, whose last
	// byte is a line feed, follows the last cell. Without them the cells are
	// separated by commas, and the fields below have no effect.
	Before []string
	End    string
	// Null stands for a null cell.
	Null string
	// JSON spells cells as JSON values rather than as CSV fields.
	JSON bool
	// MayFail says that some values cannot be printed.
	MayFail bool

	spell   spellFunc // instead of either
	charset *charset.Charset
}

// spellFunc returns the values of a column, as text that is printed as it
// stands unless they are printed as in CSV.
type spellFunc func(b *spellBuffers, column int, v *vector.Vector) (*vector.Vector, error)

// spellBuffers is what one goroutine needs to spell one column.
type spellBuffers struct {
	cells   Cells
	speller speller
	quoting []kernel.Quoting
}

// setHeader prints the names as a row of text. No name is taken for a null.
func (s *Style) setHeader(o *Options, names []string) (err error) {
	var line []byte
	if o.Header() {
		null := o.null
		o.null = ""
		defer func() { o.null = null }()
		for i, name := range names {
			v, err := s.spell(new(spellBuffers), i, vector.Of(types.Of(types.String), types.Value{Text: name}))
			if err != nil {
				return err
			}
			line = append(append(line, v.Bytes(0)...), s.after(i)...)
		}
	}
	s.Header, err = s.charset.EncodeStart(line)
	return err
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

// JSONArray is one array, with an object on each line.
func JSONArray(schema types.Schema) Style {
	s := JSONLines(schema)
	s.Header, s.End, s.Footer, s.Overlap = []byte("[\n"), "},\n", []byte("\n]\n"), len(",\n")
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
