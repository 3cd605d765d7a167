package segment

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/journal"
)

const (
	catalogDir    = "catalog"
	newCatalogDir = "catalog.new"
	tablesDir     = "tables"

	// openDataFiles bounds the descriptors that a store keeps for reading segments.
	openDataFiles = 256
)

// Options says how to open a store.
type Options struct {
	ReadOnly bool             // write nothing at all, not even to recover
	Create   bool             // create the store if the directory is missing or empty
	Budget   *memory.Budget   // nil means a budget of the default size
	FS       disk.FS          // nil means the real file system
	Clock    func() time.Time // nil means the real time
}

// Store is an open store. Any number of processes may have one store open.
type Store struct {
	fsys     disk.FS
	dir      string
	readOnly bool
	isBackup bool // or began as one
	budget   *memory.Budget
	pool     *disk.Pool
	waiter   *wait.Waiter
	tuning   tuning
	clock    func() time.Time

	owners   disk.File // the catalog directory, on which each process claims its number
	mark     disk.File // of a backup that is open for writing
	owner    int64
	serial   atomic.Uint64
	buffered atomic.Int64 // bytes of data files that stages hold in memory

	commits Commits
	logs    logWatcher

	catalog  *journal.Journal
	mu       sync.Mutex
	identity string // random, and shared by the store's backups
	names    map[string]*Table
	tables   map[key]*Table // dropped ones too
	erased   []*Table       // whose directories are deleted, or are to be

	dropped     map[*Table]time.Time
	undroppable []*Table // in the order they were dropped

	materialized atomic.Pointer[Materialized]
	views        Views
}

// tuning holds the sizes that tests shrink to reach every path with little data.
type tuning struct {
	inlineBytes       int   // the most that one load keeps in its log record
	checkpointRecords int   // the fewest records in a generation of a log
	checkpointBytes   int64 // a generation of this size ends, however few its records
	headroom          int64 // each tier of the space that a log reserves for a full disk

	idleLogBytes int64         // a clean-up ends a generation of this size that no segment lies in
	readerWait   time.Duration // how long a purge waits for readers; a mount lets go of a file a second after its last use
}

var defaultTuning = tuning{
	inlineBytes: 128 << 10, checkpointRecords: 1024, checkpointBytes: 64 << 20, headroom: 16 << 10,
	idleLogBytes: 64 << 10, readerWait: 4 * time.Second,
}

// Open opens the store in dir. Each table is read, and recovered, on first use.
func Open(dir string, options Options) (*Store, error) {
	return OpenContext(context.Background(), dir, options)
}

// OpenContext is Open with a context, which ends the wait for another process that is creating the store.
func OpenContext(ctx context.Context, dir string, options Options) (*Store, error) {
	dir, err := disk.AbsPath(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{
		fsys: options.FS, dir: dir, readOnly: options.ReadOnly, budget: options.Budget, clock: options.Clock,
		tuning: defaultTuning, owner: newOwner(), names: map[string]*Table{}, tables: map[key]*Table{}, dropped: map[*Table]time.Time{},
	}
	if s.fsys == nil {
		s.fsys = disk.OS{}
	}
	if s.budget == nil {
		s.budget = memory.NewBudget(memory.DefaultLimit)
	}
	s.pool, s.waiter = disk.NewPool(s.fsys, openDataFiles), wait.New(s.fsys)
	if err := s.open(ctx, options.Create && !options.ReadOnly); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the store: %w", err), s.Close())
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, create bool) error {
	names, err := s.fsys.List(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	mark := findBackupMark(names)
	s.isBackup = mark != nil
	if err := s.requireUsableDisk(); err != nil {
		return err
	}
	switch {
	case slices.Contains(names, catalogDir):
	case s.isBackup && mark.unfinished:
		return fault.Invalid.Errorf("%s is a backup that was never finished; run `tablefs backup` again", s.dir)
	case create:
		if err := s.create(ctx); err != nil {
			return err
		}
	default:
		return cmp.Or(s.requireNoTables(),
			fault.NotFound.Errorf("%s holds no tablefs store; `tablefs mount` and `tablefs load` create one", s.dir))
	}
	if s.catalog, err = journal.Open(s.fsys, s.waiter, s.path(catalogDir), s.mode()); err != nil {
		return err
	}
	if s.owners, err = s.fsys.Open(s.path(catalogDir), disk.Read); err != nil {
		return err
	}
	if err := s.owners.Claim(s.owner); err != nil {
		return err
	}
	if err := s.claimForWriting(mark); err != nil {
		return err
	}
	return s.refreshCatalog()
}

// create builds the store under a lock on its directory. The catalog gets its
// name last, so a store exists whole or not at all.
func (s *Store) create(ctx context.Context) error {
	if err := disk.MakeDirs(s.fsys, s.dir); err != nil {
		return err
	}
	return s.waiter.WithLock(ctx, wait.LockOn(s.dir, "the lock on the new store"), func() error {
		names, err := s.fsys.List(s.dir)
		if err != nil || slices.Contains(names, catalogDir) {
			return err
		}
		if err := s.requireUnused(names); err != nil {
			return err
		}
		for _, dir := range []string{tablesDir, newCatalogDir} {
			if err := s.fsys.Mkdir(s.path(dir)); err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
		if err := s.fsys.SyncDir(s.dir); err != nil {
			return err
		}
		if err := journal.Create(s.fsys, s.path(newCatalogDir), binary.LittleEndian.AppendUint64(nil, rand.Uint64())); err != nil {
			return err
		}
		if err := s.fsys.Rename(s.path(newCatalogDir), s.path(catalogDir)); err != nil {
			return err
		}
		return s.fsys.SyncDir(s.dir)
	})
}

// requireUnused refuses to build a store among someone's files, or over the
// tables of a store that has lost its catalog.
func (s *Store) requireUnused(names []string) error {
	if err := s.requireNoTables(); err != nil {
		return err
	}
	for _, name := range names {
		if name[0] != '.' && !slices.Contains([]string{tablesDir, newCatalogDir, "mount.log", "mount.log.1", "lost+found"}, name) {
			return fault.Invalid.Errorf("%s is not a tablefs store and is not empty (it holds %q); name a new or empty directory", s.dir, name)
		}
	}
	return nil
}

func (s *Store) requireNoTables() error {
	tables, _ := s.fsys.List(s.path(tablesDir)) // a new store has no such directory
	for _, name := range tables {
		if _, _, ok := parseKey(name); ok {
			return journal.Damaged(s.path(catalogDir), "the directory is missing")
		}
	}
	return nil
}

// Close releases the store. Transactions that are still prepared will commit.
func (s *Store) Close() error {
	var errs []error
	for _, t := range s.allTables() {
		errs = append(errs, t.close())
	}
	s.pool.Close()
	s.logs.close()
	s.waiter.Close()
	if s.catalog != nil {
		s.catalog.Close()
	}
	for _, file := range []disk.File{s.owners, s.mark} {
		if file != nil {
			disk.Release(file)
		}
	}
	return errors.Join(errs...)
}

// Budget is the memory that all work on the store draws from.
func (s *Store) Budget() *memory.Budget { return s.budget }

// Dir is the absolute path of the store.
func (s *Store) Dir() string { return s.dir }

// Space measures the file system that holds the store.
func (s *Store) Space() (disk.Space, error) { return s.fsys.Space(s.dir) }

func (s *Store) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Store) mode() disk.Mode {
	if s.readOnly {
		return disk.Read
	}
	return disk.Update
}

func (s *Store) requireWritable() error {
	if s.readOnly {
		return fault.ReadOnly.Errorf("the store %s is open read-only", s.dir)
	}
	return nil
}
