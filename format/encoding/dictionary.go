package encoding

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
)

const hashFactor = 0x9E3779B97F4A7C15

// Dictionary numbers distinct texts in the order it meets them.
type Dictionary struct {
	Entries vector.Vector
	keys    []textKey // of each entry
	slots   []uint32  // an entry's number plus one, by hash
	known   []uint32  // the same, by a code of the vector being numbered
	tiny    []tinyEntry
	batch   []textKey // of the rows being numbered
	warmth  uint64    // keeps the compiler from dropping loads that only fill the cache
}

// textKey holds a short text whole, so that matching it takes three comparisons
// and no branch on its length. For a longer text it holds the hash.
type textKey struct{ first, second, third uint64 }

// shortText leaves the key's last byte for the length.
const shortText = 23

var keyMasks = func() (masks [shortText + 1]textKey) {
	word := func(n int) uint64 { return 1<<(8*max(n, 0)) - 1 }
	for n := range masks {
		masks[n] = textKey{word(n), word(n - 8), word(n - 16)}
	}
	return masks
}()

func shortKey(window *[shortText + 1]byte, n int) textKey {
	mask := &keyMasks[n]
	return textKey{
		binary.LittleEndian.Uint64(window[:]) & mask.first,
		binary.LittleEndian.Uint64(window[8:]) & mask.second,
		binary.LittleEndian.Uint64(window[16:])&mask.third | uint64(n)<<56,
	}
}

func keyOf(text []byte) textKey {
	if len(text) > shortText {
		return textKey{first: xxh3.Hash(text), third: (shortText + 1) << 56}
	}
	var window [shortText + 1]byte
	return shortKey(&window, copy(window[:], text))
}

func (k textKey) hash() uint64 {
	hi, lo := bits.Mul64(k.first^hashFactor, (k.second^bits.RotateLeft64(k.third, 29))*hashFactor|1)
	return (hi ^ lo) * hashFactor >> 32
}

// Reset empties the dictionary.
func (d *Dictionary) Reset() {
	d.Entries.Reset(types.Of(types.String), 0)
	d.keys, d.slots = d.keys[:0], vector.Zeroed(d.slots, 32)
	d.tiny = d.tiny[:0]
}

// Len is the number of entries.
func (d *Dictionary) Len() int { return len(d.keys) }

// Truncate forgets the entries from n on. No more may be added until Reset.
func (d *Dictionary) Truncate(n int) { d.keys, d.Entries.Spans = d.keys[:n], d.Entries.Spans[:n] }

// Number sets codes[i] to the entry for row i of v, and to 0 for a null.
func (d *Dictionary) Number(codes []uint32, v *vector.Vector) {
	if v.Dictionary != nil && v.Dictionary.Len() <= v.Len()/4 {
		d.renumber(codes, v)
		return
	}
	// A wide table has thousands of dictionaries, and few rows for each. Tables that make them faster wait for many.
	if len(d.tiny) == 0 && v.Len() >= manyEntries {
		d.tiny = vector.Zeroed(d.tiny, 1<<tinyBits)
		for len(d.slots) < 2*manyEntries {
			d.grow()
		}
	}
	data, nulls := v.Data[:cap(v.Data)], v.Nulls
	codes = codes[:len(v.Spans)]
	for i := d.numberTiny(codes, v); i < len(codes); i++ {
		if d.Len() > manyEntries {
			d.numberAmongMany(codes, v, i)
			return
		}
		span := v.Spans[i]
		if i < len(nulls) && nulls[i] {
			codes[i] = 0
			continue
		}
		start, n := int(span.Start), span.Len()
		if n > shortText || start+shortText+1 > len(data) {
			codes[i] = d.find(keyOf(data[start:start+n]), data[start:start+n])
			continue
		}
		key := shortKey((*[shortText + 1]byte)(data[start:]), n)
		if slot := d.slots[key.hash()&uint64(len(d.slots)-1)]; slot != 0 && d.keys[slot-1].equals(key) {
			codes[i] = slot - 1
		} else {
			codes[i] = d.find(key, data[start:start+n])
		}
	}
}

// manyEntries no longer fit the processor's nearest caches.
const manyEntries = 512

// numberAmongMany numbers the rows from first on. A search is a chain of loads that miss the cache and
// of branches that wait for them, so each link is first loaded for many rows in a loop with no such branch.
func (d *Dictionary) numberAmongMany(codes []uint32, v *vector.Vector, first int) {
	const batchRows = 128
	data := v.Data[:cap(v.Data)]
	for ; first < len(codes); first += batchRows {
		spans := v.Spans[first:min(first+batchRows, len(codes))]
		d.batch = vector.Resize(d.batch, len(spans))
		for i, span := range spans {
			if start, n := int(span.Start), span.Len(); n <= shortText && start+shortText+1 <= len(data) {
				d.batch[i] = shortKey((*[shortText + 1]byte)(data[start:]), n)
			} else {
				d.batch[i] = keyOf(data[start : start+n])
			}
		}
		d.warm()
		for i, span := range spans {
			if codes[first+i] = 0; !v.IsNull(first + i) {
				codes[first+i] = d.find(d.batch[i], data[span.Start:span.End])
			}
		}
	}
}

func (d *Dictionary) warm() {
	last, sum := uint64(len(d.slots)-1), uint64(0)
	data := d.Entries.Data
	for _, key := range d.batch {
		code := max(d.slots[key.hash()&last], 1) - 1
		sum += d.keys[code].third + uint64(data[min(int(d.Entries.Spans[code].Start), len(data)-1)])
	}
	d.warmth = sum
}

// tinyEntry remembers the code of a text of up to seven bytes, or of a null.
type tinyEntry struct {
	key  uint64 // the bytes, then the length plus one, then a bit for null; never 0
	code uint32
}

const tinyBits = 8

// numberTiny numbers flags and short codes with no branch on nulls. It returns
// how many rows it did before meeting a longer text or too many distinct ones.
func (d *Dictionary) numberTiny(codes []uint32, v *vector.Vector) int {
	if len(d.tiny) < 1<<tinyBits {
		return 0
	}
	data, nulls := v.Data[:cap(v.Data)], vector.Bits(v.Nulls)
	for i, span := range v.Spans {
		start, n := int(span.Start), uint64(span.End-span.Start)
		if n > 7 || start+8 > len(data) {
			return i
		}
		key := binary.LittleEndian.Uint64(data[start:start+8])&(1<<(8*n)-1) | (n+1)<<56
		if i < len(nulls) {
			key |= uint64(nulls[i]) << 63
		}
		entry := &d.tiny[key*hashFactor>>(64-tinyBits)]
		if entry.key != key {
			if d.Len() > len(d.tiny)/2 {
				return i
			}
			if *entry = (tinyEntry{key: key}); !v.IsNull(i) {
				entry.code = d.find(keyOf(v.Bytes(i)), v.Bytes(i))
			}
		}
		codes[i] = entry.code
	}
	return len(v.Spans)
}

// renumber looks up each entry of v's own dictionary once.
func (d *Dictionary) renumber(codes []uint32, v *vector.Vector) {
	d.known = vector.Zeroed(d.known, v.Dictionary.Len())
	known, nulls := d.known, v.Nulls
	for i, entry := range v.Codes[:v.Len()] {
		if i < len(nulls) && nulls[i] {
			codes[i] = 0
			continue
		}
		if known[entry] == 0 {
			known[entry] = d.find(keyOf(v.Bytes(i)), v.Bytes(i)) + 1
		}
		codes[i] = known[entry] - 1
	}
}

func (k *textKey) equals(other textKey) bool {
	return (k.first^other.first)|(k.second^other.second)|(k.third^other.third) == 0
}

func (d *Dictionary) find(key textKey, text []byte) uint32 {
	last := uint64(len(d.slots) - 1)
	at := key.hash() & last
	for ; d.slots[at] != 0; at = (at + 1) & last {
		code := d.slots[at] - 1
		if d.keys[code].equals(key) && (len(text) <= shortText || bytes.Equal(d.Entries.Bytes(int(code)), text)) {
			return code
		}
	}
	code := len(d.keys)
	d.Entries.Spans = append(d.Entries.Spans, vector.Span{})
	d.Entries.SetBytes(code, text)
	d.keys = append(d.keys, key)
	if d.slots[at] = uint32(code + 1); len(d.keys)*4 > len(d.slots) {
		d.grow()
	}
	return uint32(code)
}

func (d *Dictionary) grow() {
	d.slots = vector.Zeroed(d.slots, len(d.slots)*4)
	last := uint64(len(d.slots) - 1)
	for code, key := range d.keys {
		at := key.hash() & last
		for d.slots[at] != 0 {
			at = (at + 1) & last
		}
		d.slots[at] = uint32(code + 1)
	}
}

// textSorter holds the buffers of one sort.
type textSorter struct {
	radix kernel.Radix
	words []uint64
}

var textSorters memory.Pool[textSorter]

// Order lists the entries' numbers in the order of their text, in dst's array.
func (d *Dictionary) Order(dst []uint32) []uint32 {
	dst = vector.Resize(dst, d.Len())
	for i := range dst {
		dst[i] = uint32(i)
	}
	s := textSorters.Get()
	defer textSorters.Put(s)
	s.words = vector.Resize(s.words, len(dst))
	s.radix.SortTexts(dst, s.words, &d.Entries)
	return dst
}
