package render

import (
	"bytes"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
)

func (c *column) prepareText(bare bool) {
	c.longest, c.quoting = 0, c.quoting[:0]
	if entries := c.values.Dictionary; entries != nil && entries.Len()*4 < c.values.Len() && (bare || c.classify(entries)) {
		for _, span := range entries.Spans {
			c.longest = max(c.longest, span.Len())
		}
		if c.longest > overrun {
			c.longest = 0
		}
		return
	}
	if !bare {
		c.classify(c.values)
	}
}

// classify fills c.quoting, and reports whether it is empty because all are bare.
func (c *column) classify(v *vector.Vector) bool {
	if c.quoting = classify(c.quoting, v); bytes.Count(unsafecast.Slice[byte](c.quoting), []byte{byte(kernel.Bare)}) == v.Len() {
		c.quoting = c.quoting[:0]
	}
	return len(c.quoting) == 0
}

func classify(dst []kernel.Quoting, v *vector.Vector) []kernel.Quoting {
	dst = vector.Resize(dst, v.Len())
	kernel.ClassifyQuoting(dst, v.Spans, v.Data, delimiter, quote)
	return dst
}

func (c *column) printText(lanes []byte, ends []int, first int) {
	spans, data := c.values.Spans[first:first+len(ends)], c.values.Data[:cap(c.values.Data)]
	if len(c.quoting) == 0 {
		printBare(lanes, ends, spans, data)
		return
	}
	quoting := c.quoting[first : first+len(ends)]
	for row, span := range spans {
		at, start, n := ends[row], int(span.Start), span.Len()
		if n > overrun || start+overrun > len(data) || quoting[row] == kernel.Escaped {
			ends[row] = len(append(appendField(lanes[:at], data[start:start+n], quoting[row]), delimiter))
			continue
		}
		quotes := int(quoting[row] & 1)
		cell := (*[overrun + 3]byte)(lanes[at:])
		cell[0] = quote
		kernel.Copy64((*[overrun]byte)(cell[quotes:]), (*[overrun]byte)(data[start:start+overrun]))
		cell[quotes+n] = quote
		cell[2*quotes+n] = delimiter
		ends[row] = at + 2*quotes + n + 1
	}
}

// printBare copies more than it needs to, and yet more if some of the first values are long, to save a branch on each length.
func printBare(lanes []byte, ends []int, spans []vector.Span, data []byte) {
	const word, sample = 32, 16
	long := slices.ContainsFunc(spans[:min(sample, len(spans))], func(span vector.Span) bool { return span.Len() > word })
	ends = ends[:len(spans)]
	for row, span := range spans {
		at, start, n := ends[row], int(span.Start), span.Len()
		if long && n <= overrun && start+overrun <= len(data) {
			kernel.Copy64((*[overrun]byte)(lanes[at:at+overrun]), (*[overrun]byte)(data[start:start+overrun]))
		} else if n <= word && start+word <= len(data) {
			kernel.Copy32((*[word]byte)(lanes[at:at+word]), (*[word]byte)(data[start:start+word]))
		} else {
			copy(lanes[at:], data[start:start+n])
		}
		lanes[at+n] = delimiter
		ends[row] = at + n + 1
	}
}

func appendField(dst, text []byte, needs kernel.Quoting) []byte {
	switch needs {
	case kernel.Bare:
		return append(dst, text...)
	case kernel.Quoted:
		return append(append(append(dst, quote), text...), quote)
	}
	return append(kernel.DoubleQuotes(append(dst, quote), text, quote), quote)
}
