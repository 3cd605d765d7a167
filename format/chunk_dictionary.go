package format

import (
	"example.com/tablefs/format/encoding"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/wire"
)

// A chunk's dictionary stops at these sizes, and later pages hold plain text.
const (
	maxDictionaryEntries = 1 << 15
	maxDictionaryBytes   = 1 << 20
)

// codedPages are the leading pages of a text chunk, held as codes until the
// dictionary is complete and can be sorted. With a sorted dictionary, a range of
// text is a range of codes.
type codedPages struct {
	open       bool
	hopeless   bool // new values keep coming
	dictionary encoding.Dictionary
	codes      []uint32
	nulls      []bool
	rows       []uint32 // of the values of sparse pages, which have no codes for their nulls
	pages      []Stats  // only the counts
	values     int
	newShare   float64 // of the last page's values, those that were new
	order      []uint32
	entries    []entry
}

// entry is what a provisional code stands for.
type entry struct{ rank, width uint32 }

func (c *codedPages) reset() {
	c.dictionary.Reset()
	c.rows = c.rows[:0]
	c.codes, c.nulls, c.pages, c.values, c.newShare, c.hopeless = c.codes[:0], c.nulls[:0], c.pages[:0], 0, 0, false
}

func isSparse(s *Stats) bool { return s.Nulls > s.Rows-s.Rows/16 }

// add takes a page, or reports false if it need not and too little of the text repeats.
func (c *codedPages) add(v *vector.Vector, must bool, spare *vector.Vector) bool {
	if c.hopeless && !must {
		return false
	}
	start, known, nulls, rows := len(c.codes), c.dictionary.Len(), v.CountNulls(), c.rows
	page := Stats{Rows: int64(v.Len()), Nulls: int64(nulls)}
	if isSparse(&page) {
		rows = vector.AppendPresent(rows, v.Nulls)
		spare.TakeCoded(v, rows[len(c.rows):])
		v, nulls = spare, 0
	}
	codes := vector.Reserve(c.codes, v.Len())[:start+v.Len()]
	for done := 0; done < v.Len(); { // in steps, so as not to copy much text that cannot stay
		step := vector.Fit([]*vector.Vector{v}, done, v.Len(), -8, maxDictionaryBytes)
		if !must && max(step.Text, len(c.dictionary.Entries.Data)) > maxDictionaryBytes {
			c.dictionary.Truncate(known)
			return false
		}
		some := v.Slice(done, step.End)
		c.dictionary.Number(codes[start+done:start+step.End], &some)
		done = step.End
	}
	values, entries := c.values+v.Len()-nulls, c.dictionary.Len()
	// Repeats are rarer in a first page than they will be over the chunk.
	allowed := values * 9 / 10
	if isSparse(&page) { // plain text has a length for each null
		allowed = values
	} else if len(c.pages) >= 4 {
		allowed = values * 2 / 3
	}
	if !must && (entries > min(allowed, maxDictionaryEntries) || len(c.dictionary.Entries.Data) > maxDictionaryBytes) {
		c.dictionary.Truncate(known)
		return false
	}
	c.watchGrowth(entries-known, values-c.values)
	c.codes, c.rows, c.values, c.pages = codes, rows, values, append(c.pages, page)
	if nulls > 0 {
		c.nulls = append(c.nulls, v.Nulls...)
	}
	return true
}

// watchGrowth spots a long tail, as of addresses in a log. Values drawn from a set that is worth a
// dictionary are new less often with each page. If most are still new, plain text is faster both ways.
func (c *codedPages) watchGrowth(added, values int) {
	const leastSample = 512
	if values < leastSample {
		return
	}
	share := float64(added) / float64(values)
	c.hopeless = c.newShare > 0 && share > 0.5 && share > 0.85*c.newShare
	c.newShare = share
}

// closeDictionary writes the dictionary and the pages that waited for it.
func (e *ChunkEncoder) closeDictionary() {
	c := &e.pending
	if !c.open {
		return
	}
	c.open = false
	sorted := e.storeDictionary()
	codes, nulls, rows := c.codes, c.nulls, c.rows
	for i := range c.pages {
		stats := &c.pages[i]
		var pageNulls []bool
		var pageCodes []uint32
		if values := stats.Rows - stats.Nulls; !isSparse(stats) {
			if pageCodes, codes = codes[:stats.Rows], codes[stats.Rows:]; stats.Nulls > 0 {
				pageNulls, nulls = nulls[:stats.Rows], nulls[stats.Rows:]
			}
		} else if values > 0 {
			pageCodes, pageNulls = e.spread(int(stats.Rows), codes[:values], rows[:values])
			codes, rows = codes[values:], rows[values:]
		}
		page := e.startPage(pageNulls, stats)
		if stats.HasValues() {
			var least, greatest int64
			page, least, greatest = e.streams.AppendInts(page, e.rank(pageCodes, pageNulls, stats))
			stats.setTextBounds(sorted.Bytes(int(least)), sorted.Bytes(int(greatest)))
		}
		e.finishPage(page, codesLayout, stats)
	}
}

// spread makes a whole page of the values of a sparse one.
func (b *pageBuffers) spread(length int, codes, rows []uint32) ([]uint32, []bool) {
	b.codes, b.nulls = vector.Zeroed(b.codes, length), vector.AllTrue(b.nulls, length)
	for i, row := range rows {
		b.codes[row], b.nulls[row] = codes[i], false
	}
	return b.codes, b.nulls
}

func (e *ChunkEncoder) storeDictionary() *vector.Vector {
	c := &e.pending
	if e.chunk.head = wire.AppendCount(e.chunk.head, c.dictionary.Len()); c.dictionary.Len() == 0 {
		return nil
	}
	e.chunk.head = wire.AppendCount(e.chunk.head, len(c.pages))
	c.order = c.dictionary.Order(c.order)
	c.entries = vector.Resize(c.entries, len(c.order))
	sorted := new(vector.Vector)
	sorted.Take(&c.dictionary.Entries, c.order)
	sorted.Type = e.chunk.Type
	block := e.appendText(e.plain[:0], sorted)
	for rank, width := range e.ruler.TextWidths(&e.laid) {
		c.entries[c.order[rank]] = entry{uint32(rank), width}
	}
	e.store(block, true)
	return sorted
}

// rank turns provisional codes into final ones, and measures the page.
func (e *ChunkEncoder) rank(codes []uint32, nulls []bool, stats *Stats) []int64 {
	e.filled = vector.Resize(e.filled, len(codes))
	entries, ranks, width := e.pending.entries, e.filled, int64(0)
	for i, code := range codes {
		ranks[i] = int64(entries[code].rank)
		width += int64(entries[code].width)
	}
	stats.Width = width - stats.Nulls*int64(entries[0].width) // nulls have code 0
	return withoutNulls(&e.filled, ranks, nulls)
}
