// Package deflate joins parts that were compressed side by side into one DEFLATE
// stream. A zip entry must be one stream, and some readers of gzip silently stop
// after the first.
package deflate

import (
	"bytes"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
)

// Part is a stretch of a stream. It can be used again once it has been added.
type Part struct {
	compressor *flate.Writer
	compressed bytes.Buffer
	crc        uint32
	size       int64
}

// Write compresses some more of the part.
func (p *Part) Write(text []byte) (n int, err error) {
	if p.compressor == nil {
		const level = 2
		if p.compressor, err = flate.NewWriter(&p.compressed, level); err != nil {
			return 0, err
		}
	}
	p.crc, p.size = crc32.Update(p.crc, crc32.IEEETable, text), p.size+int64(len(text))
	return p.compressor.Write(text)
}

// Seal ends the part on a whole byte.
func (p *Part) Seal() error {
	if p.size == 0 {
		return nil
	}
	return p.compressor.Flush()
}

// Stream writes parts in order, and keeps the totals that gzip and zip record.
type Stream struct {
	Out              io.Writer
	CRC              uint32
	Size, Compressed int64
}

// Add writes a sealed part, and empties it.
func (s *Stream) Add(p *Part) error {
	if p.size == 0 {
		return nil
	}
	n, err := p.compressed.WriteTo(s.Out)
	s.CRC, s.Size, s.Compressed = shift(s.CRC, p.size)^p.crc, s.Size+p.size, s.Compressed+n
	p.crc, p.size = 0, 0
	p.compressor.Reset(&p.compressed)
	return err
}

// AddText writes a little text as a part of its own.
func (s *Stream) AddText(text []byte) error {
	var p Part
	if _, err := p.Write(text); err != nil {
		return err
	}
	if err := p.Seal(); err != nil {
		return err
	}
	return s.Add(&p)
}

// Close writes an empty last block.
func (s *Stream) Close() error {
	n, err := s.Out.Write([]byte{3, 0})
	s.Compressed += int64(n)
	return err
}

// shift returns what a CRC contributes once some bytes have followed: it is multiplied by x to the number of their bits.
func shift(crc uint32, length int64) uint32 {
	const xToThe8 = 1 << (31 - 8)
	for power := uint32(xToThe8); length > 0; length, power = length/2, multiply(power, power) {
		if length%2 == 1 {
			crc = multiply(crc, power)
		}
	}
	return crc
}

// multiply works on polynomials modulo that of the CRC, whose highest bit stands for 1.
func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a, b = a<<1, b>>1^b&1*crc32.IEEE {
		product ^= a >> 31 * b
	}
	return product
}
