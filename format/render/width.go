package render

import (
	"bytes"
	"math/bits"
	"slices"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Ruler measures the text that a Printer prints. It serves one goroutine.
type Ruler struct {
	Style Style

	err     error
	columns []spellBuffers
	printer *Printer
	speller speller
	quoting []kernel.Quoting
	widths  []uint32
	present []int64
	text    []byte
}

// Err is like that of Printer.
func (r *Ruler) Err() (err error) {
	err, r.err = r.err, nil
	return err
}

// Batch is the length of a batch's rows.
func (r *Ruler) Batch(batch *vector.Batch) int {
	if r.Style.charset.Converts() {
		return r.printed(batch)
	}
	if !r.Style.IsCSV() {
		return r.framed(batch)
	}
	width := FrameWidth(batch.Rows, len(batch.Columns), batch.Columns[0].CountNulls())
	for _, v := range batch.Columns {
		width += r.Values(v)
	}
	return width
}

func (r *Ruler) framed(batch *vector.Batch) int {
	width := batch.Rows * r.Style.frameWidth()
	if r.Style.spell != nil {
		return width + r.spelled(batch)
	}
	for _, v := range batch.Columns {
		if width += v.CountNulls() * len(r.Style.Null); r.Style.JSON {
			width += r.json(v)
		} else {
			width += r.Values(v)
		}
	}
	return width
}

func (r *Ruler) printed(batch *vector.Batch) int {
	if r.printer == nil {
		r.printer = &Printer{Style: r.Style}
	}
	r.text = r.printer.Append(r.text[:0], batch)
	r.err = r.printer.Err()
	return len(r.text)
}

func (r *Ruler) spelled(batch *vector.Batch) (width int) {
	if r.columns == nil {
		r.columns = make([]spellBuffers, len(batch.Columns))
	}
	for i, v := range batch.Columns {
		if v, r.err = r.Style.spell(&r.columns[i], i, v); r.err != nil {
			return 0
		}
		width += v.CountNulls()*len(r.Style.Null) + r.bare(v)
	}
	return width
}

func (r *Ruler) json(v *vector.Vector) (width int) {
	v, quoted := r.speller.forJSON(v)
	if quoted {
		width = len(`""`) * (v.Len() - v.CountNulls())
	}
	return width + r.bare(v)
}

// bare is like Values for text that takes no quotes.
func (r *Ruler) bare(v *vector.Vector) (width int) {
	if !v.Type.IsText() {
		return r.Values(v)
	}
	for i, span := range v.Spans {
		if !v.IsNull(i) {
			width += span.Len()
		}
	}
	return width
}

// Values is the total width of a vector's values as CSV fields, in which nulls count as nothing.
func (r *Ruler) Values(v *vector.Vector) (width int) {
	switch {
	case v.AllNull():
		return 0
	case v.Type.IsText():
		return r.texts(v)
	case len(v.High) > 0:
		return measureWide(v)
	case len(v.Nulls) == 0:
		return r.ints(v.Type, v.Ints)
	}
	r.present = kernel.DropNulls(r.present, v.Ints, v.Nulls)
	return r.ints(v.Type, r.present)
}

func (r *Ruler) ints(t types.Type, values []int64) (width int) {
	switch {
	case len(values) == 0:
		return 0
	case t.Kind == types.Date:
		return len(values) * r.one(t, 0)
	case t.Kind == types.Boolean:
		falses := kernel.CountBelow(values, 1)
		return falses*r.one(t, 0) + (len(values)-falses)*r.one(t, 1)
	case t.IsExact():
		return r.exact(t, values)
	case t.Kind == types.Double:
		return r.doubles(values)
	}
	wholeSecond := r.one(t, 0)
	for _, x := range values {
		if t.IsTime() && x%types.MicrosPerSecond == 0 {
			width += wholeSecond
		} else {
			width += r.one(t, x)
		}
	}
	return width
}

func (r *Ruler) doubles(keys []int64) (width int) {
	for group := range slices.Chunk(keys, kernel.DoubleGroup) {
		measured, left := kernel.MeasureDoubles(group)
		for width += measured; left != 0; left &= left - 1 {
			width += r.one(types.Of(types.Double), group[bits.TrailingZeros64(left)])
		}
	}
	return width
}

func (r *Ruler) one(t types.Type, x int64) int {
	r.text = types.AppendInt(r.text[:0], t, x)
	return len(r.text)
}

// exact starts from the width of zero, and adds a byte for each sign and for
// each power of ten that a value reaches.
func (r *Ruler) exact(t types.Type, values []int64) int {
	least, greatest := kernel.MinMax(values)
	below := func(limit int64) int {
		switch {
		case limit <= least:
			return 0
		case limit > greatest:
			return len(values)
		}
		return kernel.CountBelow(values, limit)
	}
	width := len(values)*r.one(t, 0) + below(0)
	for digits := int(t.Scale) + 1; digits <= 18; digits++ {
		power := int64(types.Pow10(digits).Lo)
		width += len(values) - below(power) + below(1-power)
	}
	return width
}

func (r *Ruler) texts(v *vector.Vector) (total int) {
	for _, width := range r.TextWidths(v) {
		total += int(width)
	}
	return total
}

// TextWidths gives the width of each text as a CSV field, and 0 for a null. They are valid until the next call.
func (r *Ruler) TextWidths(v *vector.Vector) []uint32 {
	v = r.speller.forCSV(v)
	r.quoting, r.widths = classify(r.quoting, v), vector.Resize(r.widths, v.Len())
	quoting, widths := r.quoting[:len(v.Spans)], r.widths[:len(v.Spans)]
	for i, span := range v.Spans {
		if widths[i] = span.End - span.Start + 2*uint32(quoting[i]&1); quoting[i] == kernel.Escaped {
			widths[i] += uint32(bytes.Count(v.Bytes(i), []byte{quote}))
		}
	}
	for i, null := range vector.Bits(v.Nulls) {
		widths[i] &= uint32(null) - 1
	}
	return widths
}
