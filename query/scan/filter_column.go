package scan

import (
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/encoding"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/sqlfilter/predicate"
)

// columnFilter tests one column on its encoded pages: first by their statistics,
// then once per dictionary entry, then on packed integers or undecoded text.
type columnFilter struct {
	column int
	test   valueTest
	set    *predicate.Set   // exactly the values that pass, if they are known
	ranges []encoding.Range // the same, for a column of integers
	rank   cost
	// decoded serves the pages that none of that fits. If it is nil, their rows all pass.
	decoded *expressionFilter
}

// A valueTest is a condition on a single value.
type valueTest interface {
	passes(value types.Value) bool
	// codes returns the runs of a sorted dictionary's entries that pass.
	codes(dictionary *vector.Vector) []encoding.Range
	// markText adds to matches the rows that pass, of at least those in alive.
	markText(matches, alive vector.Mask, offsets []uint32, data []byte)
}

// mostRanges is how many ranges are worth a pass each over a page.
const mostRanges = 8

func (f *columnFilter) cost() cost { return f.rank }

func (f *columnFilter) apply(c *Cursor, rows *candidates) error {
	if value, ok := c.constant(f.column); ok {
		if !f.test.passes(value) {
			clear(rows.pages)
			clear(rows.rows)
		}
		return nil
	}
	chunk, err := c.chunk(f.column)
	if err != nil {
		return err
	}
	if !chunk.Type.StoredAs(c.run.plan.source.columns[f.column].Type) {
		return f.decoded.apply(c, rows)
	}
	undecided := slices.Clone(rows.pages)
	if f.set != nil && !c.run.plan.unpruned {
		f.decideByStats(chunk, rows, undecided)
	}
	var codes codeTest
	for i := range each(undecided) {
		page, err := c.page(f.column, i, undecided)
		if err != nil {
			return err
		}
		c.matches = vector.Zeroed(c.matches, rows.pageWords)
		switch offsets, data := page.Text(); {
		case page.Ints() != nil && len(f.ranges) <= mostRanges:
			page.Ints().Mark(c.matches, f.ranges, &c.scratch.Scratch)
		case page.Codes() != nil:
			codes.prepare(f.test, page.Dictionary())
			codes.mark(c, page.Codes())
		case offsets != nil:
			f.test.markText(c.matches, rows.in(i), offsets, data)
		default:
			if err := f.decoded.applyToPage(c, rows, i); err != nil {
				return err
			}
			continue
		}
		if chunk.PageStats(i).Nulls > 0 {
			f.settleNulls(c, page)
		}
		rows.keep(i, c.matches)
	}
	return nil
}

func (f *columnFilter) decideByStats(chunk *format.ChunkReader, rows *candidates, undecided vector.Mask) {
	for page := range each(undecided) {
		if stats := chunk.PageStats(page); !index.MayMatch(f.set, stats) {
			rows.drop(page)
			undecided.Remove(page)
		} else if index.MustMatch(f.set, stats) {
			undecided.Remove(page)
		}
	}
}

// settleNulls corrects c.matches for null rows, which hold some other row's value.
func (f *columnFilter) settleNulls(c *Cursor, page *format.Page) {
	c.nulls = vector.Zeroed(c.nulls, len(c.matches))
	if page.MarkNulls(c.nulls, &c.scratch); f.test.passes(types.NullValue) {
		c.matches.Or(c.nulls)
	} else {
		c.matches.AndNot(c.nulls)
	}
}

// codeTest is a test worked out for one dictionary.
type codeTest struct {
	ready  bool
	ranges []encoding.Range
	passes []uint8 // by code, if the ranges are many
}

func (t *codeTest) prepare(test valueTest, dictionary *vector.Vector) {
	if t.ready {
		return
	}
	if t.ready, t.ranges = true, test.codes(dictionary); len(t.ranges) > mostRanges {
		t.passes = make([]uint8, dictionary.Len())
		for _, r := range t.ranges {
			for code := r.Lo; code <= r.Hi; code++ {
				t.passes[code] = 1
			}
		}
	}
}

func (t *codeTest) mark(c *Cursor, codes *encoding.Ints) {
	if t.passes != nil {
		c.codes = codes.Read(c.codes, nil, &c.scratch.Scratch)
		for row, code := range c.codes {
			c.matches[row/64] |= uint64(t.passes[code]) << (row % 64)
		}
	} else if len(t.ranges) > 0 {
		codes.Mark(c.matches, t.ranges, &c.scratch.Scratch)
	}
}
