package render

import (
	"bytes"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Cells gives the plain text of each value of one column, with no quotes. It serves one goroutine.
type Cells struct {
	options *Options // nil for the canonical text
	speller speller
	fixed   *column
	typ     types.Type // that fixed has tables for
	days    map[int64][]byte
}

// Text returns the values as a vector of text, which is valid until the next call.
func (c *Cells) Text(v *vector.Vector) *vector.Vector {
	switch {
	case v.Type.IsText():
		return c.speller.forCSV(v)
	case c.options != nil && c.options.dates != nil && v.Type.IsTime():
		return c.speller.each(v, func(dst []byte, row int) []byte { return c.appendTime(dst, v.Type, v.Ints[row]) })
	}
	out := c.print(v)
	if c.options != nil && c.options.decimalComma && v.Type.IsNumber() {
		for _, span := range out.Spans {
			if i := bytes.IndexByte(out.Data[span.Start:span.End], '.'); i >= 0 {
				out.Data[int(span.Start)+i] = ','
			}
		}
	}
	return out
}

// JSON is like Text for JSON values. It says whether each that is not null still needs quotes around it.
func (c *Cells) JSON(v *vector.Vector) (_ *vector.Vector, quoted bool) {
	if v, quoted = c.speller.forJSON(v); !v.Type.IsText() {
		v = c.print(v)
	}
	return v, quoted
}

func (c *Cells) appendTime(dst []byte, t types.Type, x int64) []byte {
	const mostDays = 8192
	if text, found := c.days[x]; found {
		return append(dst, text...)
	}
	start := len(dst)
	if dst = appendFormatted(dst, c.options.dates, t, x); t.Kind == types.Date && len(c.days) < mostDays {
		if c.days == nil {
			c.days = map[int64][]byte{}
		}
		c.days[x] = bytes.Clone(dst[start:])
	}
	return dst
}

// print runs the printers of CSV with a lane to each value. They go in order, so
// what one scribbles past its lane is overwritten by the next.
func (c *Cells) print(v *vector.Vector) *vector.Vector {
	const lane = longestFixed + 1
	out := &c.speller.spelled
	if out.Reset(types.Of(types.String), v.Len()); v.Len() == 0 {
		return out
	}
	if c.fixed == nil || c.typ != v.Type {
		c.fixed, c.typ = new(column), v.Type
	}
	c.fixed.values = v
	c.fixed.prepareFixed()
	c.speller.text = vector.Resize(c.speller.text, v.Len()*lane+overrun)
	out.Nulls, out.Data = append(out.Nulls, v.Nulls...), c.speller.text
	var stripe [stripeRows]int
	for first := 0; first < v.Len(); first += stripeRows {
		ends := stripe[:min(stripeRows, v.Len()-first)]
		for row := range ends {
			ends[row] = (first + row) * lane
		}
		c.fixed.printFixed(out.Data, ends, first)
		for row, end := range ends {
			out.Spans[first+row] = vector.Span{Start: uint32((first + row) * lane), End: uint32(end - 1)}
		}
	}
	return out
}
