package table

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/verify"
	"example.com/tablefs/table/drop"
	"example.com/tablefs/table/materialized"
)

// Options says how to open a store.
type Options struct {
	// Memory is the most bytes that loads, queries, caches and the program itself use together; 0 means the default.
	Memory int64
	// Create makes the store if it is missing.
	Create bool
	// ReadOnly refuses every change with ErrReadOnly.
	ReadOnly bool

	// The rest serve the tests of tablefs, and may change.

	// FS is the disk; nil means the real one.
	FS disk.FS
	// Clock dates versions and ends their retention; nil means the real time.
	Clock func() time.Time
	// PageRows and BlockBytes let tests fill many pages and blocklets with few rows; 0 means the default.
	PageRows, BlockBytes int
}

// Store is an open store. It is safe for concurrent use, also by several processes.
type Store struct {
	stored   *segment.Store
	intake   drop.Intake
	readOnly bool

	keeper      *materialized.Keeper
	noRewriting atomic.Bool
}

// Open opens the store in a directory.
func Open(dir string, options Options) (*Store, error) {
	return OpenContext(context.Background(), dir, options)
}

// OpenContext is Open with a context, which ends the wait for another process that is creating the store.
func OpenContext(ctx context.Context, dir string, options Options) (*Store, error) {
	budget := memory.NewProcessBudget(cmp.Or(options.Memory, memory.DefaultLimit))
	stored, err := segment.Open(ctx, dir, segment.Options{Create: options.Create, ReadOnly: options.ReadOnly, Budget: budget, FS: options.FS, Clock: options.Clock})
	if err != nil {
		return nil, err
	}
	s := &Store{stored: stored, intake: drop.Intake{PageRows: options.PageRows, BlockBytes: options.BlockBytes}, readOnly: options.ReadOnly}
	s.keeper = materialized.NewKeeper(stored, s.writeView)
	return s, nil
}

// Close releases the store. Every drop and query must have ended.
func (s *Store) Close() error {
	s.intake.Wait()
	return s.stored.Close()
}

// DropCache forgets the pages and indexes that were kept for later queries.
func (s *Store) DropCache() { s.stored.Budget().Cache().Clear() }

// Check verifies every checksum and invariant, and joins all that it finds wrong.
func (s *Store) Check(ctx context.Context) error {
	return errors.Join(verify.Store(ctx, s.stored)...)
}

// Space describes the disk that holds the store.
func (s *Store) Space() (disk.Space, error) { return s.stored.Space() }

// Tables lists the names of the tables.
func (s *Store) Tables() ([]string, error) { return s.stored.Catalog.Names() }

// Table finds a table.
func (s *Store) Table(name string) (*Table, error) {
	stored, err := s.stored.Table(name)
	if err != nil {
		return nil, err
	}
	return &Table{store: s, stored: stored}, nil
}

// CreateTable makes a table whose first load will give it columns.
func (s *Store) CreateTable(name string) (*Table, error) {
	return s.CreateTableContext(context.Background(), name)
}

// CreateTableContext is CreateTable with a context, which ends a wait for another process.
func (s *Store) CreateTableContext(ctx context.Context, name string) (*Table, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	stored, err := s.stored.CreateTable(ctx, name, nil, nil)
	if err != nil {
		return nil, err
	}
	return &Table{store: s, stored: stored}, nil
}

// RenameTable gives a table a name that no other has, unless a view reads it.
func (s *Store) RenameTable(ctx context.Context, name, newName string) error {
	if err := checkName(newName); err != nil {
		return err
	}
	return s.releaseTable(ctx, name, func(*Table) error { return s.stored.Catalog.Rename(ctx, name, newName) })
}

// RemoveEmptyTable removes a table that has never had a row, holds no file and is read by no view.
func (s *Store) RemoveEmptyTable(ctx context.Context, name string) error {
	return s.releaseTable(ctx, name, func(t *Table) error {
		if len(s.intake.Arriving(t.stored)) > 0 {
			return fault.Busy.Errorf("cannot remove the table %q: a file is being written to it", name)
		}
		return s.stored.DropEmptyTable(ctx, name)
	})
}

// checkName keeps out of the catalog what listings and schema.sql could not show.
func checkName(name string) error {
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.Invalid.Errorf("%q cannot name a table or view: use UTF-8 with no control character", name)
	}
	return nil
}
