package keys

import "example.com/tablefs/format/kernel"

// direct finds a single integer key by its place in an array, while the keys lie close together.
type direct struct {
	numbers         []uint32 // by key minus base: the number plus one
	base            int64
	least, greatest int64 // of the keys so far
}

// Keys move into an array when it would have at most so many places for each, and out
// again at twice as many, so that they do not move back and forth.
const placesPerKey = 8

// makeRoom readies the array or the slots, whichever now suits, to take a whole batch.
func (t *Table) makeRoom(b *words, rows int) {
	d, most := &t.direct, t.count+rows
	if len(b.values) == 1 && !b.marked && !t.keys.marked {
		least, greatest := kernel.MinMax(b.values[0])
		least, greatest = min(least, d.least), max(greatest, d.greatest)
		d.least, d.greatest = least, greatest
		width, allowed := uint64(greatest-least), uint64(placesPerKey*most)
		switch {
		case d.covers(least) && d.covers(greatest) && width < uint64(len(d.numbers)):
			return
		case d.numbers != nil && width < 2*allowed, width < allowed && !t.slots.holds(most):
			d.spread(t.keys.values[0], int(width)+1)
			t.slots = slots{}
			return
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

func (d *direct) covers(x int64) bool { return uint64(x-d.base) < uint64(len(d.numbers)) }

// spread makes a new array, with room to grow on the side where the last one ran out.
func (d *direct) spread(keys []int64, width int) {
	spare := width / 8
	below, above := spare, spare
	if d.numbers != nil && d.covers(d.least) {
		above = width
	} else if d.numbers != nil {
		below = width
	}
	d.base, d.numbers = d.least-int64(below), make([]uint32, below+width+above)
	for number, x := range keys {
		d.numbers[x-d.base] = uint32(number + 1)
	}
}

func (t *Table) insertDirect(dst []uint32, xs []int64) {
	numbers, base, keys := t.direct.numbers, t.direct.base, t.keys.values[0]
	for i, x := range xs {
		place := &numbers[x-base]
		if *place == 0 {
			keys = push(keys, x)
			*place = uint32(len(keys))
		}
		dst[i] = *place - 1
	}
	t.keys.values[0], t.count = keys, len(keys)
}

func (d *direct) find(dst []uint32, xs, marks []int64) {
	for i, x := range xs {
		if dst[i] = Missing; d.covers(x) {
			dst[i] = d.numbers[x-d.base] - 1
		}
	}
	for i, mark := range marks {
		if mark != 0 {
			dst[i] = Missing
		}
	}
}
