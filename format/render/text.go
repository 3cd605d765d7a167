package render

import (
	"slices"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
)

func (c *column) prepareText(bare bool) {
	c.longest, c.bare = 0, bare
	entries := c.values.Dictionary
	if entries == nil || entries.Len()*4 >= c.values.Len() {
		return
	}
	if !bare {
		c.quoting = classify(c.quoting, entries)
		if c.bare = entries.Len() == 0 || slices.Max(c.quoting) == kernel.Bare; !c.bare {
			return
		}
	}
	for _, span := range entries.Spans {
		c.longest = max(c.longest, span.Len())
	}
	if c.longest > overrun {
		c.longest = 0
	}
}

func classify(dst []kernel.Quoting, v *vector.Vector) []kernel.Quoting {
	dst = vector.Resize(dst, v.Len())
	kernel.ClassifyQuoting(dst, v.Spans, v.Data, delimiter, quote)
	return dst
}

func (c *column) printText(lanes []byte, ends []int, first int) {
	spans, data := c.values.Spans[first:], c.values.Data[:cap(c.values.Data)]
	if c.bare {
		printBare(lanes, ends, spans[:len(ends)], data)
	} else {
		kernel.PrintFields(lanes, ends, spans, data, delimiter, quote)
	}
}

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
