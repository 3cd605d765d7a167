package dirs

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

const (
	LogDir      = "log"
	SegmentsDir = "segments"
	StagingDir  = "staging"
	KeptDir     = "kept"
)

// Suffixes of the files in a table's staging directory.
const (
	SpoolSuffix   = ".spool"
	MarkerSuffix  = ".mark"
	ScratchSuffix = ".scratch"
)

// Suffixes of the numbered files of a segment.
const (
	DataSuffix = ".data"
	SideSuffix = ".side"
)

// Table is the directory of a table.
type Table struct {
	*Store
	ID   manifest.Key
	Home string
}

// Table returns the directory of a table, which need not exist.
func (s *Store) Table(id manifest.Key) *Table {
	return &Table{s, id, filepath.Join(s.Root, TablesDir, id.String())}
}

// Create makes the directory, durably, with a log that starts with a checkpoint.
func (t *Table) Create(checkpoint []byte) error {
	for _, sub := range []string{"", LogDir, SegmentsDir, StagingDir, KeptDir} {
		if err := t.FS.Mkdir(t.Path(sub)); err != nil {
			return err
		}
	}
	if err := journal.Create(t.FS, t.Path(LogDir), checkpoint); err != nil {
		return err
	}
	// The store's own directory too, since its creator may have died before syncing it.
	return errors.Join(t.Sync(""), t.FS.SyncDir(filepath.Dir(t.Home)), t.FS.SyncDir(t.Root))
}

// Missing reports whether the directory has been deleted.
func (t *Table) Missing() bool {
	_, err := t.List("")
	return errors.Is(err, fs.ErrNotExist)
}

// List returns the names in a subdirectory.
func (t *Table) List(sub string) ([]string, error) { return t.FS.List(t.Path(sub)) }

// Sync makes the names in a subdirectory durable.
func (t *Table) Sync(sub string) error { return t.FS.SyncDir(t.Path(sub)) }

// Scratch returns a temporary file that has no name, for a load. The caller closes it.
func (t *Table) Scratch() (disk.File, error) {
	if err := t.RequireWritable(); err != nil {
		return nil, err
	}
	return t.unnamed(t.StagingPath(t.NewKey(), ScratchSuffix))
}

// LogPath names a generation of the log.
func (t *Table) LogPath(generation uint64) string { return journal.Path(t.Path(LogDir), generation) }

// SidePath names a side file.
func (t *Table) SidePath(f *manifest.SideFile) string {
	return t.NumberedPath(f.Key, f.Number, SideSuffix)
}

func (t *Table) Path(elements ...string) string {
	return filepath.Join(t.Home, filepath.Join(elements...))
}

func (t *Table) IndexPath(k manifest.Key) string { return t.Path(SegmentsDir, k.String()+".index") }

func (t *Table) DataPath(k manifest.Key, number int) string {
	return t.NumberedPath(k, number, DataSuffix)
}

func (t *Table) NumberedPath(k manifest.Key, number int, suffix string) string {
	return t.Path(SegmentsDir, fmt.Sprintf("%s.%d%s", k, number, suffix))
}

func (t *Table) KeptPath(k manifest.Key) string { return t.Path(KeptDir, k.String()) }

func (t *Table) StagingPath(k manifest.Key, suffix string) string {
	return t.Path(StagingDir, k.String()+suffix)
}

func (t *Table) HistoryPath(generation uint64) string {
	return t.Path(LogDir, fmt.Sprintf("%08d.history", generation))
}

// Remove deletes files that nothing refers to.
func (t *Table) Remove(paths ...string) error {
	var errs []error
	for _, path := range paths {
		errs = append(errs, disk.RemoveIfPresent(t.FS, path))
	}
	return errors.Join(errs...)
}

func (t *Table) RemoveSegmentFiles(segment manifest.Key) error {
	names, err := t.List(SegmentsDir)
	if err != nil {
		return err
	}
	for _, name := range names {
		if k, _, ok := manifest.ParseKey(name); ok && k == segment {
			if err := t.Remove(t.Path(SegmentsDir, name)); err != nil {
				return err
			}
		}
	}
	return t.Sync(SegmentsDir)
}

// SizeOf is only for a report, so it gives 0 for a file that it cannot measure.
func (t *Table) SizeOf(path string) int64 {
	file, err := t.FS.Open(path, disk.Read)
	if err != nil {
		return 0
	}
	defer disk.Release(file)
	size, _ := file.Size()
	return size
}
