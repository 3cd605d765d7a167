package backup

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/internal/segfile"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/spool"
)

// DraftSuffix ends the name of a copy until it is synced and verified. What is verified
// is the copy, so a bad read is caught too, but errors name the source's file.
const DraftSuffix = ".draft"

// goneError says that a file of the source is missing, which is damage unless it was given up meanwhile.
type goneError struct {
	error
	path string
}

func (e goneError) Unwrap() error { return e.error }

func (b *run) openSource(path string) (disk.File, error) {
	file, err := b.fsys.Open(path, disk.Read)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, goneError{journal.MustExist(err, path), path}
	}
	return file, err
}

// wholeFile as the end of a range stands for the file's size.
const wholeFile = -1

// copyRange makes the file at target end with some bytes of the one at path, durably.
func (b *run) copyRange(path, target string, from, end int64) error {
	in, err := b.openSource(path)
	if err != nil {
		return err
	}
	defer disk.Release(in)
	if end == wholeFile {
		if end, err = in.Size(); err != nil {
			return err
		}
	}
	mode := disk.Create
	if from > 0 {
		mode = disk.Update
	}
	out, err := b.fsys.Open(target, mode)
	if err != nil {
		return err
	}
	defer disk.Release(out)
	for buffer := make([]byte, min(end-from, spool.CopyBytes)); from < end; from += int64(len(buffer)) {
		buffer = buffer[:min(end-from, spool.CopyBytes)]
		if _, err := (journal.Committed(in, path)).ReadAt(buffer, from); err != nil && err != io.EOF {
			return err
		}
		if _, err := out.WriteAt(buffer, from); err != nil {
			return err
		}
		out.StartWriteback(from, int64(len(buffer)))
		if b.copied.Add(int64(len(buffer))); b.ctx.Err() != nil {
			return b.ctx.Err()
		}
	}
	return errors.Join(out.Truncate(end), out.Sync())
}

// copyVerified is copyRange, after which verify reads the copy.
func (b *run) copyVerified(path, target string, from, end int64, verify func(io.ReaderAt) error) error {
	if err := b.copyRange(path, target, from, end); err != nil {
		return err
	}
	copied, err := b.fsys.Open(target, disk.Read)
	if err != nil {
		return err
	}
	defer disk.Release(copied)
	return verify(copied)
}

// copyRecords copies part of a generation of the source's journal in dir.
func (b *run) copyRecords(dir, target string, from journal.Position, end int64) error {
	path := journal.Path(dir, from.Generation)
	return b.copyVerified(path, target, from.Offset, end, func(copied io.ReaderAt) error {
		return journal.VerifyCopy(copied, path, from, end)
	})
}

func (c *tableCopy) draft(path string, verify func(io.ReaderAt) error) error {
	return c.copyVerified(path, c.target(path)+DraftSuffix, 0, wholeFile, verify)
}

// name makes a draft the backup's copy of a file.
func (c *tableCopy) name(path string) error {
	return c.fsys.Rename(c.target(path)+DraftSuffix, c.target(path))
}

func (c *tableCopy) nameAll(paths map[string]bool, dir string) error {
	for path := range paths {
		if err := c.name(path); err != nil {
			return err
		}
	}
	return c.fsys.SyncDir(filepath.Join(c.dir, dir))
}

func (c *tableCopy) copyKept(k *manifest.Kept) error {
	path := c.source.Dir.KeptPath(k.Key)
	c.mu.Lock()
	drafted := c.kept[path]
	c.mu.Unlock()
	if drafted || c.present[path] {
		return nil
	}
	if err := c.draft(path, func(copied io.ReaderAt) error { return spool.Verify(k, copied, path) }); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.kept[path] = true
	return nil
}

// copySegment leaves an inline segment to the copy of its log, whose checksums cover it.
func (c *tableCopy) copySegment(s *manifest.Segment) error {
	lacks := func(path string) bool { return !c.present[path] }
	if !s.Inline() && (lacks(c.source.Dir.IndexPath(s.Key)) || slices.ContainsFunc(c.listed[s.Key], lacks)) {
		if err := c.copyData(s); err != nil {
			return err
		}
	}
	for _, f := range s.Sides {
		path := c.source.Dir.SidePath(f)
		if !lacks(path) {
			continue
		}
		err := c.draft(path, func(copied io.ReaderAt) error {
			side, err := segfile.ReadSide(s, f, path, journal.Committed(copied, path))
			if err != nil {
				return err
			}
			return side.Verify()
		})
		if err == nil {
			err = c.name(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyData copies each file of a segment as opening the segment asks for it.
func (c *tableCopy) copyData(s *manifest.Segment) error {
	drafts := disk.NewPool(c.fsys, 1)
	defer drafts.Close()
	var paths []string
	var failure error
	files, _, err := segfile.Open(c.source.Dir, s, func(path string) io.ReaderAt {
		if paths = append(paths, path); failure == nil {
			failure = c.copyRange(path, c.target(path)+DraftSuffix, 0, wholeFile)
		}
		return drafts.Reader(c.target(path) + DraftSuffix)
	})
	if err = cmp.Or(failure, err); err != nil {
		return err
	}
	for _, file := range files {
		if err := cmp.Or(c.ctx.Err(), file.Verify()); err != nil {
			return err
		}
	}
	for _, path := range slices.Backward(paths) { // the index last
		if err := c.name(path); err != nil {
			return err
		}
	}
	return nil
}

// draftHistory copies a history file unless the backup has one with the same checksums.
func (c *tableCopy) draftHistory(path string) (drafted bool, err error) {
	if c.present[path] {
		theirs, err := c.historyFrame(path)
		if err != nil {
			return false, err
		}
		if ours, err := c.historyFrame(c.target(path)); err == nil && ours.Same(theirs) {
			return false, nil
		}
	}
	return true, c.draft(path, func(copied io.ReaderAt) error {
		frame, err := journal.ReadFrame(copied, path, commitlog.HistoryMagic, 0)
		if err == nil {
			_, err = frame.Blob(copied)
		}
		return err
	})
}

func (c *tableCopy) historyFrame(path string) (journal.Frame, error) {
	file, err := c.openSource(path)
	if err != nil {
		return journal.Frame{}, err
	}
	defer disk.Release(file)
	return journal.ReadFrame(file, path, commitlog.HistoryMagic, 0)
}
