package keys

import (
	"math"

	"example.com/tablefs/format/vector"
)

const (
	rankerWindow = 4096
	mostRanks    = 64
	// unranked lies outside any axis of ranks.
	unranked = math.MinInt64 / 2
)

// ranker numbers a column's few, scattered values, such as status codes, so that they make a short axis.
type ranker struct {
	base  int64
	ranks [rankerWindow]uint8 // by value less base, from 1
	count uint8
}

// newRanker returns nil unless a column's first values are few and leave wide gaps.
func newRanker(values []int64) *ranker {
	const gap = 4
	r := &ranker{base: values[0] - rankerWindow/2}
	if !r.learn(values) {
		return nil
	}
	first, last := rankerWindow, 0
	for at, rank := range r.ranks {
		if rank != 0 {
			first, last = min(first, at), at
		}
	}
	if last-first < gap*int(r.count) {
		return nil
	}
	return r
}

// learn gives new values a rank, and reports whether all have one.
func (r *ranker) learn(values []int64) bool {
	for _, x := range values {
		at := uint64(x - r.base)
		if at >= rankerWindow || r.ranks[at] == 0 && r.count == mostRanks {
			return false
		}
		if r.ranks[at] == 0 {
			r.count++
			r.ranks[at] = r.count
		}
	}
	return true
}

func (r *ranker) apply(dst, values []int64) []int64 {
	dst = vector.Resize(dst, len(values))
	for i, x := range values {
		if dst[i] = unranked; uint64(x-r.base) < rankerWindow && r.ranks[x-r.base] != 0 {
			dst[i] = int64(r.ranks[x-r.base])
		}
	}
	return dst
}
