package scan

import (
	"math/bits"

	"example.com/tablefs/format/vector"
)

// Selection is the rows of one part that pass the filter, a page at a time. Any
// slice of it is a Selection too.
type Selection []PageRows

// PageRows is the selected rows of one page. There is at least one.
type PageRows struct {
	Page, Count int
	mask        vector.Mask // nil if every row passed
	// If divided, the rows are only some of those that passed, after skip of them.
	divided bool
	skip    int
}

// Slice returns the selected rows from the one numbered start up to end.
func (p PageRows) Slice(start, end int) PageRows {
	if end-start < p.Count {
		p.divided, p.skip, p.Count = true, p.skip+start, end-start
	}
	return p
}

// Whole reports whether every row of the page is selected.
func (p PageRows) Whole() bool { return p.mask == nil && !p.divided }

// Rows is the number of selected rows.
func (s Selection) Rows() (n int) {
	for _, page := range s {
		n += page.Count
	}
	return n
}

// Bytes is about the memory that the selection takes.
func (s Selection) Bytes() (n int) {
	for _, page := range s {
		n += 56 + 8*len(page.mask)
	}
	return n
}

// position is the place in the blocklet of the nth selected row.
func (s Selection) position(n, pageRows int) int {
	for ; n >= s[0].Count; s = s[1:] {
		n -= s[0].Count
	}
	if !s[0].Whole() {
		n = int(s[0].mask.Rows(nil)[n])
	}
	return s[0].Page*pageRows + n
}

// candidates are the rows of a blocklet that a filter has not yet ruled out.
// Each page has its own words in rows, which are zero unless it is in pages.
type candidates struct {
	pages, rows vector.Mask
	pageWords   int
}

func (c *candidates) reset(pages, pageWords int) {
	c.pageWords = pageWords
	c.pages, c.rows = vector.Zeroed(c.pages, vector.MaskWords(pages)), vector.Zeroed(c.rows, pages*pageWords)
}

func (c *candidates) copyFrom(other *candidates) {
	c.pageWords, c.pages, c.rows = other.pageWords, append(c.pages[:0], other.pages...), append(c.rows[:0], other.rows...)
}

func (c *candidates) in(page int) vector.Mask { return c.rows[page*c.pageWords:][:c.pageWords] }

func (c *candidates) drop(page int) {
	clear(c.in(page))
	c.pages.Remove(page)
}

// keep narrows a page to the rows that are also in mask.
func (c *candidates) keep(page int, mask vector.Mask) {
	rows := c.in(page)
	if rows.And(mask); rows.Empty() {
		c.pages.Remove(page)
	}
}

// remove takes out the rows of other.
func (c *candidates) remove(other *candidates) {
	c.rows.AndNot(other.rows)
	for page := range each(other.pages) {
		if c.in(page).Empty() {
			c.pages.Remove(page)
		}
	}
}

// each yields the members of a mask in order. The current one may be removed meanwhile.
func each(mask vector.Mask) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for i := range mask {
			for word := mask[i]; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
