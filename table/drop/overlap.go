package drop

import (
	"context"
	"math"
	"math/bits"

	"example.com/tablefs/format/types"
)

const (
	// sampledRows is about how many rows of the smaller side are compared.
	sampledRows = 1 << 16
	// convincingBits is the evidence that rules out chance: about one in a million.
	convincingBits = 20
	// longestRun bounds the rows that are compared in order.
	longestRun = 63
)

// pair is the rows of an earlier load and of a file. They are compared by value rather than by
// bytes, because a corrected file has often been through a spreadsheet, which changes its
// quotes, line ends and column order.
type pair struct {
	earlier, later storedLoad
	columns        types.Schema // that both have
}

// side counts the sampled rows of a load or a file.
type side struct {
	rows, distinct int
	twins          int // distinct rows that come more than once
}

func (s *side) add(count int32) {
	s.rows += int(count)
	if count > 0 {
		s.distinct++
	}
	if count > 1 {
		s.twins++
	}
}

// repeats reports whether equal rows are common.
func (s *side) repeats() bool { return 5*s.twins > s.distinct }

// overlap is what the sides of a pair have in common.
type overlap struct {
	earlier, later side
	shared         int // rows, each matched once
	// equal counts the distinct rows that come as often on both sides. Whatever the number of possible
	// rows, in large files of new events that is true of at most 1/e of them.
	equal int
	bits  float64 // against so many equal counts being chance
	once  int     // distinct rows that come once on each side

	odd        uint64           // a row of the file that the load lacks
	startAlike bool             // the first rows are equal
	alike      float64          // the chance that a row of the load equals another, or the next, whichever is greater
	few        map[uint64]int32 // how often the load has each of its rows, if they are few
}

// oneIn is how many rows each sampled one stands for.
func (p pair) oneIn() int64 { return min(p.earlier.rows, p.later.rows)/sampledRows + 1 }

// measure compares each run of so many rows. It samples by hash, and so picks the same ones from both sides.
func (p pair) measure(ctx context.Context, run int) (o overlap, err error) {
	if len(p.columns) == 0 {
		return o, nil
	}
	s := sampler{columns: p.columns}
	oneIn := uint64(p.oneIn())
	sides, order := [2]storedLoad{p.earlier, p.later}, []int{0, 1}
	if p.later.rows < p.earlier.rows {
		order = []int{1, 0}
	}
	counts, room := map[uint64][2]int32{}, math.MaxInt
	var first [2]uint64
	var stays [2]int64
	for _, i := range order {
		var last uint64
		runs := window{length: run}
		if err := sides[i].each(ctx, &s, func(row uint64) {
			if runs.rows == 0 {
				first[i] = row
			} else if row == last {
				stays[i]++
			}
			last = row
			if hash, full := runs.push(row); full && hash%oneIn == 0 {
				if count, known := counts[hash]; known || len(counts) < room {
					count[i]++
					counts[hash] = count
				}
			}
		}); err != nil {
			return o, err
		}
		room = 4*len(counts) + pooledRows // beyond that, the larger side is plainly not repeated
	}
	o = summarise(counts)
	o.startAlike, o.alike = first[0] == first[1], max(o.alike, float64(stays[0])/float64(p.earlier.rows))
	return o, nil
}

func summarise(counts map[uint64][2]int32) (o overlap) {
	var squares float64
	for hash, count := range counts {
		earlier, later := count[0], count[1]
		o.earlier.add(earlier)
		o.later.add(later)
		o.shared += int(min(earlier, later))
		squares += float64(earlier) * float64(earlier)
		switch {
		case earlier < later:
			o.odd = hash
		case earlier == later:
			o.equal++
			o.bits += math.Log2(4*math.Pi*float64(earlier)) / 2 // two Poisson counts of mean n are equal once in √(4πn)
			if earlier == 1 {
				o.once++
			}
		}
	}
	if o.alike = 0.5; o.earlier.rows > 0 {
		o.alike = squares / float64(o.earlier.rows) / float64(o.earlier.rows)
	}
	if o.earlier.distinct <= pooledRows {
		o.few = map[uint64]int32{}
		for hash, count := range counts {
			if count[0] > 0 {
				o.few[hash] = count[0]
			}
		}
	}
	return o
}

// lacking is how many rows of the file the load does not have.
func (o overlap) lacking() int { return o.later.rows - o.shared }

// runLength is how many rows in a row are unlikely to recur by chance in a load of so many, or 0 if that is too many.
func (o overlap) runLength(rows int64) int {
	length := math.Ceil(math.Log(16*float64(rows)) / -math.Log(o.alike))
	if o.alike >= 1 || length > longestRun {
		return 0
	}
	return max(2, int(length))
}

// window hashes the latest rows, in their order.
type window struct {
	length, rows int
	recent       [longestRun]uint64
	sum          uint64
}

func (w *window) push(row uint64) (hash uint64, full bool) {
	oldest := &w.recent[w.rows%w.length]
	w.sum, *oldest = bits.RotateLeft64(w.sum, 1)^bits.RotateLeft64(*oldest, w.length)^row, row
	w.rows++
	return w.sum, w.rows >= w.length
}
