package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

// Result says what a backup holds, and what it took to bring it up to date.
type Result struct {
	Tables       int64 // not counting dropped ones and materialized views
	Rows         int64 // of those tables
	CopiedBytes  int64
	RemovedFiles int64
	PinnedFiles  int64 // no longer needed, but left for an open reader of the backup
}

// run is one run. It copies and verifies everything out of sight of the backup's
// readers, then moves the seal of each log, and last deletes what is no longer needed.
// It takes no lock and no pin in the source, and starts a table again if a file goes.
type run struct {
	ctx      context.Context
	fsys     disk.FS
	source   *segment.Store
	dir      string
	previous *segment.Store // the backup as it stands; nil before the first
	copies   map[manifest.Key]*tableCopy
	copied   atomic.Int64
	result   Result
}

// Update makes dir a copy of the store, or brings its earlier copy there up to date.
// It waits for another backup to the same directory.
func Update(ctx context.Context, s *segment.Store, dir string) (Result, error) {
	dir, err := disk.AbsPath(dir)
	b := &run{ctx: ctx, fsys: s.Dir.FS, dir: dir, copies: map[manifest.Key]*tableCopy{}}
	if err == nil {
		err = makeBackupDir(s, dir)
	}
	if err == nil {
		err = s.Dir.Waiter.WithLock(ctx, wait.LockOn(dir, "the lock on "+dir), func() (err error) {
			defer fault.Recover(&err)
			if b.source, err = s.OpenToRead(ctx, s.Dir.Root); err != nil {
				return err
			}
			defer disk.Release(b.source)
			return b.copyAll()
		})
	}
	if err != nil {
		return Result{}, fmt.Errorf("cannot back up %s: %w", s.Dir.Root, err)
	}
	b.result.CopiedBytes = b.copied.Load()
	return b.result, nil
}

func (b *run) path(elements ...string) string {
	return filepath.Join(b.dir, filepath.Join(elements...))
}

func (b *run) copyAll() (err error) {
	unfinished, err := b.adopt()
	if err != nil {
		return err
	}
	marker, err := dirs.LockMarker(b.fsys, b.markerPath(unfinished),
		fault.Busy.Errorf("another machine is backing up to %s, or has it open for writing; try again when that has ended", b.dir))
	if err != nil {
		return err
	}
	defer disk.Release(marker)
	names, err := b.fsys.List(b.dir) // only now can no other machine be finishing a first backup
	if err != nil {
		return err
	}
	if slices.Contains(names, dirs.CatalogDir) {
		if b.previous, err = b.source.OpenToRead(b.ctx, b.dir); err != nil {
			return err
		}
		defer disk.Release(b.previous)
		if err := b.requireAncestor(); err != nil {
			return err
		}
	}
	if err := errors.Join(b.fsys.MakePrivate(b.dir), b.makeDirs(b.dir, dirs.TablesDir)); err != nil {
		return err
	}
	tables, catalogEnd, err := b.copyTables()
	if err == nil {
		err = b.publish(tables, catalogEnd)
	}
	if err != nil {
		b.removeDrafts()
		return err
	}
	return b.removeUnneeded(tables)
}

// adopt marks an empty directory as this store's backup, refuses any other that
// is not one, and reports whether its marker says that it is unfinished.
func (b *run) adopt() (unfinished bool, err error) {
	names, err := b.fsys.List(b.dir)
	if err != nil {
		return false, err
	}
	marker, exists := dirs.FindBackupMarker(names), slices.Contains(names, dirs.CatalogDir)
	names = slices.DeleteFunc(names, func(name string) bool { return name == "lost+found" })
	switch {
	case marker == nil && exists:
		return false, fault.Invalid.Errorf("%s is a store and not a backup; name the store first, and then its backup or a new directory", b.dir)
	case marker == nil && len(names) > 0:
		return false, fault.Invalid.Errorf("%s is not a backup and is not empty (it holds %q); name a new or empty directory", b.dir, names[0])
	case marker == nil:
		return true, disk.WriteFile(b.fsys, b.markerPath(true), nil)
	case marker.Identity != b.source.Catalog.Identity():
		return false, fault.Invalid.Errorf("%s is the backup of another store; name a new or empty directory", b.dir)
	case !exists && !marker.Unfinished:
		return false, journal.Damaged(b.path(dirs.CatalogDir), "the directory is missing")
	}
	return marker.Unfinished, nil
}

func (b *run) markerPath(unfinished bool) string {
	return b.path((dirs.BackupMarker{Identity: b.source.Catalog.Identity(), Unfinished: unfinished}).Name())
}

// makeDirs syncs the parent first as well, so that no directory outlives the marker.
func (b *run) makeDirs(parent string, names ...string) error {
	if err := b.fsys.SyncDir(parent); err != nil {
		return err
	}
	for _, name := range names {
		if err := b.fsys.Mkdir(filepath.Join(parent, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return b.fsys.SyncDir(parent)
}

// copyTables returns the tables of the catalog up to a position, materialized views first.
// Those are read before their sources and shown after them, so they are never ahead.
func (b *run) copyTables() (tables []*tableCopy, catalogEnd journal.Position, err error) {
	catalogEnd = b.source.Catalog.Journal.End()
	var views, others []*segment.Table
	for _, listed := range b.source.Catalog.All() {
		if t := b.source.TableOf(listed); listed.Materialized() {
			views = append(views, t)
		} else {
			others = append(others, t)
		}
	}
	for _, t := range slices.Concat(views, others) {
		c := b.copyOf(t)
		if t.Dir.Missing() && !t.Listing.Listed() {
			continue // a dropped table may be deleted by hand
		}
		if err := c.stage(); err != nil {
			if b.source.Catalog.Refresh() == nil && b.source.Catalog.ByKey(t.Dir.ID) == nil { // erased meanwhile
				return b.copyTables()
			}
			return nil, catalogEnd, fmt.Errorf("table %q: %w", t.Name(), err)
		}
		tables = append(tables, c)
	}
	return tables, catalogEnd, nil
}

func (b *run) publish(tables []*tableCopy, catalogEnd journal.Position) error {
	dir, from := b.path(dirs.NewCatalogDir), journal.Position{Generation: catalogEnd.Generation}
	if b.previous != nil {
		dir, from = b.path(dirs.CatalogDir), b.previous.Catalog.Journal.End()
	} else if err := b.makeDirs(b.dir, dirs.NewCatalogDir); err != nil {
		return err
	}
	if err := b.copyRecords(b.source.Dir.Path(dirs.CatalogDir), journal.Path(dir, from.Generation), from, catalogEnd.Offset); err != nil {
		return err
	}
	if err := b.ctx.Err(); err != nil {
		return err
	}
	for _, c := range slices.Backward(tables) {
		if err := c.publish(); err != nil {
			return err
		}
		if t := c.source.Listing; t.Listed() && !t.Materialized() {
			b.result.Tables, b.result.Rows = b.result.Tables+1, b.result.Rows+c.state.Rows
		}
	}
	if err := b.publishCatalog(dir, catalogEnd); err != nil {
		return err
	}
	if err := b.fsys.Rename(b.markerPath(true), b.markerPath(false)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return b.fsys.SyncDir(b.dir)
}

// seal runs to its end in a backup that has been interrupted, unless it has to wait.
func (b *run) seal(log string, end journal.Position) error {
	return journal.Seal(b.ctx, b.fsys, b.source.Dir.Waiter, log, end)
}

func (b *run) publishCatalog(dir string, end journal.Position) error {
	if b.previous != nil {
		return b.seal(dir, end)
	}
	if err := journal.CreateSealed(b.fsys, dir, end); err != nil {
		return err
	}
	if err := b.fsys.Rename(dir, b.path(dirs.CatalogDir)); err != nil {
		return err
	}
	return b.fsys.SyncDir(b.dir)
}

// removeDrafts gives back the space of a failed run's unfinished files. The next run deletes what it cannot.
func (b *run) removeDrafts() {
	for _, c := range b.copies {
		for _, dir := range copiedDirs {
			names, _ := b.fsys.List(filepath.Join(c.dir, dir))
			for _, name := range names {
				if filepath.Ext(name) == DraftSuffix {
					_ = b.fsys.Remove(filepath.Join(c.dir, dir, name))
				}
			}
		}
	}
}

func (b *run) removeUnneeded(tables []*tableCopy) error {
	if b.previous != nil { // NFS keeps a deleted file, under another name, while it is open
		for _, t := range b.previous.Catalog.All() {
			_ = b.previous.TableOf(t).Log.Close() // it has written nothing
		}
		b.previous.Dir.Pool.Reset()
	}
	wanted := map[string]bool{}
	for _, c := range tables {
		if err := c.removeUnneeded(); err != nil {
			return err
		}
		wanted[filepath.Base(c.dir)] = true
	}
	names, err := b.fsys.List(b.path(dirs.TablesDir))
	if err != nil {
		return err
	}
	for _, name := range names {
		if _, _, ours := manifest.ParseKey(name); ours && !wanted[name] {
			if err := b.removeTable(b.path(dirs.TablesDir, name)); err != nil {
				return err
			}
		}
	}
	return b.fsys.SyncDir(b.path(dirs.TablesDir))
}

// removeTable renames the directory first, since the catalog may still know a table that was deleted by hand.
func (b *run) removeTable(dir string) error {
	var files int64
	for _, sub := range copiedDirs {
		names, _ := b.fsys.List(filepath.Join(dir, sub)) // only for the report
		files += int64(len(names))
	}
	if held, err := b.isRead(dir, commitlog.AllPoints); held || err != nil {
		b.result.PinnedFiles += files
		return err
	}
	if filepath.Ext(dir) != DraftSuffix {
		gone := dir + DraftSuffix
		if err := errors.Join(disk.RemoveTree(b.fsys, gone), b.fsys.Rename(dir, gone), b.fsys.SyncDir(b.path(dirs.TablesDir))); err != nil {
			return err
		}
		dir = gone
	}
	err := disk.RemoveTree(b.fsys, dir)
	if isKeptOpen(err) {
		b.result.PinnedFiles += files
		return nil
	}
	b.result.RemovedFiles += files
	return err
}

// isRead reports whether a reader of the backup pins one of some points of the table in dir.
func (b *run) isRead(dir string, points commitlog.Span) (bool, error) {
	log, err := journal.Open(b.fsys, b.source.Dir.Logs, b.source.Dir.Waiter, filepath.Join(dir, dirs.LogDir), disk.Read)
	if errors.Is(err, fault.Damaged) { // it has no head, and so no reader
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer log.Close()
	return log.PinnedIn(points.From, points.To)
}

// makeBackupDir refuses the network file systems on which a backup's locks might not reach the server, or might block its writes.
func makeBackupDir(s *segment.Store, dir string) error {
	network, err := s.Dir.FS.Network(dir)
	if err != nil {
		return err
	}
	if network != disk.Local && network != disk.NFS {
		return fault.Invalid.Errorf("%s is on a network file system (%s), whose locks cannot protect a backup; "+
			"back up to a local disk or to NFS, and copy that backup there", dir, network)
	}
	return disk.MakeDirs(s.Dir.FS, dir)
}

// isKeptOpen recognises the failure to delete what NFS keeps, as .nfsNNN, of a deleted file that is still open.
func isKeptOpen(err error) bool {
	return errors.Is(err, syscall.EBUSY) || errors.Is(err, syscall.ENOTEMPTY)
}
