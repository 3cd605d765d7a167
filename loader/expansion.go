package loader

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/memory"
)

const pieceBytes = 256 << 10

// piece is some decompressed text.
type piece struct {
	text   []byte // what is left to read
	buffer [pieceBytes]byte
}

var sparePieces memory.Pool[piece]

// fill is not io.ReadFull, which would pass the end of the text off as a cut stream.
func (p *piece) fill(from io.Reader) (err error) {
	var size, n int
	for ; size < pieceBytes && err == nil; size += n {
		n, err = from.Read(p.buffer[size:])
	}
	p.text = p.buffer[:size]
	return err
}

// expansion reads the pieces that a decompressing goroutine sends.
type expansion struct {
	ctx     context.Context
	pieces  chan *piece
	outcome error // set before pieces is closed

	hasher       xxh3.Hasher
	queue        []*piece
	offset, size int64 // read, and received
	end          error // the outcome, once every piece has been received
}

// await returns once n more bytes have been received, or all that there are.
func (e *expansion) await(ctx context.Context, n int64) error {
	for e.size < e.offset+n && e.end == nil {
		select {
		case p, more := <-e.pieces:
			if more {
				e.queue, e.size = append(e.queue, p), e.size+int64(len(p.text))
				_, _ = e.hasher.Write(p.text) // never fails
			} else {
				e.end = e.outcome
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (e *expansion) Read(dst []byte) (int, error) {
	if err := e.await(e.ctx, 1); err != nil {
		return 0, err
	}
	if e.offset == e.size {
		return 0, e.end
	}
	p := e.queue[0]
	n := copy(dst, p.text)
	if p.text = p.text[n:]; len(p.text) == 0 {
		e.queue[0], e.queue = nil, e.queue[1:]
		sparePieces.Put(p)
	}
	e.offset += int64(n)
	return n, nil
}

// meter counts the bytes that a decompressor reads, and keeps the file's own failure apart from damage.
type meter struct {
	file  io.Reader
	bytes *atomic.Int64
	err   error
}

func (m *meter) buffered() *bufio.Reader { return bufio.NewReaderSize(m, 64<<10) }

func (m *meter) Read(dst []byte) (int, error) {
	n, err := m.file.Read(dst)
	if m.bytes.Add(int64(n)); !errors.Is(err, io.EOF) {
		m.err = err
	}
	return n, err
}
