package segment

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync/atomic"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/journal"
)

// BackedUp says what a backup holds, and what it took to bring it up to date.
type BackedUp struct {
	Tables       int64 // not counting dropped ones and materialized views
	Rows         int64 // of those tables
	CopiedBytes  int64
	RemovedFiles int64
	HeldFiles    int64 // no longer needed, but left for an open reader of the backup
}

// backup is one run. It copies and verifies everything out of sight of the backup's
// readers, then moves the seal of each log, and last deletes what is no longer needed.
// It takes no lock and no hold in the source, and starts a table again if a file goes.
type backup struct {
	ctx      context.Context
	fsys     disk.FS
	source   *Store
	dir      string
	previous *Store // the backup as it stands; nil before the first
	copies   map[key]*tableCopy
	copied   atomic.Int64
	result   BackedUp
}

// Backup makes dir a copy of the store, or brings its earlier copy there up to date.
// It waits for another backup to the same directory.
func (s *Store) Backup(ctx context.Context, dir string) (BackedUp, error) {
	dir, err := disk.AbsPath(dir)
	b := &backup{ctx: ctx, fsys: s.fsys, dir: dir, copies: map[key]*tableCopy{}}
	if err == nil {
		err = s.makeBackupDir(dir)
	}
	if err == nil {
		err = s.waiter.WithLock(ctx, wait.LockOn(dir, "the lock on "+dir), func() (err error) {
			defer fault.Recover(&err)
			if b.source, err = s.openToRead(s.dir); err != nil {
				return err
			}
			defer disk.Release(b.source)
			return b.run()
		})
	}
	if err != nil {
		return BackedUp{}, fmt.Errorf("cannot back up %s: %w", s.dir, err)
	}
	b.result.CopiedBytes = b.copied.Load()
	return b.result, nil
}

func (s *Store) openToRead(dir string) (*Store, error) {
	return Open(dir, Options{ReadOnly: true, FS: s.fsys, Budget: s.budget})
}

func (b *backup) path(elements ...string) string {
	return filepath.Join(b.dir, filepath.Join(elements...))
}

func (b *backup) run() (err error) {
	unfinished, err := b.adopt()
	if err != nil {
		return err
	}
	mark, err := holdMark(b.fsys, b.markPath(unfinished),
		fault.Busy.Errorf("another machine is backing up to %s, or has it open for writing; try again when that has ended", b.dir))
	if err != nil {
		return err
	}
	defer disk.Release(mark)
	names, err := b.fsys.List(b.dir) // only now can no other machine be finishing a first backup
	if err != nil {
		return err
	}
	if slices.Contains(names, catalogDir) {
		if b.previous, err = b.source.openToRead(b.dir); err != nil {
			return err
		}
		defer disk.Release(b.previous)
		if err := b.requireAncestor(); err != nil {
			return err
		}
	}
	if err := errors.Join(b.fsys.MakePrivate(b.dir), b.makeDirs(b.dir, tablesDir)); err != nil {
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
// is not one, and reports whether its mark says that it is unfinished.
func (b *backup) adopt() (unfinished bool, err error) {
	names, err := b.fsys.List(b.dir)
	if err != nil {
		return false, err
	}
	mark, exists := findBackupMark(names), slices.Contains(names, catalogDir)
	names = slices.DeleteFunc(names, func(name string) bool { return name == "lost+found" })
	switch {
	case mark == nil && exists:
		return false, fault.Invalid.Errorf("%s is a store and not a backup; name the store first, and then its backup or a new directory", b.dir)
	case mark == nil && len(names) > 0:
		return false, fault.Invalid.Errorf("%s is not a backup and is not empty (it holds %q); name a new or empty directory", b.dir, names[0])
	case mark == nil:
		return true, disk.WriteFile(b.fsys, b.markPath(true), nil)
	case mark.identity != b.source.identity:
		return false, fault.Invalid.Errorf("%s is the backup of another store; name a new or empty directory", b.dir)
	case !exists && !mark.unfinished:
		return false, journal.Damaged(b.path(catalogDir), "the directory is missing")
	}
	return mark.unfinished, nil
}

func (b *backup) markPath(unfinished bool) string {
	return b.path(backupMark{b.source.identity, unfinished}.name())
}

// makeDirs syncs the parent first as well, so that no directory outlives the mark.
func (b *backup) makeDirs(parent string, names ...string) error {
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
func (b *backup) copyTables() (tables []*tableCopy, catalogEnd journal.Position, err error) {
	catalogEnd = b.source.catalog.End()
	var views, others []*Table
	for _, t := range b.source.allTables() {
		if isMaterialized(t.Name()) {
			views = append(views, t)
		} else {
			others = append(others, t)
		}
	}
	for _, t := range slices.Concat(views, others) {
		c := b.copyOf(t)
		if _, err := b.fsys.List(t.dir); errors.Is(err, fs.ErrNotExist) && b.source.names[t.Name()] != t {
			continue // a dropped table may be deleted by hand
		}
		if err := c.stage(); err != nil {
			if b.source.refreshCatalog() == nil && b.source.tables[t.id] == nil { // erased meanwhile
				return b.copyTables()
			}
			return nil, catalogEnd, fmt.Errorf("table %q: %w", t.Name(), err)
		}
		tables = append(tables, c)
	}
	return tables, catalogEnd, nil
}

func (b *backup) publish(tables []*tableCopy, catalogEnd journal.Position) error {
	dir, from := b.path(newCatalogDir), journal.Position{Generation: catalogEnd.Generation}
	if b.previous != nil {
		dir, from = b.path(catalogDir), b.previous.catalog.End()
	} else if err := b.makeDirs(b.dir, newCatalogDir); err != nil {
		return err
	}
	if err := b.copyRecords(b.source.path(catalogDir), journal.Path(dir, from.Generation), from, catalogEnd.Offset); err != nil {
		return err
	}
	if err := b.ctx.Err(); err != nil {
		return err
	}
	for _, c := range slices.Backward(tables) {
		if err := c.publish(); err != nil {
			return err
		}
		if name := c.source.Name(); b.source.names[name] == c.source && !isMaterialized(name) {
			b.result.Tables, b.result.Rows = b.result.Tables+1, b.result.Rows+c.state.rows
		}
	}
	if err := b.publishCatalog(dir, catalogEnd); err != nil {
		return err
	}
	if err := b.fsys.Rename(b.markPath(true), b.markPath(false)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return b.fsys.SyncDir(b.dir)
}

// seal runs to its end in a backup that has been interrupted, unless it has to wait.
func (b *backup) seal(log string, end journal.Position) error {
	return journal.Seal(b.ctx, b.fsys, b.source.waiter, log, end)
}

func (b *backup) publishCatalog(dir string, end journal.Position) error {
	if b.previous != nil {
		return b.seal(dir, end)
	}
	if err := journal.CreateSealed(b.fsys, dir, end); err != nil {
		return err
	}
	if err := b.fsys.Rename(dir, b.path(catalogDir)); err != nil {
		return err
	}
	return b.fsys.SyncDir(b.dir)
}

// removeDrafts gives back the space of a failed run's unfinished files. The next run deletes what it cannot.
func (b *backup) removeDrafts() {
	for _, c := range b.copies {
		for _, dir := range copiedDirs {
			names, _ := b.fsys.List(filepath.Join(c.dir, dir))
			for _, name := range names {
				if filepath.Ext(name) == draftSuffix {
					_ = b.fsys.Remove(filepath.Join(c.dir, dir, name))
				}
			}
		}
	}
}

func (b *backup) removeUnneeded(tables []*tableCopy) error {
	if b.previous != nil { // NFS keeps a deleted file, under another name, while it is open
		for _, t := range b.previous.allTables() {
			_ = t.close() // it has written nothing
		}
		b.previous.pool.Reset()
	}
	wanted := map[string]bool{}
	for _, c := range tables {
		if err := c.removeUnneeded(); err != nil {
			return err
		}
		wanted[filepath.Base(c.dir)] = true
	}
	names, err := b.fsys.List(b.path(tablesDir))
	if err != nil {
		return err
	}
	for _, name := range names {
		if _, _, ours := parseKey(name); ours && !wanted[name] {
			if err := b.removeTable(b.path(tablesDir, name)); err != nil {
				return err
			}
		}
	}
	return b.fsys.SyncDir(b.path(tablesDir))
}

// removeTable renames the directory first, since the catalog may still know a table that was deleted by hand.
func (b *backup) removeTable(dir string) error {
	var files int64
	for _, sub := range copiedDirs {
		names, _ := b.fsys.List(filepath.Join(dir, sub)) // only for the report
		files += int64(len(names))
	}
	if held, err := b.isRead(dir, allPoints); held || err != nil {
		b.result.HeldFiles += files
		return err
	}
	if filepath.Ext(dir) != draftSuffix {
		gone := dir + draftSuffix
		if err := errors.Join(disk.RemoveTree(b.fsys, gone), b.fsys.Rename(dir, gone), b.fsys.SyncDir(b.path(tablesDir))); err != nil {
			return err
		}
		dir = gone
	}
	err := disk.RemoveTree(b.fsys, dir)
	if isKeptOpen(err) {
		b.result.HeldFiles += files
		return nil
	}
	b.result.RemovedFiles += files
	return err
}

// isRead reports whether a reader of the backup holds one of some points of the table in dir.
func (b *backup) isRead(dir string, points span) (bool, error) {
	log, err := journal.Open(b.fsys, b.source.waiter, filepath.Join(dir, logDir), disk.Read)
	if errors.Is(err, fault.Damaged) { // it has no head, and so no reader
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer log.Close()
	return log.HeldIn(points.from, points.to)
}
