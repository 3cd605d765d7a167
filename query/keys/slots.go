package keys

import (
	"math/bits"

	"example.com/tablefs/format/vector"
)

// slots is an open-addressed table, at most half full. An entry is the upper half of a
// hash, then a number plus one. Its place follows from that half, so growing reads no keys.
type slots struct {
	entries []uint64
	shift   uint
}

const tagBits = 0xffffffff_00000000

func (s *slots) holds(n int) bool { return 2*n <= len(s.entries) && len(s.entries) > 0 }

func (s *slots) home(hash uint64) int { return int(hash >> (s.shift & 63)) }
func (s *slots) after(at int) int     { return (at + 1) & (len(s.entries) - 1) }

// reserve makes room for n entries in all.
func (s *slots) reserve(n int) {
	if s.holds(n) {
		return
	}
	old, width := s.entries, uint(bits.Len(uint(2*max(n, 8)-1)))
	s.entries, s.shift = make([]uint64, 1<<width), 64-width
	used := 0
	for _, entry := range old {
		old[used] = entry
		used += isSet(entry)
	}
	for _, entry := range old[:used] {
		s.add(entry)
	}
}

func (s *slots) add(entry uint64) {
	at := s.home(entry)
	for s.entries[at] != 0 {
		at = s.after(at)
	}
	s.entries[at] = entry
}

// isSet is 0 for 0 and 1 for any other. It lets a loop pick from unpredictable values without a branch.
func isSet(x uint64) int { return int((x | -x) >> 63) }

// guess returns, for each hash, the number plus one at its home if that may be its own, and 0
// otherwise. The loads depend on nothing, so their cache misses overlap, as those of a search could not.
func (s *slots) guess(dst []uint32, hashes []uint64) []uint32 {
	dst = vector.Resize(dst, len(hashes))
	entries, shift := s.entries, s.shift&63
	for i, hash := range hashes {
		entry := entries[hash>>shift]
		dst[i] = uint32(entry) & uint32(((entry^hash)>>32-1)>>32)
	}
	return dst
}

func entryOf(hash uint64, number int) uint64 { return hash&tagBits | uint64(number+1) }

// push is append that doubles, since append's gentler growth copies a large array many times.
func push[T any](s []T, values ...T) []T {
	if len(s)+len(values) > cap(s) {
		s = append(make([]T, 0, 2*len(s)+len(values)), s...)
	}
	return append(s, values...)
}
