package journal

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"math"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
)

const (
	blockSize = 4 << 10
	maxGrowth = 1 << 20
)

// Exclusively runs write as the only writer of the journal in any process.
func (j *Journal) Exclusively(ctx context.Context, write func() error) error {
	return j.writing.Do(ctx, write)
}

// Append writes a record, and makes sure that spare more bytes can follow it
// without needing disk space. Call it inside Exclusively, after a Read. The
// record may exist even if Append fails; the next Read tells.
func (j *Journal) Append(ctx context.Context, meta, blob []byte, spare int64) error {
	if int64(len(meta))+int64(len(blob)) > math.MaxInt32 {
		return fault.TooLarge.Errorf("cannot write a record of over 2 GiB to %s; use smaller transactions", j.dir)
	}
	if err := j.unseal(ctx); err != nil {
		return err
	}
	end, file := j.tail()
	record := encodeFrame(recordMagic, FirstFormat, end.chain, meta, blob)
	if err := grow(file, end.Offset+int64(len(record))+spare); err != nil {
		return err
	}
	_, err := file.WriteAt(record, end.Offset)
	return err
}

// grow extends a file with zeros well ahead of need. Syncing an overwrite is
// cheaper than syncing an append, which must also commit the file's new size.
func grow(file disk.File, need int64) error {
	size, err := file.Size()
	if err != nil || size >= need {
		return err
	}
	ahead := (need + min(need/2, maxGrowth) + blockSize - 1) / blockSize * blockSize
	if _, err = file.WriteAt(make([]byte, ahead-size), size); err == nil {
		return nil
	}
	_, err = file.WriteAt(make([]byte, need-size), size) // a nearly full disk may still have this much
	return err
}

// Sync makes durable every record that Read has delivered. Concurrent calls
// share one sync of the file.
func (j *Journal) Sync(ctx context.Context) error {
	wanted := j.End()
	for {
		head, err := j.syncAlone(wanted)
		switch {
		case errors.Is(err, errUnrooted):
			if err := j.root(ctx, head); err != nil {
				return err
			}
		case wait.GaveUp(err):
			_ = j.advanceHead(wait.AtMost(ctx, headWait), head) // see syncAlone
			return nil
		default:
			return err
		}
	}
}

var errUnrooted = errors.New("the head that names the generation may not be synced")

// root syncs the head of a new generation, since nothing in that is durable before.
func (j *Journal) root(ctx context.Context, head Position) error {
	err := j.advanceHead(ctx, head)
	if err == nil {
		err = j.head.Sync()
	}
	if err == nil {
		j.rooted.Store(head.Generation)
	}
	return err
}

// syncAlone waits for no other process, since those who queue behind it could not be
// interrupted. Where it would have to, it fails and returns the head that is to be written.
func (j *Journal) syncAlone(wanted Position) (head Position, err error) {
	j.syncMu.Lock()
	defer j.syncMu.Unlock()
	end := j.End()
	synced, err := j.peekHead()
	switch {
	case err != nil:
		return synced, err
	case synced.Offset == 0 && synced.Generation != j.rooted.Load():
		return synced, errUnrooted
	case !synced.before(wanted):
		return synced, nil
	}
	if err := j.flush(synced, end); errors.Is(err, fs.ErrNotExist) && j.finished(end.Generation) {
		return end, nil // a rotation has synced the file, and a clean-up deleted it
	} else if err != nil {
		return end, err
	}
	// The head only has to be a lower bound, so it needs no sync of its own, and
	// the records are safe even if it cannot be written.
	if err := j.advanceHead(wait.AtMost(context.Background(), 0), end); wait.GaveUp(err) {
		return end, err
	}
	return end, nil
}

// flush syncs the records between two positions of one generation. It writes
// them again first: after a failed sync, in this process or in one that has since
// died, Linux marks the pages clean, and a plain sync would skip them and succeed.
func (j *Journal) flush(from, to Position) error {
	if !from.before(to) {
		return nil
	}
	path := Path(j.dir, to.Generation)
	file, err := j.fsys.Open(path, disk.Update)
	if err != nil {
		return err
	}
	defer disk.Release(file)
	if from.Generation < to.Generation {
		return Damaged(j.headPath, "it went back to generation %d", from.Generation)
	}
	unsynced := window{from.Offset, make([]byte, to.Offset-from.Offset)}
	if err := readFull(file, unsynced.data, from.Offset); err != nil {
		return required(err, path, from.Offset)
	}
	if err := verifyRecords(unsynced, path, from, to.Offset); err != nil {
		return err
	}
	if _, err := file.WriteAt(unsynced.data, from.Offset); err != nil {
		return err
	}
	return file.Sync()
}

// Rotate starts the next generation with a checkpoint that stands for all
// records so far, and room for spare more bytes. It also makes durable any file that the caller has synced into
// the journal's directory. Call it inside Exclusively, after a Read.
func (j *Journal) Rotate(ctx context.Context, format uint32, checkpoint []byte, spare int64) error {
	end := j.End()
	synced, err := j.peekHead()
	if err != nil {
		return err
	}
	if err := j.flush(synced, end); err != nil {
		return err
	}
	if err := writeGeneration(j.fsys, j.dir, end.Generation+1, format, checkpoint, spare); err != nil {
		return err
	}
	if err := j.fsys.SyncDir(j.dir); err != nil {
		return err
	}
	return j.advanceHead(ctx, Position{Generation: end.Generation + 1})
}

// window is a copy of part of a file, read at the file's own offsets.
type window struct {
	start int64
	data  []byte
}

func (w window) ReadAt(buf []byte, offset int64) (int, error) {
	return bytes.NewReader(w.data).ReadAt(buf, offset-w.start)
}
