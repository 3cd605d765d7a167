package segment

import (
	"errors"
	"slices"
	"sync"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/journal"
)

// draft is a segment that is being written. Its files are created under their
// final names, after a mark in staging that tells recovery to look for them.
type draft struct {
	table *Table
	key   key

	mu       sync.Mutex
	files    []*DataFile
	sides    []*sideFile // of its own data files
	surveyed bool        // for automatic bloom filters
	sealed   bool        // the last seal gave a segment

	markMu sync.Mutex
	marked bool
}

func (d *draft) createFile(suffix string) *DataFile {
	d.mu.Lock()
	defer d.mu.Unlock()
	file := &DataFile{draft: d, number: len(d.files), suffix: suffix}
	d.files = append(d.files, file)
	return file
}

func (d *draft) allFiles() []*DataFile {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.files)
}

func (d *draft) mark() error {
	d.markMu.Lock()
	defer d.markMu.Unlock()
	if d.marked {
		return nil
	}
	fsys := d.table.store.fsys
	file, err := fsys.Open(d.table.stagingPath(d.key, markSuffix), disk.Create)
	if err != nil {
		return err
	}
	d.marked = true
	return errors.Join(file.Close(), fsys.SyncDir(d.table.path(stagingDir)))
}

func (d *draft) isMarked() bool {
	d.markMu.Lock()
	defer d.markMu.Unlock()
	return d.marked
}

func (d *draft) unmark() {
	if d.isMarked() {
		_ = d.table.remove(d.table.stagingPath(d.key, markSuffix)) // recovery deletes what this leaves
	}
}

// seal makes a segment of the finished files, or none if they have no rows. A
// small one is appended to blob. A large one is synced, but for its directory.
func (d *draft) seal(blob []byte) (*Segment, []byte, error) {
	segment, index := &Segment{key: d.key, sides: d.sides}, segmentIndex{segment: d.key}
	var files []*DataFile
	for _, file := range d.allFiles() {
		switch {
		case file.state == fileDiscarded, file.suffix == sideSuffix:
		case file.failure != nil:
			return nil, blob, file.failure
		case file.state != fileFinished:
			return nil, blob, fault.Internal.Errorf("a data file of the load was not finished")
		default:
			files = append(files, file)
			index.files = append(index.files, indexedFile{file.number, file.size, file.footer})
			segment.Rows, segment.Bytes = segment.Rows+file.rows, segment.Bytes+file.size
		}
	}
	if d.sealed = segment.Rows > 0; !d.sealed {
		return nil, blob, nil
	}
	frame := journal.EncodeFrame(indexMagic, encode(index.code), nil)
	small := d.fitsInline()
	segment.Bytes += int64(len(frame)) + segment.SideBytes()
	if !small {
		return segment, blob, d.persist(files, frame)
	}
	segment.inline, blob = &location{offset: int64(len(blob))}, append(blob, frame...)
	for _, file := range files {
		blob = append(blob, file.buffer...)
	}
	return segment, blob, nil
}

func (d *draft) fitsInline() bool {
	var bytes int64
	for _, file := range d.allFiles() {
		if file.state == fileFinished {
			bytes += file.size
		}
	}
	return bytes <= int64(d.table.store.tuning.inlineBytes) && !d.isMarked()
}

func (d *draft) persist(files []*DataFile, index []byte) error {
	for _, file := range files {
		if err := file.persist(); err != nil {
			return err
		}
	}
	return disk.WriteFile(d.table.store.fsys, d.table.indexPath(d.key), index)
}

// release frees the draft's memory and descriptors and leaves its files.
func (d *draft) release() {
	for _, file := range d.allFiles() {
		file.release()
	}
}

// discard deletes the draft. If that fails, its mark stays and recovery finishes the job.
func (d *draft) discard() {
	d.release()
	if !d.isMarked() {
		return
	}
	paths := []string{d.table.indexPath(d.key)}
	for _, file := range d.allFiles() {
		paths = append(paths, file.path())
	}
	if d.table.remove(paths...) == nil && d.table.store.fsys.SyncDir(d.table.path(segmentsDir)) == nil {
		d.unmark()
	}
}
