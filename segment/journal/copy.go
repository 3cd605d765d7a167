package journal

import (
	"context"
	"errors"
	"io"
	"path/filepath"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/wait"
)

// A copy of a journal has a sealed head, past which nobody reads. So records can
// be copied in under its readers, and then shown all at once by moving the seal.

// CreateSealed writes the head of a copy that has no readers yet.
func CreateSealed(fsys disk.FS, dir string, end Position) error {
	end.sealed = true
	if err := disk.WriteFile(fsys, filepath.Join(dir, HeadName), encodeHead(end)); err != nil {
		return err
	}
	return fsys.SyncDir(dir)
}

// Seal makes the journal in dir end at a position, atomically and durably. The
// records before it must be synced, and the journal must have no writer.
func Seal(ctx context.Context, fsys disk.FS, waiter *wait.Waiter, dir string, end Position) error {
	j, err := Open(fsys, disk.NewPool(fsys, 2), waiter, dir, disk.Update)
	if err != nil {
		return err
	}
	defer j.Close()
	end.sealed = true
	return j.setHead(ctx, end)
}

func (j *Journal) setHead(ctx context.Context, to Position) error {
	write := func() error {
		_, err := j.head.WriteAt(encodeHead(to), 0)
		return err
	}
	network, err := j.fsys.Network(j.dir)
	if err != nil {
		return err
	}
	if network == disk.Local {
		err = j.headLock.Do(ctx, write)
	} else {
		err = write() // the lock would collide with the readers' holds, and there is no other writer
	}
	if err != nil {
		return err
	}
	return j.head.Sync()
}

// Sealed reports whether, at the last Read, the journal was a copy that nobody had written to.
func (j *Journal) Sealed() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.sealed
}

// unseal lets a copy take records of its own. What an interrupted copying left
// behind the seal goes first, or it would come to life.
func (j *Journal) unseal(ctx context.Context) error {
	if !j.Sealed() {
		return nil
	}
	end, file := j.tail()
	if err := errors.Join(file.Truncate(end.Offset), file.Sync()); err != nil {
		return err
	}
	return j.setHead(ctx, end)
}

// Shared returns the position up to which a generation of another journal, read
// from theirs, has the same records as ours does before end.
func Shared(ours, theirs io.ReaderAt, ourPath, theirPath string, end Position, theirEnd int64) (Position, error) {
	at := Position{Generation: end.Generation}
	for at.Offset < min(end.Offset, theirEnd) {
		_, next, err := nextRecord(ours, ourPath, at, false)
		if err != nil {
			return at, required(err, ourPath, at.Offset)
		}
		_, theirNext, err := nextRecord(theirs, theirPath, at, false)
		if err != nil || next != theirNext {
			return at, required(err, theirPath, at.Offset)
		}
		at = next
	}
	return at, nil
}

// VerifyCopy checks every byte of a copy of the file at path, from a position up to the offset end.
func VerifyCopy(copied io.ReaderAt, path string, from Position, end int64) error {
	return verifyRecords(copied, path, from, end)
}

// Same reports whether two frames have the same content, going by their checksums.
func (f Frame) Same(other Frame) bool { return f.sum == other.sum }
