package editor

import (
	"bytes"
	"context"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// Draft is the part of a Sink that holds the text of a statement in memory.
type Draft struct{ Content []byte }

func (d *Draft) WriteAt(ctx context.Context, p []byte, off int64) error {
	if err := d.Truncate(ctx, max(int64(len(d.Content)), min(off, limits.StatementBytes)+int64(len(p)))); err != nil || len(p) == 0 {
		return err
	}
	copy(d.Content[off:], p)
	return nil
}

func (d *Draft) ReadAt(_ context.Context, p []byte, off int64) (int, error) {
	return bytes.NewReader(d.Content).ReadAt(p, off)
}

func (d *Draft) Truncate(_ context.Context, size int64) error {
	if size > limits.StatementBytes {
		return fault.TooLarge.Errorf("a file that holds a statement has at most %d bytes", limits.StatementBytes)
	}
	kept := min(size, int64(len(d.Content)))
	d.Content = append(d.Content[:kept], make([]byte, size-kept)...)
	return nil
}
