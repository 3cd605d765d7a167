package scan

import (
	"slices"

	"example.com/tablefs/format/encoding"
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/predicate"
)

// likeTest passes the text that matches a pattern, or that does not.
type likeTest struct {
	predicate.Like
	required []byte // what every match contains
}

func newLikeFilter(c predicate.Like) filter {
	test := &likeTest{c, []byte(c.Pattern.Required())}
	return &columnFilter{column: c.Column, test: test, rank: patternCost, decoded: newExpressionFilter(c)}
}

func (t *likeTest) passesText(text []byte) bool { return t.Pattern.Match(text) != t.Negated }

func (t *likeTest) passes(value types.Value) bool {
	return !value.Null && t.passesText([]byte(value.Text))
}

func (t *likeTest) codes(dictionary *vector.Vector) (ranges []encoding.Range) {
	// A chunk's dictionary lies end to end, so it is searched as a page is.
	n := dictionary.Len()
	offsets, all, matches := make([]uint32, n+1), make(vector.Mask, vector.MaskWords(n)), make(vector.Mask, vector.MaskWords(n))
	for code, span := range dictionary.Spans {
		offsets[code+1] = span.End
	}
	all.AddRange(0, n)
	t.markText(matches, all, offsets, dictionary.Data)
	matches.And(all)
	for code := range each(matches) {
		ranges = appendRun(ranges, int64(code), int64(code)+1)
	}
	return ranges
}

func (t *likeTest) markText(matches, alive vector.Mask, offsets []uint32, data []byte) {
	if len(t.required) < 2 || !dense(alive, len(offsets)) {
		markEach(matches, alive, offsets, data, t.passesText)
		return
	}
	markContaining(matches, offsets, data, t.required, t.Pattern.Match)
	if t.Negated {
		for i := range matches {
			matches[i] = ^matches[i]
		}
	}
}

// dense reports whether enough rows are alive that searching all of a page's text at once is the faster way.
func dense(alive vector.Mask, rows int) bool { return alive.Count()*8 >= rows }

func markEach(matches, alive vector.Mask, offsets []uint32, data []byte, passes func([]byte) bool) {
	for row := range each(alive) {
		if passes(data[offsets[row]:offsets[row+1]]) {
			matches.Add(row)
		}
	}
}

// markContaining marks the rows that contain needle, which is not empty, and also pass a test.
func markContaining(matches vector.Mask, offsets []uint32, data, needle []byte, passes func([]byte) bool) {
	for row := 0; row < len(offsets)-1; row++ {
		found := kernel.Index(data[offsets[row]:], needle)
		if found < 0 {
			return
		}
		at := offsets[row] + uint32(found)
		skipped, _ := slices.BinarySearch(offsets[row+1:], at+1)
		row += skipped
		// If the first occurrence runs into the next row, so does any later one.
		if at+uint32(len(needle)) <= offsets[row+1] && passes(data[offsets[row]:offsets[row+1]]) {
			matches.Add(row)
		}
	}
}
