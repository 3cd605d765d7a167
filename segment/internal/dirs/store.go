package dirs

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

const (
	CatalogDir    = "catalog"
	NewCatalogDir = "catalog.new"
	TablesDir     = "tables"
)

// PoolSize bounds each of a store's two pools of descriptors. A backup has three stores open.
func PoolSize() int { return min(disk.Descriptors()/16, 256) }

// Options says how to open a store.
type Options struct {
	ReadOnly bool // write nothing at all, not even to recover
	Create   bool // create the store if the directory is missing or empty
	Limits   job.Limits
	Budget   *memory.Budget   // nil means a budget of the default size
	FS       disk.FS          // nil means the real file system
	Clock    func() time.Time // nil means the real time
}

// Tuning holds the sizes that tests shrink to reach every path with little data.
type Tuning struct {
	InlineBytes       int   // the most that one load keeps in its log record
	CheckpointRecords int   // the fewest records in a generation of a log
	CheckpointBytes   int64 // a generation of this size ends, however few its records
	Headroom          int64 // each tier of the space that a log reserves for a full disk

	IdleLogBytes int64         // a clean-up ends a generation of this size that no segment lies in
	ReaderWait   time.Duration // how long a purge waits for readers; a mount lets go of a file a second after its last use
}

var defaultTuning = Tuning{
	InlineBytes: 128 << 10, CheckpointRecords: 1024, CheckpointBytes: 64 << 20, Headroom: 16 << 10,
	IdleLogBytes: 64 << 10, ReaderWait: 4 * time.Second,
}

// Store is the directory of an open store, with what all work on it shares.
type Store struct {
	Root     string
	FS       disk.FS
	ReadOnly bool
	IsBackup bool // or began as one
	Budget   *memory.Budget
	Pool     *disk.Pool // of files that never change
	Logs     *disk.Pool // of the files of journals
	Jobs     *job.Board
	Events   *event.Feed // nil on a simulated disk
	Waiter   *wait.Waiter
	Tuning   Tuning
	Buffered atomic.Int64 // bytes of data files that stages hold in memory

	Owners disk.File // the catalog directory, on which each process claims its number
	Owner  int64
	serial atomic.Uint64
	marker disk.File // of a backup that is open for writing
	clock  func() time.Time
}

// Open claims this process's number in a store. The context ends the wait for another process that is creating it.
func Open(ctx context.Context, dir string, options Options) (*Store, error) {
	dir, err := disk.AbsPath(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{
		FS: options.FS, Root: dir, ReadOnly: options.ReadOnly, Budget: options.Budget, clock: options.Clock,
		Tuning: defaultTuning, Owner: newOwner(),
	}
	if s.FS == nil {
		s.FS, s.Events = disk.OS{}, event.FeedIn(dir)
	}
	if s.Budget == nil {
		s.Budget = memory.NewBudget(memory.DefaultLimit)
	}
	s.Pool, s.Logs, s.Waiter = disk.NewPool(s.FS, PoolSize()), disk.NewPool(s.FS, PoolSize()), wait.New(s.FS)
	s.Jobs = &job.Board{Limits: options.Limits, Create: s.Scratch, Space: s.scratchSpace}
	if err := s.open(ctx, options.Create && !options.ReadOnly); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, create bool) error {
	names, err := s.FS.List(s.Root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	marker := FindBackupMarker(names)
	s.IsBackup = marker != nil
	if err := s.requireUsableDisk(); err != nil {
		return err
	}
	switch {
	case slices.Contains(names, CatalogDir):
	case s.IsBackup && marker.Unfinished:
		return fault.Invalid.Errorf("%s is a backup that was never finished; run `tablefs backup` again", s.Root)
	case create:
		if err := s.create(ctx); err != nil {
			return err
		}
	default:
		return cmp.Or(s.requireNoTables(),
			fault.NotFound.Errorf("%s holds no tablefs store; `tablefs mount` and `tablefs load` create one", s.Root))
	}
	if s.Owners, err = s.FS.Open(s.Path(CatalogDir), disk.Read); err != nil {
		return err
	}
	if err := s.Owners.Claim(s.Owner); err != nil {
		return err
	}
	return s.claimForWriting(marker)
}

// Close gives up the process's claims, after which others finish what it left undone.
func (s *Store) Close() {
	s.Pool.Close()
	s.Logs.Close()
	s.Waiter.Close()
	for _, file := range []disk.File{s.Owners, s.marker} {
		if file != nil {
			disk.Release(file)
		}
	}
}

// create builds the store under a lock on its directory. The catalog gets its
// name last, so a store exists whole or not at all.
func (s *Store) create(ctx context.Context) error {
	if err := disk.MakeDirs(s.FS, s.Root); err != nil {
		return err
	}
	return s.Waiter.WithLock(ctx, wait.LockOn(s.Root, "the lock on the new store"), func() error {
		names, err := s.FS.List(s.Root)
		if err != nil || slices.Contains(names, CatalogDir) {
			return err
		}
		if err := s.requireUnused(names); err != nil {
			return err
		}
		for _, dir := range []string{TablesDir, NewCatalogDir} {
			if err := s.FS.Mkdir(s.Path(dir)); err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
		if err := s.FS.SyncDir(s.Root); err != nil {
			return err
		}
		if err := journal.Create(s.FS, s.Path(NewCatalogDir), binary.LittleEndian.AppendUint64(nil, rand.Uint64())); err != nil {
			return err
		}
		if err := s.FS.Rename(s.Path(NewCatalogDir), s.Path(CatalogDir)); err != nil {
			return err
		}
		return s.FS.SyncDir(s.Root)
	})
}

// requireUnused refuses to build a store among someone's files, or over the
// tables of a store that has lost its catalog.
func (s *Store) requireUnused(names []string) error {
	if err := s.requireNoTables(); err != nil {
		return err
	}
	for _, name := range names {
		if name[0] != '.' && !slices.Contains([]string{TablesDir, NewCatalogDir, "mount.log", "mount.log.1", "lost+found"}, name) {
			return fault.Invalid.Errorf("%s is not a tablefs store and is not empty (it holds %q); name a new or empty directory", s.Root, name)
		}
	}
	return nil
}

func (s *Store) requireNoTables() error {
	tables, _ := s.FS.List(s.Path(TablesDir)) // a new store has no such directory
	for _, name := range tables {
		if _, _, ok := manifest.ParseKey(name); ok {
			return journal.Damaged(s.Path(CatalogDir), "the directory is missing")
		}
	}
	return nil
}

func (s *Store) Path(name string) string { return filepath.Join(s.Root, name) }

func (s *Store) Mode() disk.Mode {
	if s.ReadOnly {
		return disk.Read
	}
	return disk.Update
}

func (s *Store) RequireWritable() error {
	if s.ReadOnly {
		return fault.ReadOnly.Errorf("the store %s is open read-only", s.Root)
	}
	return nil
}

// Now is the time by the store's clock, which dates versions and ends their retention.
func (s *Store) Now() time.Time {
	if s.clock != nil {
		return s.clock()
	}
	return time.Now()
}

// Scratch returns a temporary file that has no name, for a query. It lies in the store, or
// in the system's folder for such files if the store is read-only. The caller closes it.
func (s *Store) Scratch() (disk.File, error) {
	if s.ReadOnly {
		return scratch.InTempDir()
	}
	return s.unnamed(filepath.Join(s.Root, TablesDir, s.NewKey().String()+ScratchSuffix))
}

func (s *Store) scratchSpace() (disk.Space, error) {
	if s.ReadOnly {
		return disk.OS{}.Space(os.TempDir())
	}
	return s.FS.Space(s.Root)
}

func (s *Store) unnamed(path string) (disk.File, error) {
	file, err := s.FS.Open(path, disk.Create)
	if err == nil {
		_ = s.FS.Remove(path) // the file serves as well with its name
	}
	return file, err
}
