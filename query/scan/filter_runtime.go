package scan

import (
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/predicate"
)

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
