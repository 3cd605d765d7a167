package scan

import (
	"math"
	"sort"

	"example.com/tablefs/format/encoding"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/predicate"
)

// setTest passes the values of a set: what comparisons, BETWEEN, IN and IS NULL come down to.
type setTest struct {
	set    *predicate.Set
	single string // the set's only text, if isOne
	isOne  bool
}

func newSetFilter(c predicate.InSet) filter {
	return setFilter(c.Column, &c.Set, newExpressionFilter(c))
}

func setFilter(column int, set *predicate.Set, decoded *expressionFilter) filter {
	test := &setTest{set: set}
	f := &columnFilter{column: column, test: test, set: set, decoded: decoded}
	if set.Type.IsText() {
		if points, ok := set.Points(); ok && len(points) == 1 {
			test.single, test.isOne = points[0].Text, true
		}
		f.rank = textCost
		return f
	}
	// A page of plain integers holds only values with no high half.
	for _, r := range set.Ranges {
		if r.Low.High > 0 || r.High.High < 0 {
			continue
		}
		narrow := encoding.Range{Lo: r.Low.Int, Hi: r.High.Int}
		if r.Low.High < 0 {
			narrow.Lo = math.MinInt64
		}
		if r.High.High > 0 {
			narrow.Hi = math.MaxInt64
		}
		f.ranges = append(f.ranges, narrow)
	}
	return f
}

func (t *setTest) passes(value types.Value) bool { return t.set.Contains(value) }

func (t *setTest) codes(dictionary *vector.Vector) (ranges []encoding.Range) {
	// before counts the entries below a text, or up to it inclusive.
	before := func(text string, inclusive bool) int64 {
		return int64(sort.Search(dictionary.Len(), func(i int) bool {
			entry := dictionary.Bytes(i)
			return string(entry) > text || !inclusive && string(entry) == text
		}))
	}
	for _, r := range t.set.Ranges {
		start, end := before(r.Low.Text, false), int64(dictionary.Len())
		if !r.High.Null {
			end = before(r.High.Text, !r.Open)
		}
		ranges = appendRun(ranges, start, end)
	}
	return ranges
}

// appendRun adds the codes from start up to end, joining them to the last run if they follow it.
func appendRun(ranges []encoding.Range, start, end int64) []encoding.Range {
	if start >= end {
		return ranges
	}
	if last := len(ranges) - 1; last >= 0 && ranges[last].Hi+1 == start {
		ranges[last].Hi = end - 1
		return ranges
	}
	return append(ranges, encoding.Range{Lo: start, Hi: end - 1})
}

func (t *setTest) markText(matches, alive vector.Mask, offsets []uint32, data []byte) {
	if t.isOne && len(t.single) > 0 && dense(alive, len(offsets)) {
		markContaining(matches, offsets, data, []byte(t.single), func(text []byte) bool { return len(text) == len(t.single) })
		return
	}
	markEach(matches, alive, offsets, data, t.set.ContainsText)
}

// runtimeFilter drops the rows whose key a join will not find. It cannot fail, so it runs among the cheapest filters.
type runtimeFilter struct {
	column    int
	keyFilter *predicate.RuntimeFilter
}

func (runtimeFilter) cost() cost { return integerCost }

func (f runtimeFilter) apply(c *Cursor, rows *candidates) error {
	for page := range each(rows.pages) {
		length := c.part.File.PageLen(c.part.Number, page)
		read := PageRows{Page: page, Count: length}
		// Picking rows out costs more than testing them all, unless few are left.
		if alive := rows.in(page).Count(); 3*alive < length {
			read.Count, read.mask = alive, rows.in(page)
		}
		if err := c.fill([]int{f.column}, read, rows.pages); err != nil {
			return err
		}
		values := c.input.Columns[f.column]
		c.matches = vector.Zeroed(c.matches, rows.pageWords)
		passed := f.keyFilter.Mark(c.matches, values.Ints)
		for i, null := range values.Nulls {
			if null {
				passed.Remove(i)
			}
		}
		if !read.Whole() {
			c.passed = passed.Rows(c.passed)
			clear(c.matches)
			for _, i := range c.passed {
				c.matches.Add(int(c.rows[i]))
			}
		}
		rows.keep(page, c.matches)
	}
	return nil
}
