package staging

import (
	"bytes"
	"io/fs"
	"sync"

	"example.com/tablefs/internal/disk"
)

const (
	// writebackBytes is how much of a data file is handed to the disk at a time,
	// so that little is left for the sync that the writer waits for.
	writebackBytes = 2 << 20
	// bufferedBytes bounds the data files that all stages together hold in memory.
	bufferedBytes = 16 << 20
)

type fileState int

const (
	fileOpen fileState = iota
	fileFinished
	fileDiscarded
)

// DataFile is a data file of a Stage. It stays in memory while it is small enough
// to go into a log record.
type DataFile struct {
	draft  *Draft
	number int
	suffix string // a side file is written like a data file

	mu          sync.RWMutex
	state       fileState
	failure     error // after a failed write or sync the content is unknown for good
	buffer      []byte
	onDisk      bool
	file        disk.File // open from reaching the disk until it is synced
	size        int64
	writtenBack int64
	footer      string
	rows        int64
}

func (f *DataFile) path() string {
	return f.draft.dir.NumberedPath(f.draft.key, f.number, f.suffix)
}

// Write appends to the file.
func (f *DataFile) Write(data []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.failure == nil && f.state != fileOpen {
		return 0, f.errClosed()
	}
	if f.failure == nil && !f.tryBuffer(data) {
		f.failure = f.writeThrough(data)
	}
	if f.failure != nil {
		return 0, f.failure
	}
	f.size += int64(len(data))
	return len(data), nil
}

func (f *DataFile) tryBuffer(data []byte) bool {
	store := f.draft.dir
	if f.onDisk || len(f.buffer)+len(data) > store.Tuning.InlineBytes {
		return false
	}
	if store.Buffered.Add(int64(len(data))) > bufferedBytes {
		store.Buffered.Add(-int64(len(data)))
		return false
	}
	f.buffer = append(f.buffer, data...)
	return true
}

func (f *DataFile) writeThrough(data []byte) error {
	if err := f.spill(); err != nil {
		return err
	}
	if _, err := f.file.WriteAt(data, f.size); err != nil {
		return err
	}
	// Whole units only: a page under writeback could stall the next write to it.
	if complete := (f.size + int64(len(data))) / writebackBytes * writebackBytes; complete > f.writtenBack {
		f.file.StartWriteback(f.writtenBack, complete-f.writtenBack)
		f.writtenBack = complete
	}
	return nil
}

// spill moves the file from memory to disk.
func (f *DataFile) spill() (err error) {
	if f.onDisk {
		return nil
	}
	if err := f.draft.mark(); err != nil {
		return err
	}
	if f.file, err = f.draft.dir.FS.Open(f.path(), disk.Create); err != nil {
		return err
	}
	f.onDisk = true
	_, err = f.file.WriteAt(f.buffer, 0)
	f.dropBuffer()
	return err
}

// ReadAt reads back what was written.
func (f *DataFile) ReadAt(buf []byte, offset int64) (int, error) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	switch {
	case f.failure != nil:
		return 0, f.failure
	case f.file != nil:
		return f.file.ReadAt(buf, offset)
	case !f.onDisk:
		return bytes.NewReader(f.buffer).ReadAt(buf, offset)
	}
	file, err := f.draft.dir.FS.Open(f.path(), disk.Read)
	if err != nil {
		return 0, err
	}
	defer disk.Release(file)
	return file.ReadAt(buf, offset)
}

// StartSync hints that nothing more will be written, to shorten Finish.
func (f *DataFile) StartSync() {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if f.file != nil {
		f.file.StartWriteback(f.writtenBack, f.size-f.writtenBack)
	}
}

// Finish ends the file, given the footer that its format.Writer returned. A file
// on disk is synced and closed, so a load of many files holds few descriptors.
func (f *DataFile) Finish(footer []byte, rows int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.state != fileOpen {
		return f.errClosed()
	}
	f.state, f.footer, f.rows = fileFinished, string(footer), rows
	return f.sync()
}

// persist puts a finished file on disk, synced.
func (f *DataFile) persist() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.failure == nil {
		f.failure = f.spill()
	}
	return f.sync()
}

func (f *DataFile) sync() error {
	if f.failure == nil && f.file != nil {
		f.failure = f.file.Sync()
	}
	f.closeFile()
	return f.failure
}

// Discard leaves the file out of the load.
func (f *DataFile) Discard() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.state == fileDiscarded {
		return
	}
	f.abandon()
	if f.onDisk {
		_ = f.draft.dir.Remove(f.path()) // at worst it wastes space
	}
}

func (f *DataFile) release() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.abandon()
}

func (f *DataFile) abandon() {
	f.state, f.failure = fileDiscarded, f.errClosed()
	f.dropBuffer()
	f.closeFile()
}

func (f *DataFile) dropBuffer() {
	f.draft.dir.Buffered.Add(-int64(len(f.buffer)))
	f.buffer = nil
}

func (f *DataFile) closeFile() {
	if f.file != nil {
		disk.Release(f.file)
		f.file = nil
	}
}

func (f *DataFile) errClosed() error {
	return &fs.PathError{Op: "use", Path: f.path(), Err: fs.ErrClosed}
}
