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

	padding int       // the most that is added to the cells of a row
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

// RowBytes is about the most that a row takes beyond its values.
func (s *Style) RowBytes() int { return s.frameWidth() + s.padding + len(s.Null)*len(s.Before) }

// frameWidth is the bytes that each row takes beyond its cells.
func (s *Style) frameWidth() int {
	width := len(s.End)
	for _, text := range s.Before {
		width += len(text)
	}
	return width
}

// frame is the text around a column's cells in any style but CSV. It takes the
// place of the delimiter with which the printers end each cell.
type frame struct {
	quotes string // around each cell that is not null
	joint  []byte // from the end of a cell to the start of the next
	null   []byte // likewise, from where the cell's opening quote would be
}

// frameColumns works out the frames for a batch, whose values decide the quotes.
func (p *Printer) frameColumns() {
	p.opening = append(append(p.opening[:0], p.Style.Before[0]...), p.columns[0].quotes...)
	p.frameWidth = len(p.opening)
	for i := range p.columns {
		f, after, opens := &p.columns[i].frame, p.Style.after(i), ""
		if i+1 < len(p.columns) {
			opens = p.columns[i+1].quotes
		}
		f.joint = append(append(append(f.joint[:0], f.quotes...), after...), opens...)
		f.null = append(append(append(f.null[:0], p.Style.Null...), after...), opens...)
		p.frameWidth += max(len(f.joint), len(f.null))
	}
}

// appendToAll adds text to every lane, over its last few bytes.
func appendToAll(lanes []byte, ends []int, text []byte, overwritten int) {
	if len(text) == 1 && overwritten == 1 {
		for _, end := range ends {
			lanes[end-1] = text[0]
		}
		return
	}
	var word [32]byte
	if copy(word[:], text) < len(text) {
		for row, end := range ends {
			ends[row] += copy(lanes[end-overwritten:], text) - overwritten
		}
		return
	}
	for row, end := range ends {
		at := end - overwritten
		kernel.Copy32((*[len(word)]byte)(lanes[at:at+len(word)]), &word)
		ends[row] = at + len(text)
	}
}
