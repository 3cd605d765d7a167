package keys

import "example.com/tablefs/format/vector"

// search looks a reduced batch up in the slots, which have room for all of it if insert is set.
func (t *Table) search(dst []uint32, s *Scratch, insert bool) {
	b := &s.batch
	s.hashes = b.hash(s.hashes, len(dst))
	s.fresh = t.settleAtHome(dst, s)
	if n := len(b.values); (n == 1 || n == 2) && !b.marked && !t.keys.marked {
		t.searchPairs(dst, s, insert)
		return
	}
	for _, row := range s.fresh {
		i, hash := int(row), s.hashes[row]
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

// settleAtHome finds the keys that lie in their first slot, as most do, a column at
// a time and with no branch to mispredict. It lists the other rows.
func (t *Table) settleAtHome(dst []uint32, s *Scratch) []uint32 {
	b, rest := &s.batch, vector.Resize(s.fresh, len(dst))
	t.slots.guess(dst, s.hashes)
	for c := 0; c < len(b.values) && t.count > 0; c++ {
		keepEqual(dst, t.keys.values[c], b.values[c])
		switch kept, marks := t.keys.marks[c], b.marks[c]; {
		case len(kept) > 0 && len(marks) > 0:
			keepEqual(dst, kept, marks)
		case len(kept) > 0:
			s.unmarked = vector.Zeroed(s.unmarked, len(dst))
			keepEqual(dst, kept, s.unmarked)
		default:
			for i, mark := range marks {
				dst[i] &= uint32(isSet(uint64(mark)) - 1)
			}
		}
	}
	n := 0
	for i, guess := range dst {
		rest[n], dst[i] = uint32(i), guess-1
		n += 1 - isSet(uint64(guess))
	}
	return rest[:n]
}

// keepEqual sets to 0 each guess whose key is not its row's value.
func keepEqual(guesses []uint32, keys, values []int64) {
	values = values[:len(guesses)]
	for i, guess := range guesses {
		key := keys[int(guess)-isSet(uint64(guess))]
		guesses[i] = guess & uint32(isSet(uint64(key^values[i]))-1)
	}
}

// searchPairs is search for two plain integers, or for one, which it takes as both.
func (t *Table) searchPairs(dst []uint32, s *Scratch, insert bool) {
	last := len(s.batch.values) - 1
	xs, ys := s.batch.values[0], s.batch.values[last]
	firsts, seconds, slots := t.keys.values[0], t.keys.values[last], t.slots
	for _, i := range s.fresh {
		hash := s.hashes[i]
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
