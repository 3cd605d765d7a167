package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"sync/atomic"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
)

// Journal is an open journal. It is safe for concurrent use.
type Journal struct {
	fsys disk.FS
	pool *disk.Pool
	dir  string
	mode disk.Mode

	writing  *wait.Mutex // makes one goroutine of one process the writer
	writers  disk.File
	headLock *wait.Mutex // guards writes to head
	head     disk.File
	headPath string

	mu     sync.Mutex
	file   disk.File // of cursor's generation
	path   string
	cursor Position // after the last record that Read delivered
	sealed bool     // as of the last Read
	closed bool

	holdMu sync.Mutex
	pins   map[int64]int // how many readers of this process hold each number

	syncMu sync.Mutex    // one sync runs at a time, and serves all who queued before it began
	rooted atomic.Uint64 // a generation whose head this process has synced
}

// Record is an entry of the journal. The first of a generation is its checkpoint.
type Record struct {
	Frame
	Generation uint64
	Checkpoint bool
}

// Create makes a journal in an existing directory, which nobody may use until it returns.
func Create(fsys disk.FS, dir string, checkpoint []byte) error {
	if err := writeGeneration(fsys, dir, 1, FirstFormat, checkpoint, 0); err != nil {
		return err
	}
	// A head that is past the checkpoint spares the first writer from syncing both files again.
	_, end, err := nextRecord(bytes.NewReader(EncodeFrame(recordMagic, checkpoint, nil)), dir, Position{Generation: 1}, false)
	if err != nil {
		return err
	}
	if err := disk.WriteFile(fsys, filepath.Join(dir, HeadName), encodeHead(end)); err != nil {
		return err
	}
	return fsys.SyncDir(dir)
}

func writeGeneration(fsys disk.FS, dir string, generation uint64, format uint32, checkpoint []byte, spare int64) error {
	return disk.WriteFile(fsys, Path(dir, generation), append(encodeFrame(recordMagic, format, 0, checkpoint, nil), make([]byte, spare)...))
}

// Open opens a journal with the mode disk.Read or disk.Update. It holds a descriptor of its own only for a lock or a pin.
func Open(fsys disk.FS, pool *disk.Pool, waiter *wait.Waiter, dir string, mode disk.Mode) (*Journal, error) {
	j := &Journal{fsys: fsys, pool: pool, dir: dir, headPath: filepath.Join(dir, HeadName), mode: mode, pins: map[int64]int{}}
	var err error
	if j.head, err = pool.Open(j.headPath, mode); err != nil {
		return nil, MustExist(err, j.headPath)
	}
	if j.writers, err = pool.Open(dir, disk.Read); err != nil {
		disk.Release(j.head)
		return nil, err
	}
	j.writing = waiter.NewMutex(wait.LockOn(dir, "the lock on the log"), j.writers)
	j.headLock = waiter.NewMutex(wait.LockOn(j.headPath, "the lock on the log's head"), j.head)
	return j, nil
}

// Close releases the journal's files.
func (j *Journal) Close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.closed = true
	for _, file := range []disk.File{j.file, j.head, j.writers} {
		if file != nil {
			disk.Release(file)
		}
	}
}

// Read delivers the records that it has not delivered before, synced or not.
// After a rotation it skips to the new checkpoint. It never waits for a sync.
func (j *Journal) Read(apply func(Record) error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return &fs.PathError{Op: "read", Path: j.dir, Err: fs.ErrClosed}
	}
	// Between reading the head and opening its generation, another process may finish that and delete it.
	for {
		synced, err := j.peekHead()
		if err != nil {
			return err
		}
		if err = j.enter(synced.Generation); err == nil {
			err = j.readOn(synced, apply)
		}
		if !errors.Is(err, fault.Damaged) || !j.finished(synced.Generation) {
			return err
		}
	}
}

func (j *Journal) readOn(synced Position, apply func(Record) error) error {
	j.sealed = synced.sealed
	for {
		at := j.cursor
		acknowledged := at.Offset == 0 || at.before(synced)
		if synced.sealed && !acknowledged {
			return nil
		}
		frame, next, err := nextRecord(j.file, j.path, at, !acknowledged)
		if errors.Is(err, errNoFrame) && !acknowledged {
			return nil
		}
		if err != nil {
			return required(err, j.path, at.Offset)
		}
		if err := apply(Record{frame, at.Generation, at.Offset == 0}); err != nil {
			return err
		}
		j.cursor = next
	}
}

// finished reports whether the head is known to have left a generation, all of which is then synced.
func (j *Journal) finished(generation uint64) bool {
	synced, err := j.peekHead()
	return err == nil && synced.Generation > generation
}

func (j *Journal) enter(generation uint64) error {
	if generation == j.cursor.Generation {
		return nil
	}
	path := Path(j.dir, generation)
	file, err := j.pool.Open(path, j.mode)
	if err != nil {
		return MustExist(err, path)
	}
	if j.file != nil {
		disk.Release(j.file)
	}
	j.file, j.path, j.cursor = file, path, Position{Generation: generation}
	return nil
}

// End is the position after the last record that Read delivered.
func (j *Journal) End() Position {
	end, _ := j.tail()
	return end
}

func (j *Journal) tail() (Position, disk.File) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.cursor, j.file
}

// Verify checks every byte of a generation up to the offset end.
func (j *Journal) Verify(generation uint64, end int64) error {
	path := Path(j.dir, generation)
	file, err := j.fsys.Open(path, disk.Read)
	if err != nil {
		return MustExist(err, path)
	}
	defer disk.Release(file)
	return verifyRecords(file, path, Position{Generation: generation}, end)
}

// Pin tells every process that a reader is at the point n of the journal, until
// Release or the end of this process. It is a lock on a byte of the head, so it
// writes nothing and works on a read-only or full disk.
func (j *Journal) Pin(n int64) error {
	j.holdMu.Lock()
	defer j.holdMu.Unlock()
	if j.pins[n] == 0 {
		if err := j.head.Claim(n); err != nil {
			return err
		}
	}
	j.pins[n]++
	return nil
}

// Unpin undoes one Pin.
func (j *Journal) Unpin(n int64) {
	j.holdMu.Lock()
	defer j.holdMu.Unlock()
	if j.pins[n]--; j.pins[n] == 0 {
		delete(j.pins, n)
		j.head.Unclaim(n)
	}
}

// PinnedIn reports whether a reader in any process holds a point that is at least from and less than to.
func (j *Journal) PinnedIn(from, to int64) (bool, error) {
	j.holdMu.Lock()
	defer j.holdMu.Unlock()
	for held := range j.pins {
		if from <= held && held < to {
			return true, nil
		}
	}
	return j.head.ClaimedIn(from, to)
}

// Head is the file on which holds are claimed.
func (j *Journal) Head() disk.File { return j.head }
