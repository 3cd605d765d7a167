package engine

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/query"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/catalog"
	"example.com/tablefs/segment/verify"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/drop"
	"example.com/tablefs/table/materialized"
)

// Options says how to open a store.
type Options struct {
	// Memory is the most bytes that loads, queries, caches and the program itself use together; 0 means the default.
	Memory int64
	// Create makes the store if it is missing.
	Create bool
	// ReadOnly refuses every change.
	ReadOnly bool
	Limits   job.Limits

	// The rest serve tests.

	// FS is the disk; nil means the real one.
	FS disk.FS
	// Clock dates versions and ends their retention; nil means the real time.
	Clock func() time.Time
	// PageRows and BlockBytes let tests fill many pages and blocklets with few rows; 0 means the default.
	PageRows, BlockBytes int
}

// Store is an open store. It is safe for concurrent use, also by several processes.
type Store struct {
	Stored   *segment.Store
	Intake   drop.Intake
	ReadOnly bool

	Keeper      *materialized.Keeper
	noRewriting atomic.Bool
}

// Open opens the store in a directory. The context ends the wait for another process that is creating the store.
func Open(ctx context.Context, dir string, options Options) (*Store, error) {
	budget := memory.NewProcessBudget(cmp.Or(options.Memory, memory.DefaultLimit))
	stored, err := segment.Open(ctx, dir, segment.Options{
		Create: options.Create, ReadOnly: options.ReadOnly, Limits: options.Limits, Budget: budget, FS: options.FS, Clock: options.Clock,
	})
	if err != nil {
		return nil, err
	}
	s := &Store{Stored: stored, Intake: drop.Intake{PageRows: options.PageRows, BlockBytes: options.BlockBytes}, ReadOnly: options.ReadOnly}
	s.Keeper = materialized.NewKeeper(stored, s.writeView)
	return s, nil
}

// Close releases the store. Every drop and query must have ended.
func (s *Store) Close() error {
	s.Intake.Wait()
	return s.Stored.Close()
}

// DropCache forgets the pages and indexes that were kept for later queries.
func (s *Store) DropCache() { s.Stored.Budget().Cache().Clear() }

// Check verifies every checksum and invariant, and joins all that it finds wrong.
func (s *Store) Check(ctx context.Context) error {
	return errors.Join(verify.Store(ctx, s.Stored)...)
}

// Space describes the disk that holds the store.
func (s *Store) Space() (disk.Space, error) { return s.Stored.Space() }

// Tables lists the names of the tables.
func (s *Store) Tables() ([]string, error) { return s.Stored.Catalog.Names() }

// Table finds a table.
func (s *Store) Table(name string) (*Table, error) {
	stored, err := s.Stored.Table(name)
	if err != nil {
		return nil, err
	}
	return &Table{Store: s, Stored: stored}, nil
}

// CreateTable makes a table whose first load will give it columns.
func (s *Store) CreateTable(ctx context.Context, name string) (*Table, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	stored, err := s.Stored.CreateTable(ctx, name, nil, nil)
	if err != nil {
		return nil, err
	}
	return &Table{Store: s, Stored: stored}, nil
}

// CheckName keeps out of the catalog what listings and schema.sql could not show.
func CheckName(name string) error {
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.Invalid.Errorf("%q cannot name a table or view: use UTF-8 with no control character", name)
	}
	return nil
}

// Views returns the saved views as they are now.
func (s *Store) Views() (catalog.Views, error) { return s.Stored.Catalog.Views() }

// NewCatalog starts a query's catalog, which the caller closes.
func (s *Store) NewCatalog(ctx context.Context) *Catalog {
	return &Catalog{ctx: ctx, Origin: job.OriginOf(ctx), store: s, Queries: map[string]*syntax.Query{}, Snapshots: map[string]*segment.Snapshot{}}
}

// Retry is segment.Table.RetryWithPriority for a name, which may go to another table meanwhile.
func (s *Store) Retry(ctx context.Context, name string, try func(context.Context) error) error {
	return segment.Retry{Priority: func() (*segment.Table, error) { return s.Stored.Table(name) }}.Do(ctx, try)
}

// MaterializedViews lists the names of the materialized views.
func (s *Store) MaterializedViews() ([]string, error) {
	views, err := s.Stored.Materialized()
	return views.Names(), err
}

// MaterializedView describes a materialized view. Only a query may read its rows.
func (s *Store) MaterializedView(name string) (materialized.View, error) {
	view, err := s.Keeper.Find(name)
	if err == nil {
		view.Rows.Close()
	}
	return view, err
}

// RefreshViews brings the immediate materialized views up to date, and joins the errors
// of those that fail. Until a program calls it or FollowViews, its queries read the tables.
func (s *Store) RefreshViews(ctx context.Context) error {
	if s.ReadOnly {
		return nil
	}
	return s.Keeper.CatchUp(ctx)
}

// FollowViews refreshes the immediate materialized views after each commit of any process, until ctx ends.
func (s *Store) FollowViews(ctx context.Context) {
	if !s.ReadOnly {
		s.Keeper.Follow(ctx)
	}
}

// SetRewriting says whether materialized views may answer queries that do not name them. At first they may.
func (s *Store) SetRewriting(on bool) { s.noRewriting.Store(!on) }

func (s *Store) writeView(ctx context.Context, to *segment.Table, rows *plan.Query, tx segment.Write) error {
	return (&Table{Store: s, Stored: to}).WritePlan(ctx, RowWrite{
		User: access.UserOf(ctx),
		Base: tx.Base, Schema: tx.Schema, File: tx.Operation, Overwrite: tx.Overwrite,
		Plan: query.New(rows, query.Options{Budget: tx.Base.Budget(), Jobs: s.Stored.Jobs(), Kind: job.Refresh, Origin: job.Origin{User: access.UserOf(ctx), Path: "_views/" + to.Listing.Label()}}),
		Amend: func(load *segment.Write) {
			tx.Loads = load.Loads
			*load = tx
		},
	})
}

// WithDefinitions runs do on a table while no other table or view can change its columns or its name.
func (s *Store) WithDefinitions(ctx context.Context, name string, do func(*Table) error) error {
	release, err := s.Stored.LockDefinitions(ctx)
	if err != nil {
		return err
	}
	defer release()
	t, err := s.Table(name)
	if err != nil {
		return err
	}
	return do(t)
}
