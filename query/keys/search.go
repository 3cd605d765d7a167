package keys

import "example.com/tablefs/format/vector"

// search looks a reduced batch up in the slots, which have room for all of it if insert is set.
func (t *Table) search(dst []uint32, s *Scratch, insert bool) {
	b := &s.batch
	s.hashes = b.hash(s.hashes, len(dst))
	s.guesses = t.slots.guess(s.guesses, s.hashes)
	for _, values := range t.keys.values {
		warm(values, s.guesses)
	}
	if n := len(b.values); (n == 1 || n == 2) && !b.marked && !t.keys.marked {
		t.searchPairs(dst, b, s.hashes, insert)
		return
	}
	for i, hash := range s.hashes {
		at := t.slots.home(hash)
		entry := t.slots.entries[at]
		for entry != 0 && ((entry^hash)&tagBits != 0 || !t.keys.equal(int(uint32(entry)-1), b, i)) {
			at = t.slots.after(at)
			entry = t.slots.entries[at]
		}
		if entry == 0 && insert {
			entry = entryOf(hash, t.count)
			t.slots.entries[at] = entry
			t.add(b, i)
		}
		dst[i] = uint32(entry) - 1
	}
}

// searchPairs is search for two plain integers, or for one, which it takes as both.
func (t *Table) searchPairs(dst []uint32, b *words, hashes []uint64, insert bool) {
	last := len(b.values) - 1
	xs, ys := b.values[0][:len(hashes)], b.values[last][:len(hashes)]
	firsts, seconds, slots := t.keys.values[0], t.keys.values[last], t.slots
	for i, hash := range hashes {
		at := slots.home(hash)
		entry := slots.entries[at]
		for entry != 0 && ((entry^hash)&tagBits != 0 || firsts[uint32(entry)-1] != xs[i] || seconds[uint32(entry)-1] != ys[i]) {
			at = slots.after(at)
			entry = slots.entries[at]
		}
		if entry == 0 && insert {
			entry = entryOf(hash, t.count)
			slots.entries[at] = entry
			if firsts = push(firsts, xs[i]); last == 0 {
				seconds = firsts
			} else {
				seconds = push(seconds, ys[i])
			}
			t.count++
		}
		dst[i] = uint32(entry) - 1
	}
	if insert {
		t.keys.values[0], t.keys.values[last] = firsts, seconds
	}
}

func (w *words) hash(dst []uint64, rows int) []uint64 {
	dst = vector.Resize(dst, rows)
	for i := range dst {
		dst[i] = tableSeed
	}
	for c, values := range w.values {
		for i, mark := range w.marks[c] {
			dst[i] ^= mix(0, mark) // which is 0 for no mark
		}
		for i, x := range values[:rows] {
			dst[i] = mix(dst[i], x)
		}
	}
	return dst
}

func (w *words) equal(row int, other *words, otherRow int) bool {
	for c, values := range w.values {
		if values[row] != other.values[c][otherRow] {
			return false
		}
	}
	if w.marked || other.marked {
		for c := range w.marks {
			if w.mark(c, row) != other.mark(c, otherRow) {
				return false
			}
		}
	}
	return true
}
