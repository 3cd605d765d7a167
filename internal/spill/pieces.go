package spill

import "io"

const pieceBytes = 1 << 20

// pieces holds bytes without copying them again as they grow. All but the last are pieceBytes long.
type pieces [][]byte

func (p *pieces) add(data []byte) {
	for len(data) > 0 {
		if len(*p) == 0 {
			*p = pieces{nil} // The first grows with need, as most files are small.
		} else if len((*p)[len(*p)-1]) == pieceBytes {
			*p = append(*p, make([]byte, 0, pieceBytes))
		}
		last := &(*p)[len(*p)-1]
		n := min(len(data), pieceBytes-len(*last))
		*last, data = append(*last, data[:n]...), data[n:]
	}
}

// from returns the bytes from an offset to the end of their piece, or none if it is out of range.
func (p pieces) from(offset int64) []byte {
	if offset < 0 || offset/pieceBytes >= int64(len(p)) {
		return nil
	}
	piece := p[offset/pieceBytes]
	return piece[min(int(offset%pieceBytes), len(piece)):]
}

// ReadAt implements io.ReaderAt.
func (p pieces) ReadAt(dst []byte, offset int64) (n int, err error) {
	for n < len(dst) {
		rest := p.from(offset + int64(n))
		if len(rest) == 0 {
			return n, io.EOF
		}
		n += copy(dst[n:], rest)
	}
	return n, nil
}
