package kernel

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/golang/snappy"
	"golang.org/x/sys/unix"

	"example.com/tablefs/format/vector"
)

// fence is memory between two pages that fault when touched, which catches what assembly reads out of bounds.
type fence []byte

func newFence(t *testing.T) fence {
	const size = 64 << 10
	page := os.Getpagesize()
	all, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(all) })
	inside := all[page : page+size]
	if err := unix.Mprotect(inside, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return inside
}

// hold copies data against one end or the other.
func (f fence) hold(r *rand.Rand, data []byte) []byte {
	start := r.IntN(2) * (len(f) - len(data))
	return append(f[start:start:start+len(data)], data...)
}

// anyElements is a Snappy block with every kind of element, and the size that it claims. Some are unsound.
func anyElements(r *rand.Rand) (block []byte, size int) {
	for range r.IntN(60) {
		length, offset := 1+r.IntN(64), 1+r.IntN(size+1)
		switch kind := r.IntN(4); {
		case size == 0 || kind == snappyLiteral:
			if length > longestShortLiteral {
				block = append(block, longestShortLiteral<<2, byte(length-1))
			} else {
				block = append(block, byte(length-1)<<2)
			}
			for range length {
				block = append(block, byte(r.Uint32()))
			}
		case kind == snappyCopy1:
			length, offset = 4+length%8, offset%2048
			block = append(block, byte(offset>>8<<5|(length-4)<<2|kind), byte(offset))
		case kind == snappyCopy2:
			block = binary.LittleEndian.AppendUint16(append(block, byte((length-1)<<2|kind)), uint16(offset))
		default:
			block = binary.LittleEndian.AppendUint32(append(block, byte((length-1)<<2|kind)), uint32(offset))
		}
		size += length
	}
	switch damage := r.IntN(6); {
	case damage == 0:
		size = r.IntN(size + 100)
	case damage == 1:
		block = block[:r.IntN(len(block)+1)]
	case damage == 2 && len(block) > 0:
		block[r.IntN(len(block))] = byte(r.Uint32())
	}
	return append(binary.AppendUvarint(nil, uint64(size)), block...), size
}

func TestUnsnappyStaysWithinItsBuffers(t *testing.T) {
	r, in, out := rand.New(rand.NewPCG(1, 2)), newFence(t), newFence(t)
	for range 20_000 {
		block, size := anyElements(r)
		want, err := snappy.Decode(nil, block)
		got := out.hold(r, make([]byte, size))
		if ok := Unsnappy(got, in.hold(r, block)); ok != (err == nil) || ok && !bytes.Equal(got, want) {
			t.Fatalf("Unsnappy gave %v, the library %v, for %x", ok, err, block)
		}
	}
}

func TestTextKernelsStayWithinTheirBuffers(t *testing.T) {
	r, in, out := rand.New(rand.NewPCG(3, 4)), newFence(t), newFence(t)
	for range 5000 {
		alphabet := []string{"0123456789", "0123456789.e-", "abcdefgh,\"\n"}[r.IntN(3)]
		text := make([]byte, r.IntN(300))
		for i := range text {
			text[i] = alphabet[r.IntN(len(alphabet))]
		}
		data, spans, lengths := in.hold(r, text), make([]vector.Span, 16), make([]int64, 16)
		var joined, printed []byte
		for i := range spans {
			n := r.IntN(min(len(data), 2<<r.IntN(8)) + 1)
			start := r.IntN(2) * (len(data) - n)
			value := text[start : start+n]
			spans[i], lengths[i] = vector.Span{Start: uint32(start), End: uint32(start + n)}, int64(n)
			joined, printed = append(joined, value...), append(AppendField(printed, value, QuotingOf(value, ',', '"'), '"'), ',')
		}
		laid := out.hold(r, make([]byte, len(joined)))
		if Concat(laid, make([]vector.Span, len(spans)), spans, lengths, data); !bytes.Equal(laid, joined) {
			t.Fatalf("Concat gave %q, want %q", laid, joined)
		}
		var numbers Numbers
		numbers.Parse(spans, data, '.')
		quoting := make([]Quoting, len(spans))
		ClassifyQuoting(quoting, spans, data, ',', '"')
		var fields []byte
		for i, span := range spans {
			value := text[span.Start:span.End]
			if key, _, shape := ParseNumber(value, '.'); shape != 0 && numbers.Shapes[i] == shape && numbers.Keys[i] != key {
				t.Fatalf("%q was parsed as %x, want %x", value, numbers.Keys[i], key)
			}
			if quoting[i] != QuotingOf(value, ',', '"') {
				t.Fatalf("%q was classified as %d", value, quoting[i])
			}
			lane, ends := out.hold(r, make([]byte, 2*len(value)+3+FieldPadding)), []int{0}
			PrintFields(lane, ends, spans[i:], data, ',', '"')
			fields = append(fields, lane[:ends[0]]...)
		}
		if !bytes.Equal(fields, printed) {
			t.Fatalf("PrintFields gave %q, want %q", fields, printed)
		}
		if got := HalveQuotes(nil, in.hold(r, DoubleQuotes(make([]byte, 0, 1000), data, '"')), '"'); !bytes.Equal(got, text) {
			t.Fatalf("doubling and halving the quotes of %q gave %q", text, got)
		}
	}
}
