// Package wire reads and writes the fields of stored structures. All numbers
// are little-endian or varints.
package wire

import "encoding/binary"

// Reader consumes fields from a buffer. Once a field is cut short or out of
// range, every read returns zero and OK reports false, so a parser checks once.
type Reader struct {
	rest   []byte
	failed bool
}

// NewReader reads from data.
func NewReader(data []byte) Reader { return Reader{rest: data} }

// OK reports whether every field so far was sound.
func (r *Reader) OK() bool { return !r.failed }

// Done reports whether the fields were sound and filled the buffer.
func (r *Reader) Done() bool { return !r.failed && len(r.rest) == 0 }

// Len is the number of unread bytes.
func (r *Reader) Len() int { return len(r.rest) }

// Require fails the reader unless sound is true, and returns OK.
func (r *Reader) Require(sound bool) bool {
	if !sound {
		r.rest, r.failed = nil, true
	}
	return !r.failed
}

// Bytes returns the next n bytes without copying them.
func (r *Reader) Bytes(n int) []byte {
	if !r.Require(n >= 0 && n <= len(r.rest)) {
		return nil
	}
	field := r.rest[:n]
	r.rest = r.rest[n:]
	return field
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if field := r.Bytes(1); field != nil {
		return field[0]
	}
	return 0
}

// Uint32 reads four bytes.
func (r *Reader) Uint32() uint32 {
	if field := r.Bytes(4); field != nil {
		return binary.LittleEndian.Uint32(field)
	}
	return 0
}

// Uvarint reads an unsigned varint.
func (r *Reader) Uvarint() uint64 {
	x, n := binary.Uvarint(r.rest)
	if !r.Require(n > 0) {
		return 0
	}
	r.rest = r.rest[n:]
	return x
}

// Varint reads a zigzag varint.
func (r *Reader) Varint() int64 {
	x := r.Uvarint()
	return int64(x>>1) ^ -int64(x&1)
}

// Count reads an unsigned varint that may not exceed most.
func (r *Reader) Count(most int) int {
	if x := r.Uvarint(); r.Require(most >= 0 && x <= uint64(most)) {
		return int(x)
	}
	return 0
}

// Sized reads a field written by AppendSized.
func (r *Reader) Sized() []byte { return r.Bytes(r.Count(r.Len())) }

// AppendCount appends a field for Reader.Count.
func AppendCount(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// AppendSized appends a field and its length.
func AppendSized[S string | []byte](dst []byte, field S) []byte {
	return append(AppendCount(dst, len(field)), field...)
}
