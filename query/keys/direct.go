package keys

import (
	"math"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
)

// direct finds a key by its place in an array, while the values of each column lie close
// together. The place is a number with a digit for each column.
type direct struct {
	numbers  []uint32 // by place: the number plus one
	axes     []axis
	hopeless bool // no array will ever suit
}

// axis is one column's digit: its value less base, or width for null.
type axis struct {
	least, greatest int64 // of the keys so far
	hasNulls        bool
	ranker          *ranker // if not nil, ranks stand in for the values

	base     int64
	width    uint64
	nullable bool // the array has places for null
}

const (
	// Keys move into an array when it would have at most so many places for each, and out
	// again at twice as many, so that they do not move back and forth.
	placesPerKey = 8
	mostPlaces   = 1 << 31
)

func newDirect(columns int) direct {
	d := direct{axes: make([]axis, columns), hopeless: columns == 0}
	for c := range d.axes {
		d.axes[c] = axis{least: math.MaxInt64, greatest: math.MinInt64}
	}
	return d
}

// makeRoom readies the array or the slots, whichever now suits, to take a whole batch.
func (t *Table) makeRoom(b *words, rows int) {
	d, most := &t.direct, t.count+rows
	if d.hopeless = d.hopeless || b.wide; !d.hopeless {
		places, covered := d.observe(b, &t.keys)
		allowed := uint64(placesPerKey * most)
		switch {
		case covered && d.numbers != nil:
			return
		case d.hopeless:
		case d.numbers != nil && places <= 2*allowed, places <= allowed && !t.slots.holds(most):
			if d.spread(&t.keys, t.count, min(4*allowed, mostPlaces)) {
				t.slots = slots{}
				return
			}
		}
	}
	t.slots.reserve(most)
	if d.numbers != nil {
		d.numbers = nil
		for number, hash := range t.keys.hash(nil, t.count) {
			t.slots.add(entryOf(hash, number))
		}
	}
}

// observe returns the fewest places that hold all keys and a batch, and whether the axes reach that far already.
func (d *direct) observe(b, keys *words) (places uint64, covered bool) {
	places, covered = 1, true
	for c := range d.axes {
		a := &d.axes[c]
		if len(keys.values[c]) == 0 && len(d.axes) > 1 {
			a.ranker = newRanker(b.values[c])
		}
		a.observe(b.values[c], len(b.marks[c]) > 0, keys.values[c])
		width := min(uint64(a.greatest-a.least), mostPlaces) + 1
		if places *= radix(width, a.hasNulls); places > mostPlaces {
			d.hopeless = true
			return places, false
		}
		covered = covered && a.reaches() && a.nullable == a.hasNulls
	}
	return places, covered
}

func (a *axis) observe(values []int64, hasNulls bool, earlier []int64) {
	a.hasNulls = a.hasNulls || hasNulls
	if a.ranker != nil && !hasNulls && a.ranker.learn(values) {
		a.least, a.greatest = 1, int64(a.ranker.count)
		return
	}
	if a.ranker != nil {
		a.ranker, a.width = nil, 0
		a.least, a.greatest = kernel.MinMax(earlier)
	}
	least, greatest := kernel.MinMax(values)
	a.least, a.greatest = min(a.least, least), max(a.greatest, greatest)
}

// digits returns some values as the axis has them.
func (a *axis) digits(values []int64, buffer *[]int64) []int64 {
	if a.ranker == nil {
		return values
	}
	*buffer = a.ranker.apply(*buffer, values)
	return *buffer
}

func radix(width uint64, nullable bool) uint64 {
	if nullable {
		return width + 1
	}
	return width
}

func (a *axis) covers(x int64) bool { return uint64(x-a.base) < a.width }
func (a *axis) reaches() bool       { return a.covers(a.least) && a.covers(a.greatest) }

// stretch makes an axis reach its keys, with room to grow on the side where it last ran out.
func (a *axis) stretch(inUse bool) {
	if a.nullable = a.hasNulls; inUse && a.reaches() {
		return
	}
	width := uint64(a.greatest-a.least) + 1
	below, above := width/16, width/16
	if inUse && a.covers(a.least) {
		above = width / 2
	} else if inUse {
		below = width / 2
	}
	a.base, a.width = a.least-int64(below), below+width+above
}

// spread makes a new array, unless the room to grow makes it too large.
func (d *direct) spread(keys *words, count int, most uint64) bool {
	places := uint64(1)
	for c := range d.axes {
		a := &d.axes[c]
		a.stretch(d.numbers != nil)
		if places *= radix(a.width, a.nullable); places > most {
			return false
		}
	}
	d.numbers = make([]uint32, places)
	for number, place := range d.places(nil, keys, count, new([]int64)) {
		d.numbers[place] = uint32(number + 1)
	}
	return true
}

// places returns the place of each key, all of which the axes reach.
func (d *direct) places(dst []uint32, keys *words, rows int, buffer *[]int64) []uint32 {
	dst = vector.Zeroed(dst, rows)
	for c := range d.axes {
		a := &d.axes[c]
		kernel.AppendDigit(dst, a.digits(keys.values[c][:rows], buffer), a.base, uint32(radix(a.width, a.nullable)))
		fromZero := uint32(a.width) + uint32(a.base) // A null's value is 0.
		for i, mark := range keys.marks[c] {
			dst[i] += fromZero & uint32(mark>>63)
		}
	}
	return dst
}

func (t *Table) insertDirect(dst []uint32, s *Scratch) {
	s.fresh = vector.Resize(s.fresh, len(dst))
	fresh := number(t.direct.places(dst, &s.batch, len(dst), &s.found), t.direct.numbers, s.fresh, uint32(t.count))
	t.addRows(&s.batch, s.fresh[:fresh])
}

// number replaces places by numbers, and lists the rows that get new ones. Having no calls keeps its loop in registers.
//
//go:noinline
func number(places, numbers, fresh []uint32, count uint32) (added uint32) {
	for i, place := range places {
		n := numbers[place]
		if n == 0 {
			fresh[added] = uint32(i)
			added++
			n = count + added
			numbers[place] = n
		}
		places[i] = n - 1
	}
	return added
}

func (d *direct) find(dst []uint32, b *words, buffer *[]int64) {
	clear(dst)
	for c, a := range d.axes {
		radix, marks := uint32(radix(a.width, a.nullable)), b.marks[c]
		for i, x := range a.digits(b.values[c][:len(dst)], buffer) {
			digit, known := uint32(x-a.base), a.covers(x)
			if len(marks) > 0 && marks[i] != 0 {
				digit, known = uint32(a.width), a.nullable && marks[i] == nullMark
			}
			if known && dst[i] != Missing {
				dst[i] = dst[i]*radix + digit
			} else {
				dst[i] = Missing
			}
		}
	}
	for i, place := range dst {
		if place != Missing {
			dst[i] = d.numbers[place] - 1
		}
	}
}
