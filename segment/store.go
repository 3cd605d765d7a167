package segment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/segment/catalog"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
)

// Options says how to open a store.
type Options = dirs.Options

// Store is an open store. Any number of processes may have one store open.
type Store struct {
	Dir     *dirs.Store
	Catalog *catalog.Catalog

	commits, arrivals Commits
	logs              logWatcher
	tables            sync.Map // of the catalog, each to its *Table
}

// Open opens the store in dir. Each table is read, and recovered, on first use.
// The context ends the wait for another process that is creating the store.
func Open(ctx context.Context, dir string, options Options) (s *Store, err error) {
	s = new(Store)
	if s.Dir, err = dirs.Open(ctx, dir, options); err == nil {
		if s.Catalog, err = catalog.Open(s.Dir); err == nil {
			return s, nil
		}
		s.Dir.Close()
	}
	return nil, fmt.Errorf("cannot open the store: %w", err)
}

// OpenToRead opens a store afresh and read-only, with the disk and the memory of this one.
func (s *Store) OpenToRead(ctx context.Context, dir string) (*Store, error) {
	return Open(ctx, dir, Options{ReadOnly: true, FS: s.Dir.FS, Budget: s.Dir.Budget})
}

// Close releases the store. Transactions that are still prepared will commit.
func (s *Store) Close() (err error) {
	for _, t := range s.tables.Range {
		err = errors.Join(err, t.(*Table).Log.Close())
	}
	s.logs.close()
	s.Catalog.Journal.Close()
	s.Dir.Close()
	return err
}

// Path is the absolute path of the store.
func (s *Store) Path() string { return s.Dir.Root }

// Budget is the memory that all work on the store draws from.
func (s *Store) Budget() *memory.Budget { return s.Dir.Budget }

// Events is the store's feed of them.
func (s *Store) Events() *event.Feed { return s.Dir.Events }

// Jobs is the work that this process is doing on the store.
func (s *Store) Jobs() *job.Board { return s.Dir.Jobs }

// Space measures the file system that holds the store.
func (s *Store) Space() (disk.Space, error) { return s.Dir.FS.Space(s.Dir.Root) }

// Scratch returns a temporary file that has no name, and counts against no limit. The caller closes it.
func (s *Store) Scratch() (disk.File, error) { return s.Dir.Scratch() }

// Now is the time by the store's clock, which dates versions and ends their retention.
func (s *Store) Now() time.Time { return s.Dir.Now() }

// TableOf returns the one Table that goes with a table of the catalog. It reads nothing.
func (s *Store) TableOf(listed *catalog.Table) *Table {
	t, known := s.tables.Load(listed)
	if !known {
		t, _ = s.tables.LoadOrStore(listed, &Table{Store: s, Listing: listed, Dir: listed.Dir, Log: commitlog.New(listed.Dir, listed.Created)})
	}
	return t.(*Table)
}

func (s *Store) found(listed *catalog.Table, err error) (*Table, error) {
	if err != nil {
		return nil, err
	}
	return s.TableOf(listed), nil
}

// Table finds a table by name. It reads nothing of the table itself, so a
// damaged one can still be listed and dropped.
func (s *Store) Table(name string) (*Table, error) { return s.found(s.Catalog.Find(name)) }

// CreateTable makes a table. Its schema may be left to its first load.
func (s *Store) CreateTable(ctx context.Context, name string, schema types.Schema, properties map[string]string) (*Table, error) {
	t, err := s.found(s.Catalog.Create(ctx, name, schema, properties))
	if err == nil {
		s.arrivals.note(t)
	}
	return t, err
}

// BuildTable makes a table that gets its name only once fill has succeeded.
func (s *Store) BuildTable(ctx context.Context, name string, schema types.Schema, properties map[string]string, fill func(*Table) error) error {
	return s.Catalog.Build(ctx, name, false, schema, properties, func(t *catalog.Table) error { return fill(s.TableOf(t)) })
}

// BuildMaterialized is BuildTable for the table of a materialized view.
func (s *Store) BuildMaterialized(ctx context.Context, name string, fill func(*Table) error) error {
	return s.Catalog.Build(ctx, name, true, nil, nil, func(t *catalog.Table) error { return fill(s.TableOf(t)) })
}

// Materialized is the tables of the materialized views, by the views' names.
type Materialized map[string]*Table

// Names lists the views, sorted.
func (m Materialized) Names() []string { return slices.Sorted(maps.Keys(m)) }

// Materialized returns the latest materialized views, whichever process created them.
func (s *Store) Materialized() (Materialized, error) {
	views, err := Materialized{}, s.Catalog.Refresh()
	for name, t := range s.Catalog.Materialized() {
		views[name] = s.TableOf(t)
	}
	return views, err
}

// DropEmptyTable drops a table that has never had rows and keeps no waiting or
// rejected file. Any other is refused with fault.NotEmpty.
func (s *Store) DropEmptyTable(ctx context.Context, name string) error {
	t, err := s.Table(name)
	if err != nil {
		return err
	}
	return t.Log.Write(ctx, func(st *manifest.State) error {
		if st.HadRows || len(st.Pending) > 0 || len(st.KeptIn(manifest.AreaWaiting))+len(st.KeptIn(manifest.AreaRejected)) > 0 {
			return fault.NotEmpty.Errorf("table %q has had rows or keeps files, so it cannot be removed like an empty directory", name)
		}
		return s.Catalog.DropForGood(ctx, t.Listing)
	})
}

// UndropTable brings back the last table that was dropped under a name, within its retention.
func (s *Store) UndropTable(ctx context.Context, name string) error {
	return s.Catalog.Undrop(ctx, name, func(t *catalog.Table) error {
		at, _ := t.Dropped()
		if !t.Dir.Missing() {
			if st, err := s.TableOf(t).Read(); err != nil || s.Now().Sub(at) < st.Definition.Retention() {
				return err
			}
		}
		return fault.NotFound.Errorf("cannot undrop %q: it was dropped at %s, and its retention has run out", name, at.UTC().Format(time.RFC3339))
	})
}

// LockDefinitions makes the caller the only one, in any process, who checks views
// against tables and acts on the outcome. No single log could order those changes.
func (s *Store) LockDefinitions(ctx context.Context) (release func(), err error) {
	return s.Dir.Lock(ctx, dirs.LongLock(s.Dir.Path(dirs.TablesDir), "the lock on tables and views"))
}

// Commits collects the tables that this process commits to, for one reader.
type Commits struct {
	mu     sync.Mutex
	tables map[*Table]bool
	signal chan struct{}
}

func (c *Commits) note(t *Table) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tables == nil {
		c.tables = map[*Table]bool{}
	}
	c.tables[t] = true
	if c.signal != nil {
		close(c.signal)
		c.signal = nil
	}
}

// Signal returns a channel that is closed once there is something to take.
func (c *Commits) Signal() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	signal := make(chan struct{})
	if len(c.tables) > 0 {
		close(signal)
	} else {
		c.signal = signal
	}
	return signal
}

// Take returns the tables that have had a commit since it was last called.
func (c *Commits) Take() []*Table {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer clear(c.tables)
	return slices.Collect(maps.Keys(c.tables))
}

// Arrivals returns the collection for whoever watches the feeds.
func (s *Store) Arrivals() *Commits { return &s.arrivals }

// Commits returns the collection for compaction.
func (s *Store) Commits() *Commits { return &s.commits }
