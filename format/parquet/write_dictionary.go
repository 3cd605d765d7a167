package parquet

import (
	"encoding/binary"
	"math/bits"
	"slices"

	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/format/vector"
)

const (
	numberSlotBits = 13
	// mostNumbers keeps the table of numbers half empty and in the fastest cache.
	// It has room for ten years of dates.
	mostNumbers = 1 << numberSlotBits / 2
	// mostSourceEntries bounds the table that translates a vector's own codes.
	mostSourceEntries = 1 << 18
)

// outDictionary is the dictionary page of a chunk. Entries are in order of first
// use, so a few rows do not carry the whole of a large dictionary with them.
type outDictionary struct {
	entries int
	plain   []byte

	most    int // numbers; fewer for a wide table
	numbers []int64
	slots   []uint16 // a code plus one

	texts  map[string]int32
	source *vector.Vector
	known  []int32 // for each entry of source, a code plus one
}

func (d *outDictionary) reset() {
	if len(d.numbers) > 0 {
		clear(d.slots)
	}
	clear(d.texts)
	d.entries, d.plain, d.numbers, d.source = 0, d.plain[:0], d.numbers[:0], nil
}

// appendCodes reports false if the values are better written plain.
func (d *outDictionary) appendCodes(codes []int32, v *vector.Vector, leaf *outLeaf, bounds *outBounds) (_ []int32, ok bool) {
	start := len(codes)
	codes = slices.Grow(codes, v.Len())[:start+v.Len()]
	if leaf.physical == meta.ByteArray {
		return codes, v.Dictionary != nil && v.Dictionary.Len() <= mostSourceEntries && d.translate(codes[start:], v, bounds)
	}
	if leaf.physical == meta.Boolean || len(v.High) > 0 {
		return codes, false
	}
	if ok = d.codeNumbers(codes[start:], v.Ints); !ok {
		return codes, false
	}
	if added := d.numbers[d.entries:]; len(added) > 0 {
		bounds.addInts(added)
		d.plain, d.entries = leaf.appendInts(d.plain, added), len(d.numbers)
	}
	return codes, true
}

func (d *outDictionary) codeNumbers(codes []int32, values []int64) bool {
	const golden = 0x9E3779B97F4A7C15
	if d.slots == nil {
		d.slots = make([]uint16, 2<<bits.Len(uint(d.most-1)))
	}
	slots, numbers := d.slots, d.numbers
	last := uint64(len(slots) - 1)
	codes = codes[:len(values)]
	for row, x := range values {
		slot := uint64(x) * golden >> (64 - numberSlotBits) & last
		for slots[slot] != 0 && numbers[slots[slot]-1] != x {
			slot = (slot + 1) & last
		}
		if slots[slot] == 0 {
			if len(numbers) == d.most {
				d.numbers = numbers
				return false
			}
			numbers = append(numbers, x)
			slots[slot] = uint16(len(numbers))
		}
		codes[row] = int32(slots[slot]) - 1
	}
	d.numbers = numbers
	return true
}

// translate looks at the text of each entry of the vector's dictionary only once.
func (d *outDictionary) translate(codes []int32, v *vector.Vector, bounds *outBounds) bool {
	if d.source != v.Dictionary {
		d.source, d.known = v.Dictionary, vector.Zeroed(d.known, v.Dictionary.Len())
	}
	known := d.known
	for row, theirs := range v.Codes[:len(codes)] {
		if known[theirs] == 0 {
			if len(d.plain) > writtenPageBytes {
				return false
			}
			known[theirs] = d.codeText(v.Bytes(row), bounds) + 1
		}
		codes[row] = known[theirs] - 1
	}
	return true
}

func (d *outDictionary) codeText(text []byte, bounds *outBounds) int32 {
	code, found := d.texts[string(text)]
	if found {
		return code
	}
	if d.texts == nil {
		d.texts = map[string]int32{}
	}
	code = int32(d.entries)
	d.texts[string(text)] = code
	d.plain, d.entries = append(binary.LittleEndian.AppendUint32(d.plain, uint32(len(text))), text...), d.entries+1
	bounds.addText(text)
	return code
}
