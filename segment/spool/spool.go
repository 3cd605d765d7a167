// Package spool holds the bytes of a dropped file as they arrive, so that it can be read again, or kept as it was sent.
package spool

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

const (
	spoolMagic journal.Magic = "TFSS"

	// contentStart is where a spool's content begins. It is fixed so that the content
	// survives the loss of the header, and aligned so that writes fill whole pages.
	contentStart = 8 << 10
	// CopyBytes is the buffer for reading a whole spool.
	CopyBytes = 1 << 20
)

// Header tells recovery whose file a spool was.
type Header struct {
	File string
	UID  uint32
	// BadRows marks a copy of some rows, which means nothing without its load.
	BadRows bool
}

func (h *Header) code(c *codec.Coder) {
	codec.Text(c, &h.File)
	codec.Number(c, &h.UID)
	c.Flag(&h.BadRows)
}

// File is the bytes of a file as they arrive. It is synced only if it is kept.
// It is safe for concurrent use.
type File struct {
	dir    *dirs.Table
	header Header

	mu      sync.RWMutex // held for writing only to replace or freeze file
	key     manifest.Key
	file    disk.File
	moved   bool // to the directory of kept files
	frozen  bool // the log may refer to it, so it must not change or be deleted
	closed  bool
	resting bool // file is found by its path

	syncErr error
}

// Create starts an empty spool.
func Create(dir *dirs.Table, header Header) (s *File, err error) {
	if err := dir.RequireWritable(); err != nil {
		return nil, err
	}
	frame := journal.EncodeFrame(spoolMagic, codec.Encode(header.code), nil)
	if len(frame) > contentStart {
		return nil, fault.TooLarge.Errorf("a file's name of %d bytes is too long", len(header.File))
	}
	s = &File{dir: dir, header: header, key: dir.NewKey()}
	if s.file, err = dir.FS.Open(s.path(), disk.Create); err != nil {
		return nil, err
	}
	if _, err = s.file.WriteAt(frame, 0); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Rescue keeps the spool of a dead process, which may have reached the kept files, unless nobody can want it.
func Rescue(dir *dirs.Table, k manifest.Key, moved bool, record func(*manifest.Kept) (inDoubt bool, err error)) (err error) {
	s := &File{dir: dir, key: k, moved: moved}
	path := s.path()
	if s.file, err = dir.FS.Open(path, disk.Update); err != nil {
		return err
	}
	defer disk.Release(s.file)
	if size, err := contentSize(s.file); err != nil {
		return err
	} else if size == 0 {
		return dir.Remove(path)
	}
	frame, err := journal.ReadFrame(s.file, path, spoolMagic, 0)
	if err == nil {
		err = codec.Decode(path, frame.Meta, s.header.code)
	}
	if errors.Is(err, fault.Damaged) { // the header was never synced
		s.header = Header{File: "interrupted-" + k.String()}
	} else if err != nil {
		return err
	}
	if s.header.BadRows {
		return dir.Remove(path)
	}
	_, err = s.Keep(record)
	return err
}

func (s *File) path() string {
	if s.moved {
		return s.dir.KeptPath(s.key)
	}
	if s.header.BadRows {
		return s.dir.StagingPath(s.key, dirs.ScratchSuffix)
	}
	return s.dir.StagingPath(s.key, dirs.SpoolSuffix)
}

// StagedKey returns nil once the spool has been kept.
func (s *File) StagedKey() *manifest.Key {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.frozen {
		return nil
	}
	k := s.key
	return &k
}

// ReadAt reads the file's bytes.
func (s *File) ReadAt(buf []byte, offset int64) (int, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.file.ReadAt(buf, contentStart+offset)
}

// Size is the length of the file.
func (s *File) Size() (int64, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return contentSize(s.file)
}

// WriteAt writes the file's bytes, in any order.
func (s *File) WriteAt(data []byte, offset int64) (n int, err error) {
	err = s.change(offset, func() error {
		n, err = s.file.WriteAt(data, contentStart+offset)
		s.shed(contentStart+offset, int64(n))
		return err
	})
	return n, err
}

// Rest syncs a spool that is complete and lets go of its descriptor, for a transaction of many files.
func (s *File) Rest() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.syncErr = cmp.Or(s.syncErr, s.file.Sync()); s.syncErr != nil {
		return s.syncErr
	}
	s.resting = true
	return s.reopen()
}

func (s *File) reopen() error {
	file, err := s.dir.Pool.Open(s.path(), disk.Update)
	if err == nil {
		disk.Release(s.file)
		s.file = file
	}
	return err
}

// Bypass says that the spool, still empty, will most likely be written in order
// and read once, within disk.BypassBytes of its end. A write may then fail late; see Flush.
func (s *File) Bypass() {
	s.mu.Lock()
	defer s.mu.Unlock()
	store, path := s.dir, s.path()
	s.file = disk.NewBypass(s.file, contentStart, func() (disk.File, error) { return store.FS.Open(path, disk.Direct) }, store.Budget)
}

// Flush reports whether the file has taken all that was written.
func (s *File) Flush() error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if bypass, ok := s.file.(*disk.Bypass); ok {
		return bypass.Flush()
	}
	return nil
}

// shed keeps a huge spool from filling the system's page cache. The start of a
// spool is left alone, since most are deleted before they ever reach the disk.
func (s *File) shed(offset, length int64) {
	const unit, leftAlone, behind = 16 << 20, 768 << 20, 192 << 20
	if boundary := (offset + length) / unit * unit; boundary > offset && boundary > leftAlone {
		s.file.StartWriteback(boundary-unit, unit)
		s.file.Evict(boundary-behind, unit)
	}
}

// Truncate sets the length of the file.
func (s *File) Truncate(size int64) error {
	return s.change(size, func() error { return s.file.Truncate(contentStart + size) })
}

func (s *File) change(offset int64, do func() error) error {
	if offset < 0 {
		return fault.Invalid.Errorf("cannot write %s at offset %d", s.header.File, offset)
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
func (s *File) thaw() error {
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
	next, err := Create(s.dir, s.header)
	if err != nil {
		return err
	}
	if err := copyContent(io.NewOffsetWriter(next.file, contentStart), s.file, s.path(), size); err != nil {
		next.Close()
		return err
	}
	disk.Release(s.file)
	s.key, s.file, s.moved, s.frozen = next.key, next.file, false, false
	return nil
}

// Keep makes the spool durable among the kept files, and has record add it to the log.
func (s *File) Keep(record func(*manifest.Kept) (inDoubt bool, err error)) (manifest.Kept, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.thaw(); err != nil {
		return manifest.Kept{}, err
	}
	fsys := s.dir.FS
	kept := &manifest.Kept{File: s.header.File, UID: s.header.UID, Key: s.key}
	var err error
	if kept.Size, err = contentSize(s.file); err != nil {
		return manifest.Kept{}, err
	}
	if kept.Hash, err = hashContent(s.file, s.path(), kept.Size); err != nil {
		return manifest.Kept{}, err
	}
	if s.syncErr == nil { // a second sync would succeed without writing what the first lost
		s.syncErr = s.file.Sync()
	}
	if s.syncErr != nil {
		return manifest.Kept{}, s.syncErr
	}
	if !s.moved {
		if err := fsys.Rename(s.path(), s.dir.KeptPath(s.key)); err != nil {
			return manifest.Kept{}, err
		}
		s.moved = true
	}
	if s.resting {
		if err := s.reopen(); err != nil {
			return manifest.Kept{}, err
		}
	}
	if err := fsys.SyncDir(s.dir.Path(dirs.KeptDir)); err != nil {
		return manifest.Kept{}, err
	}
	inDoubt, err := record(kept)
	s.frozen = inDoubt || err == nil
	return *kept, err
}

// Unkeep takes back a keep whose transaction was aborted.
func (s *File) Unkeep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.frozen = false; s.closed {
		_ = s.dir.Remove(s.path()) // recovery deletes what this leaves
	}
}

func (s *File) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	if s.closed = true; !s.frozen {
		_ = s.dir.Remove(s.path()) // recovery deals with what this leaves
	}
	disk.Release(s.file)
}

func contentSize(spool disk.File) (int64, error) {
	size, err := spool.Size()
	return max(size-contentStart, 0), err
}

func copyContent(w io.Writer, spool io.ReaderAt, path string, size int64) error {
	_, err := io.CopyBuffer(w, Content(spool, path, size), make([]byte, min(size+1, CopyBytes)))
	return err
}

func hashContent(spool io.ReaderAt, path string, size int64) ([16]byte, error) {
	hasher := xxh3.New()
	err := copyContent(hasher, spool, path, size)
	return hasher.Sum128().Bytes(), err
}

func Verify(k *manifest.Kept, file io.ReaderAt, path string) error {
	hash, err := hashContent(file, path, k.Size)
	if err == nil && hash != k.Hash {
		return journal.Damaged(path, "the bytes of %s fail their checksum", k.File)
	}
	return err
}

// Content returns the bytes of a kept file as they were sent.
func Content(spool io.ReaderAt, path string, size int64) *io.SectionReader {
	return io.NewSectionReader(journal.Committed(spool, path), contentStart, size)
}
