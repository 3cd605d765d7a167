package render

import (
	"bytes"
	"unicode/utf8"

	"example.com/tablefs/format/charset"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// Survey finds the widest value of each column, in characters. It serves one goroutine.
type Survey struct {
	Widths []int
	cells  []Cells
}

// NewSurvey starts from the width of the header.
func NewSurvey(schema types.Schema, o Options) *Survey {
	s := &Survey{Widths: make([]int, len(schema)), cells: make([]Cells, len(schema))}
	for i, column := range schema {
		s.Widths[i], s.cells[i].options = max(utf8.RuneCountInString(o.null), 1), &o
		if o.Header() {
			s.Widths[i] = max(s.Widths[i], utf8.RuneCountInString(column.Name))
		}
	}
	return s
}

// Add widens the columns for some rows.
func (s *Survey) Add(batch *vector.Batch) {
	for i, v := range batch.Columns {
		v = s.cells[i].Text(v)
		for row, span := range v.Spans {
			if span.Len() > s.Widths[i] && !v.IsNull(row) {
				s.Widths[i] = max(s.Widths[i], utf8.RuneCount(v.Bytes(row)))
			}
		}
	}
}

// CheckWidths refuses columns that together are too wide for fixed-width text.
func CheckWidths(widths []int) (total int, err error) {
	for _, width := range widths {
		total += width
	}
	if total > limits.FixedRowCharacters {
		return 0, fault.TooLarge.Errorf("fixed-width rows would have at least %d characters, and the limit is %d; select fewer columns, or use out.csv", total, limits.FixedRowCharacters)
	}
	return total, nil
}

// alignment pads the cells of one result.
type alignment struct {
	dialect
	right  []bool
	blanks []byte
}

// Aligned has columns of fixed widths. They touch if the options give the
// widths; otherwise survey gives them, and they are a space apart.
func Aligned(schema types.Schema, o Options, survey func() ([]int, error)) (s Style, err error) {
	between := ""
	if o.widths == nil {
		if o.widths, err = survey(); err != nil || len(schema) == 0 {
			return s, err
		}
		between = " "
	}
	if o.layout.Delimiter.Given {
		between = string(o.layout.Delimiter.Value)
	}
	if len(o.widths) != len(schema) {
		return s, fault.Invalid.Errorf("widths has %d numbers for %d columns; give one for each", len(o.widths), len(schema))
	}
	total, err := CheckWidths(o.widths)
	if err != nil {
		return s, err
	}
	a := &alignment{dialect: dialect{Options: o, names: schema.Names()}}
	for _, column := range schema {
		a.right = append(a.right, column.Type.IsNumber())
	}
	a.blanks = bytes.Repeat([]byte{' '}, total)
	s = a.style(between, a.spell)
	s.MayFail, s.padding = true, total
	return s, s.setHeader(&a.Options, a.names)
}

// spell writes nulls as text too, since they are padded like any value.
func (a *alignment) spell(b *spellBuffers, column int, v *vector.Vector) (*vector.Vector, error) {
	mayBeAnything := v.Type.IsText() || a.dates != nil
	b.cells.options = &a.Options
	v = b.cells.Text(v)
	width, null, out := a.widths[column], []byte(a.null), &b.speller.spelled
	out.Reset(types.Of(types.String), v.Len())
	data := b.speller.text[:0]
	for row := range v.Spans {
		text := null
		if !v.IsNull(row) {
			if text = v.Bytes(row); len(null) > 0 && bytes.Equal(bytes.Trim(text, " "), null) {
				return nil, fault.Invalid.Errorf("%q in column %q would read as null; set another null", text, a.names[column])
			}
		}
		length := len(text)
		if (mayBeAnything || v.IsNull(row)) && !charset.IsASCII(text) {
			length = utf8.RuneCount(text)
		}
		if length > width {
			return nil, fault.Invalid.Errorf("%.60q has %d characters, and column %q is %d wide; raise its width%s", text, length, a.names[column], width, a.headerHint(text, column))
		}
		start, padding := len(data), a.blanks[:width-length]
		if a.right[column] {
			data = append(append(data, padding...), text...)
		} else {
			data = append(append(data, text...), padding...)
		}
		out.Spans[row] = vector.Span{Start: uint32(start), End: uint32(len(data))}
	}
	if bytes.IndexByte(data, '\n') >= 0 || bytes.IndexByte(data, '\r') >= 0 {
		return nil, fault.Invalid.Errorf("column %q holds a line break, which fixed-width text cannot show; replace it, or use out.csv", a.names[column])
	}
	b.speller.text, out.Data = data, data
	return out, nil
}

func (a *alignment) headerHint(text []byte, column int) string {
	if a.Header() && string(text) == a.names[column] {
		return ", or set header=false"
	}
	return ""
}
