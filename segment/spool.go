package segment

import (
	"io"
	"io/fs"
	"sync"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/journal"
)

const (
	spoolMagic journal.Magic = "TFSS"

	// spoolStart is where a spool's content begins. It is fixed so that the content
	// survives the loss of the header, and aligned so that writes fill whole pages.
	spoolStart = 8 << 10
	// copyBytes is the buffer for reading a whole spool.
	copyBytes = 1 << 20
)

// spoolHeader tells recovery whose file a spool was.
type spoolHeader struct {
	file string
	uid  uint32
	// badRows marks a copy of some rows, which means nothing without its load.
	badRows bool
}

func (h *spoolHeader) code(c *coder) {
	text(c, &h.file)
	number(c, &h.uid)
	c.flag(&h.badRows)
}

// Spool is the bytes of a file as they arrive. It is synced only if it is kept.
// It is safe for concurrent use.
type Spool struct {
	table  *Table
	header spoolHeader

	mu     sync.RWMutex // held for writing only to replace or freeze file
	key    key
	file   disk.File
	moved  bool // to the directory of kept files
	frozen bool // the log may refer to it, so it must not change or be deleted
	closed bool

	syncErr error
}

func (s *Spool) create() error {
	store := s.table.store
	if err := store.requireWritable(); err != nil {
		return err
	}
	header := journal.EncodeFrame(spoolMagic, encode(s.header.code), nil)
	if len(header) > spoolStart {
		return fault.TooLarge.Errorf("a file's name of %d bytes is too long", len(s.header.file))
	}
	s.key = store.newKey()
	var err error
	if s.file, err = store.fsys.Open(s.path(), disk.Create); err != nil {
		return err
	}
	if _, err = s.file.WriteAt(header, 0); err != nil {
		s.close()
	}
	return err
}

func (s *Spool) path() string {
	if s.moved {
		return s.table.keptPath(s.key)
	}
	if s.header.badRows {
		return s.table.stagingPath(s.key, scratchSuffix)
	}
	return s.table.stagingPath(s.key, spoolSuffix)
}

// stagedKey returns nil once the spool has been kept.
func (s *Spool) stagedKey() *key {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.frozen {
		return nil
	}
	k := s.key
	return &k
}

// ReadAt reads the file's bytes.
func (s *Spool) ReadAt(buf []byte, offset int64) (int, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.file.ReadAt(buf, spoolStart+offset)
}

// Size is the length of the file.
func (s *Spool) Size() (int64, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return contentSize(s.file)
}

// WriteAt writes the file's bytes, in any order.
func (s *Spool) WriteAt(data []byte, offset int64) (n int, err error) {
	err = s.change(offset, func() error {
		n, err = s.file.WriteAt(data, spoolStart+offset)
		s.shed(spoolStart+offset, int64(n))
		return err
	})
	return n, err
}

// Bypass says that the spool, still empty, will most likely be written in order
// and read once, within disk.BypassBytes of its end. A write may then fail late; see Flush.
func (s *Spool) Bypass() {
	s.mu.Lock()
	defer s.mu.Unlock()
	store, path := s.table.store, s.path()
	s.file = disk.NewBypass(s.file, spoolStart, func() (disk.File, error) { return store.fsys.Open(path, disk.Direct) }, store.budget)
}

// Flush reports whether the file has taken all that was written.
func (s *Spool) Flush() error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if bypass, ok := s.file.(*disk.Bypass); ok {
		return bypass.Flush()
	}
	return nil
}

// shed keeps a huge spool from filling the system's page cache. The start of a
// spool is left alone, since most are deleted before they ever reach the disk.
func (s *Spool) shed(offset, length int64) {
	const unit, leftAlone, behind = 16 << 20, 768 << 20, 192 << 20
	if boundary := (offset + length) / unit * unit; boundary > offset && boundary > leftAlone {
		s.file.StartWriteback(boundary-unit, unit)
		s.file.Evict(boundary-behind, unit)
	}
}

// Truncate sets the length of the file.
func (s *Spool) Truncate(size int64) error {
	return s.change(size, func() error { return s.file.Truncate(spoolStart + size) })
}

func (s *Spool) change(offset int64, do func() error) error {
	if offset < 0 {
		return fault.Invalid.Errorf("cannot write %s at offset %d", s.header.file, offset)
	}
	for {
		s.mu.RLock()
		if !s.frozen {
			defer s.mu.RUnlock()
			return do()
		}
		s.mu.RUnlock()
		s.mu.Lock()
		err := s.thaw()
		s.mu.Unlock()
		if err != nil {
			return err
		}
	}
}

// thaw continues in a copy of a spool that has been kept. The caller holds s.mu.
func (s *Spool) thaw() error {
	if s.closed {
		return &fs.PathError{Op: "write", Path: s.path(), Err: fs.ErrClosed}
	}
	if !s.frozen {
		return nil
	}
	size, err := contentSize(s.file)
	if err != nil {
		return err
	}
	next := &Spool{table: s.table, header: s.header}
	if err := next.create(); err != nil {
		return err
	}
	if err := copyContent(io.NewOffsetWriter(next.file, spoolStart), s.file, s.path(), size); err != nil {
		next.close()
		return err
	}
	disk.Release(s.file)
	s.key, s.file, s.moved, s.frozen = next.key, next.file, false, false
	return nil
}

// keep makes the spool durable among the kept files, and has record add it to the log.
func (s *Spool) keep(record func(*Kept) (inDoubt bool, err error)) (Kept, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.thaw(); err != nil {
		return Kept{}, err
	}
	fsys := s.table.store.fsys
	kept := &Kept{File: s.header.file, UID: s.header.uid, key: s.key}
	var err error
	if kept.Size, err = contentSize(s.file); err != nil {
		return Kept{}, err
	}
	if kept.hash, err = hashContent(s.file, s.path(), kept.Size); err != nil {
		return Kept{}, err
	}
	if s.syncErr == nil { // a second sync would succeed without writing what the first lost
		s.syncErr = s.file.Sync()
	}
	if s.syncErr != nil {
		return Kept{}, s.syncErr
	}
	if !s.moved {
		if err := fsys.Rename(s.path(), s.table.keptPath(s.key)); err != nil {
			return Kept{}, err
		}
		s.moved = true
	}
	if err := fsys.SyncDir(s.table.path(keptDir)); err != nil {
		return Kept{}, err
	}
	inDoubt, err := record(kept)
	s.frozen = inDoubt || err == nil
	return *kept, err
}

func (s *Spool) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	if s.closed = true; !s.frozen {
		_ = s.table.remove(s.path()) // recovery deals with what this leaves
	}
	disk.Release(s.file)
}

func contentSize(spool disk.File) (int64, error) {
	size, err := spool.Size()
	return max(size-spoolStart, 0), err
}

func copyContent(w io.Writer, spool io.ReaderAt, path string, size int64) error {
	content := io.NewSectionReader(committed{spool, path}, spoolStart, size)
	_, err := io.CopyBuffer(w, content, make([]byte, min(size+1, copyBytes)))
	return err
}

func hashContent(spool io.ReaderAt, path string, size int64) ([16]byte, error) {
	hasher := xxh3.New()
	err := copyContent(hasher, spool, path, size)
	return hasher.Sum128().Bytes(), err
}
