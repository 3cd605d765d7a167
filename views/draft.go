package views

import (
	"bytes"
	"context"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// draft is the part of a Sink that holds the text of a statement in memory.
type draft struct{ content []byte }

func (d *draft) WriteAt(ctx context.Context, p []byte, off int64) error {
	if err := d.Truncate(ctx, max(int64(len(d.content)), min(off, limits.StatementBytes)+int64(len(p)))); err != nil || len(p) == 0 {
		return err
	}
	copy(d.content[off:], p)
	return nil
}

func (d *draft) ReadAt(_ context.Context, p []byte, off int64) (int, error) {
	return bytes.NewReader(d.content).ReadAt(p, off)
}

func (d *draft) Truncate(_ context.Context, size int64) error {
	if size > limits.StatementBytes {
		return fault.TooLarge.Errorf("a file that holds a statement has at most %d bytes", limits.StatementBytes)
	}
	kept := min(size, int64(len(d.content)))
	d.content = append(d.content[:kept], make([]byte, size-kept)...)
	return nil
}
