package index

import (
	"sort"

	"example.com/tablefs/format/vector"
)

const primaryName = "primary index"

// primaryBlocklets searches the start and end keys of a sorted file's blocklets,
// which fetches only the leaves of the footer that the search passes through.
var primaryBlocklets = Kind{Name: primaryName, Blocklets: func(f File, leaf *Leaf, kept vector.Mask) error {
	spans := keySpans(f.File, leaf)
	if spans == nil {
		return nil
	}
	keys, found := keyReader{file: f.File, columns: spans[0].columns}, none(f.Blocklets())
	for start, end := range f.Runs {
		start, end = trim(kept, start, end)
		for _, span := range spans {
			first := search(start, end, func(b int) bool { return !span.startsAfter(keys.end(b)) })
			found.AddRange(first, gallop(first, end, func(b int) bool { return span.endsBefore(keys.start(b)) }))
		}
	}
	kept.And(found)
	return keys.err
}}

// primaryPages searches a sorted blocklet by the first key of each page. It stops
// at pages, because testing a packed page whole is faster than searching it.
var primaryPages = Kind{Name: primaryName, Pages: func(b Blocklet, leaf *Leaf, kept vector.Mask) error {
	const fewPages = 3 // a search would read as many
	spans, pages := keySpans(b.File, leaf), b.File.Pages(b.Number)
	if spans == nil || kept.Count() <= fewPages {
		return nil
	}
	if len(spans[0].columns) == 1 {
		// For the first sort column, page statistics have done all there is to do unless they were cut.
		if chunk, err := b.File.Chunk(b.Number, leaf.Column.ID); err != nil || !chunk.Loose {
			return err
		}
	}
	keys, found := keyReader{file: b.File, columns: spans[0].columns}, none(pages)
	firstOf := func(page int) key { return keys.row(b.Number, page*b.File.PageRows()) }
	least, greatest := keys.start(b.Number), keys.end(b.Number)
	start, end := trim(kept, 0, pages)
	for _, span := range spans {
		if span.startsAfter(greatest) || span.endsBefore(least) {
			continue
		}
		first, last := start, end
		if span.startsAfter(least) {
			first = search(start+1, end, func(page int) bool { return !span.startsAfter(firstOf(page)) }) - 1
		}
		if span.endsBefore(greatest) {
			last = gallop(first, end, func(page int) bool { return span.endsBefore(firstOf(page)) })
		}
		found.AddRange(first, last)
	}
	kept.And(found)
	return keys.err
}}

// trim narrows a range to that from its first kept member to its last.
func trim(kept vector.Mask, start, end int) (int, int) {
	for start < end && !kept.Has(start) {
		start++
	}
	for start < end && !kept.Has(end-1) {
		end--
	}
	return start, end
}

// search returns the first position from start on that is past some point, or end.
func search(start, end int, past func(int) bool) int {
	return start + sort.Search(end-start, func(i int) bool { return past(start + i) })
}

// gallop is search for a point that is likely to be near the start.
func gallop(start, end int, past func(int) bool) int {
	for step := 1; start+step <= end; start, step = start+step, 2*step {
		if past(start + step - 1) {
			return search(start, start+step-1, past)
		}
	}
	return search(start, end, past)
}
