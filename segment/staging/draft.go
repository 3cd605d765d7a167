package staging

import (
	"errors"
	"slices"
	"sync"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/internal/segfile"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

// Draft is a segment that is being written. Its files are created under their
// final names, after a marker in staging that tells recovery to look for them.
type Draft struct {
	dir *dirs.Table
	key manifest.Key

	mu       sync.Mutex
	files    []*DataFile
	sides    []*manifest.SideFile // of its own data files
	surveyed bool                 // for automatic bloom filters
	sealed   bool                 // the last seal gave a segment

	markerMu sync.Mutex
	marked   bool
}

func (d *Draft) createFile(suffix string) *DataFile {
	d.mu.Lock()
	defer d.mu.Unlock()
	file := &DataFile{draft: d, number: len(d.files), suffix: suffix}
	d.files = append(d.files, file)
	return file
}

func (d *Draft) allFiles() []*DataFile {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.files)
}

func (d *Draft) mark() error {
	d.markerMu.Lock()
	defer d.markerMu.Unlock()
	if d.marked {
		return nil
	}
	fsys := d.dir.FS
	file, err := fsys.Open(d.dir.StagingPath(d.key, dirs.MarkerSuffix), disk.Create)
	if err != nil {
		return err
	}
	d.marked = true
	return errors.Join(file.Close(), fsys.SyncDir(d.dir.Path(dirs.StagingDir)))
}

func (d *Draft) isMarked() bool {
	d.markerMu.Lock()
	defer d.markerMu.Unlock()
	return d.marked
}

func (d *Draft) unmark() {
	if d.isMarked() {
		_ = d.dir.Remove(d.dir.StagingPath(d.key, dirs.MarkerSuffix)) // recovery deletes what this leaves
	}
}

// Seal makes a segment of the finished files, or none if they have no rows. A
// small one is appended to blob. A large one is synced, but for its directory.
func (d *Draft) Seal(blob []byte) (*manifest.Segment, []byte, error) {
	segment, index := &manifest.Segment{Key: d.key, Sides: d.sides}, segfile.SegmentIndex{Segment: d.key}
	var files []*DataFile
	for _, file := range d.allFiles() {
		switch {
		case file.state == fileDiscarded, file.suffix == dirs.SideSuffix:
		case file.failure != nil:
			return nil, blob, file.failure
		case file.state != fileFinished:
			return nil, blob, fault.Internal.Errorf("a data file of the load was not finished")
		default:
			files = append(files, file)
			index.Files = append(index.Files, segfile.IndexedFile{Number: file.number, Size: file.size, Footer: file.footer})
			segment.Rows, segment.Bytes = segment.Rows+file.rows, segment.Bytes+file.size
		}
	}
	if d.sealed = segment.Rows > 0; !d.sealed {
		return nil, blob, nil
	}
	frame := journal.EncodeFrame(segfile.IndexMagic, codec.Encode(index.Code), nil)
	small := d.fitsInline()
	segment.Bytes += int64(len(frame)) + segment.SideBytes()
	if !small {
		return segment, blob, d.persist(files, frame)
	}
	segment.Location, blob = &manifest.Location{Offset: int64(len(blob))}, append(blob, frame...)
	for _, file := range files {
		blob = append(blob, file.buffer...)
	}
	return segment, blob, nil
}

func (d *Draft) fitsInline() bool {
	var bytes int64
	for _, file := range d.allFiles() {
		if file.state == fileFinished {
			bytes += file.size
		}
	}
	return bytes <= int64(d.dir.Tuning.InlineBytes) && !d.isMarked()
}

func (d *Draft) persist(files []*DataFile, index []byte) error {
	for _, file := range files {
		if err := file.persist(); err != nil {
			return err
		}
	}
	return disk.WriteFile(d.dir.FS, d.dir.IndexPath(d.key), index)
}

// release frees the draft's memory and descriptors and leaves its files.
func (d *Draft) release() {
	for _, file := range d.allFiles() {
		file.release()
	}
}

// discard deletes the draft. If that fails, its marker stays and recovery finishes the job.
func (d *Draft) discard() {
	d.release()
	if !d.isMarked() {
		return
	}
	paths := []string{d.dir.IndexPath(d.key)}
	for _, file := range d.allFiles() {
		paths = append(paths, file.path())
	}
	if d.dir.Remove(paths...) == nil && d.dir.Sync(dirs.SegmentsDir) == nil {
		d.unmark()
	}
}
