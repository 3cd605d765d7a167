package render

import (
	"bytes"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
)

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
