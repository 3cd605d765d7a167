package scan

import (
	"context"
	"errors"
	"sync/atomic"

	"example.com/tablefs/format"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
)

const (
	copiedPerCore = 4 // parts in a wave
	// mostCopiedBytes are not reserved, because whoever takes the rows may wait for the whole budget.
	mostCopiedBytes = 32 << 20
)

// copies holds the rows of parts that were read side by side, until their turn. That
// pays only for scattered rows, which cost far more to decode than to copy.
type copies struct {
	parts [][]*vector.Batch
	room  atomic.Int64
	spare memory.Pool[vector.Batch]
}

// Batches passes the rows to emit in order, and holds no core meanwhile. It may copy some of those to come, as a share of memory allows, if there is one.
func (p *Pipeline) Batches(ctx context.Context, share *memory.Share, emit func(*vector.Batch) error) error {
	r, err := p.Open(ctx)
	if err != nil {
		return err
	}
	cursor, ahead := r.Cursor(), &copies{parts: make([][]*vector.Batch, r.Parts())}
	if share != nil {
		ahead.room.Store(min(mostCopiedBytes, share.Limit()/8))
	}
	return r.selectInOrder(ctx, ahead, func(i int, selection Selection) (bool, error) {
		if ahead.parts[i] == nil {
			return true, cursor.Read(i, selection, emit)
		}
		defer ahead.drop(i)
		for _, batch := range ahead.parts[i] {
			if err := emit(batch); err != nil {
				return false, err
			}
		}
		return true, nil
	})
}

var errNoRoom = errors.New("no room for more copies")

// take copies a part's rows. On any failure it leaves them to be read in their turn.
func (c *copies) take(cursor *Cursor, i int, selection Selection) {
	if p := cursor.run.parts[i]; c.room.Load() <= 0 || 3*selection.Rows() > p.end-p.start {
		return
	}
	err := cursor.Read(i, selection, func(read *vector.Batch) error {
		if textBytes(read) > c.room.Load() {
			return errNoRoom
		}
		to := c.batchFor(i, read)
		before := sizeOf(to)
		for column, v := range read.Columns {
			to.Columns[column].Extend(v)
		}
		if to.Rows += read.Rows; c.room.Add(before-sizeOf(to)) < 0 {
			return errNoRoom
		}
		return nil
	})
	if err != nil {
		c.drop(i)
	}
}

// batchFor returns the part's last batch if some more rows fit it, and otherwise a new one.
func (c *copies) batchFor(i int, read *vector.Batch) *vector.Batch {
	const mostBytes = 1 << 20
	if held := c.parts[i]; len(held) > 0 {
		if last := held[len(held)-1]; last.Rows+read.Rows <= format.PageRows && sizeOf(last) < mostBytes {
			return last
		}
	}
	batch := c.spare.Get()
	batch.Rows = 0
	for column, v := range read.Columns {
		if column == len(batch.Columns) {
			batch.Columns = append(batch.Columns, new(vector.Vector))
		}
		batch.Columns[column].Reset(v.Type, 0)
	}
	c.parts[i] = append(c.parts[i], batch)
	return batch
}

func (c *copies) drop(i int) {
	for _, batch := range c.parts[i] {
		c.room.Add(sizeOf(batch))
		c.spare.Put(batch)
	}
	c.parts[i] = nil
}

func sizeOf(batch *vector.Batch) (bytes int64) {
	for _, v := range batch.Columns {
		bytes += int64(v.Size())
	}
	return bytes
}

// textBytes is what a batch's text takes once no two rows share it.
func textBytes(batch *vector.Batch) (bytes int64) {
	for _, v := range batch.Columns {
		for _, span := range v.Spans {
			bytes += int64(span.Len())
		}
	}
	return bytes
}
