package loader

import (
	"context"
	"io"

	"github.com/zeebo/xxh3"
)

// Source is the input of a load. It may still be growing, but bytes that it has
// once reported never change.
type Source interface {
	io.ReaderAt
	// Wait returns once the source holds at least n bytes or is complete.
	Wait(ctx context.Context, n int64) (size int64, complete bool, err error)
}

// Complete returns the source for a file that is already whole.
func Complete(file io.ReaderAt, size int64) Source { return completeSource{file, size} }

type completeSource struct {
	io.ReaderAt
	size int64
}

func (s completeSource) Wait(context.Context, int64) (int64, bool, error) { return s.size, true, nil }

// Hash returns the content hash, xxh3-128, of the first size bytes of a file.
func Hash(file io.ReaderAt, size int64) ([16]byte, error) {
	hasher := xxh3.New()
	_, err := io.CopyN(hasher, io.NewSectionReader(file, 0, size), size)
	return hasher.Sum128().Bytes(), err
}
