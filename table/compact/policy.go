package compact

import (
	"sync"

	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
)

// A policy picks the neighbours that are worth merging.
type policy struct {
	fewest int // segments in a merge
	// growth is how many times larger than its largest input a merge must be. A row is
	// thus rewritten at most as often as the table's size can be divided by it.
	growth int64
	// Larger segments are left alone, since a query pays next to nothing for each.
	largestInput, largestOutput int64
	// waste, if set, picks each segment by itself of which one row in so many is no longer needed.
	waste int64
}

const (
	smallBytes  = 32 << 20
	mergedBytes = 512 << 20
	unlimited   = 1 << 62
)

var (
	whileBusy  = policy{fewest: 16, growth: 8, largestInput: smallBytes, largestOutput: mergedBytes}
	whileQuiet = policy{fewest: 4, growth: 2, largestInput: smallBytes, largestOutput: mergedBytes}
	minor      = policy{fewest: 2, growth: 1, largestInput: smallBytes, largestOutput: mergedBytes}
	major      = policy{fewest: 1, growth: 1, largestInput: unlimited, largestOutput: unlimited}
	sparse     = policy{fewest: 1, growth: 1, largestInput: unlimited, largestOutput: unlimited, waste: 5}
)

// size is what a policy knows of a segment.
type size struct{ rows, bytes int64 }

// span is the segments from start up to end.
type span struct{ start, end int }

// spans returns the stretches of some segments in which there is something to merge.
func (p policy) spans(now *segment.Snapshot, segments []*manifest.Segment) (spans []span, err error) {
	if p.waste == 0 {
		return p.pick(sizesOf(segments)), nil
	}
	shown := sync.OnceValues(func() (*manifest.Shown, error) { return now.History().Shown(now.Floor()) })
	for i, s := range segments {
		if s.Version >= now.Floor() || !now.MayHide(s) {
			continue
		}
		retained, err := shown()
		if err != nil {
			return nil, err
		}
		if needed, err := retained.RowsIn(now.History(), s); err != nil {
			return nil, err
		} else if (s.Rows-needed)*p.waste >= s.Rows {
			spans = append(spans, span{i, i + 1})
		}
	}
	return spans, nil
}

// pick returns the merges to make, which do not overlap.
func (p policy) pick(sizes []size) (merges []span) {
	for start := 0; start < len(sizes); {
		if count := p.longest(sizes[start:]); count > 0 {
			merges = append(merges, span{start, start + count})
			start += count
		} else {
			start++
		}
	}
	return merges
}

// longest counts the most leading segments that make a merge, or returns 0.
func (p policy) longest(sizes []size) (count int) {
	var total size
	var largest int64
	for i, s := range sizes {
		if s.bytes > p.largestInput || total.bytes+s.bytes > p.largestOutput {
			break
		}
		total, largest = size{total.rows + s.rows, total.bytes + s.bytes}, max(largest, s.rows)
		if i+1 >= p.fewest && total.rows >= p.growth*largest {
			count = i + 1
		}
	}
	return count
}
