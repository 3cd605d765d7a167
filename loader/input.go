package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format/csv"
)

// text is the content of a text file, which may still be growing.
type text interface {
	// open returns a reader from the first byte. The first one may wait for more;
	// later ones are only for what the first has passed.
	open() io.Reader
	// await returns once the first reader can read n more bytes without waiting,
	// or all that there are. It returns an upper bound on the size of the text.
	await(ctx context.Context, n int64) (most int64, err error)
	// identity returns the size and the hash of the text, once the first reader has reached its end.
	identity() (int64, [16]byte)
}

// input reads a source from start to end as it grows, and hashes it on the way.
type input struct {
	ctx      context.Context // bounds the waits of Read
	source   Source
	progress func(bytes int64)
	hasher   xxh3.Hasher

	offset, size int64
	complete     bool
	opened       bool
}

// open returns the input itself the first time, and after that a reader of what it has passed.
func (in *input) open() io.Reader {
	if in.opened {
		return io.NewSectionReader(in.source, 0, in.offset)
	}
	in.opened = true
	return in
}

func (in *input) await(ctx context.Context, n int64) (int64, error) {
	in.ctx = ctx
	if err := in.awaitMore(n); err != nil || !in.complete {
		return math.MaxInt64, err
	}
	return in.size, nil
}

func (in *input) identity() (int64, [16]byte) { return in.offset, in.hasher.Sum128().Bytes() }

// head returns the first bytes, before anything is read.
func (in *input) head(ctx context.Context) ([]byte, error) {
	if _, err := in.await(ctx, headBytes); err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(in.source, 0, min(in.size, headBytes)))
}

// whole waits for the end of the source, and returns all of it.
func (in *input) whole() (*io.SectionReader, error) {
	_, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, in, make([]byte, 256<<10))
	return io.NewSectionReader(in.source, 0, in.offset), err
}

func (in *input) awaitMore(n int64) (err error) {
	for !in.complete && in.size < in.offset+n && err == nil {
		in.size, in.complete, err = in.source.Wait(in.ctx, in.offset+n)
	}
	return cmp.Or(context.Cause(in.ctx), err)
}

func (in *input) Read(dst []byte) (int, error) {
	if err := in.awaitMore(int64(len(dst))); err != nil {
		return 0, err
	}
	if in.offset >= in.size && in.complete {
		return 0, io.EOF
	}
	dst = dst[:min(int64(len(dst)), in.size-in.offset)]
	if n, err := in.source.ReadAt(dst, in.offset); n < len(dst) {
		if errors.Is(err, io.EOF) {
			return 0, csv.ErrChanged
		}
		return 0, fmt.Errorf("cannot read the file: %w", err)
	}
	_, _ = in.hasher.Write(dst) // never fails
	in.offset += int64(len(dst))
	if in.progress != nil {
		in.progress(in.offset)
	}
	return len(dst), nil
}
