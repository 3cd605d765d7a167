package table

import (
	"context"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/table/upkeep"
)

// Options says how to open a store.
type Options struct {
	// Memory is the most bytes that loads, queries, caches and the program itself use together; 0 means the default.
	Memory int64
	// Create makes the store if it is missing.
	Create bool
	// ReadOnly refuses every change with ErrReadOnly.
	ReadOnly bool
}

// Store is an open store. It is safe for concurrent use, also by several processes.
type Store struct{ engine *engine.Store }

// Open opens the store in a directory.
func Open(dir string, options Options) (*Store, error) {
	return OpenContext(context.Background(), dir, options)
}

// OpenContext is Open with a context, which ends the wait for another process that is creating the store.
func OpenContext(ctx context.Context, dir string, options Options) (*Store, error) {
	s, err := engine.Open(ctx, dir, engine.Options{Memory: options.Memory, Create: options.Create, ReadOnly: options.ReadOnly})
	if err != nil {
		return nil, err
	}
	return &Store{s}, nil
}

// Close releases the store. Every load and query must have ended.
func (s *Store) Close() error { return s.engine.Close() }

// Tables lists the names of the tables.
func (s *Store) Tables() ([]string, error) { return s.engine.Tables() }

// Table finds a table.
func (s *Store) Table(name string) (*Table, error) { return newTable(s.engine.Table(name)) }

// CreateTable makes a table whose first load will give it columns.
func (s *Store) CreateTable(name string) (*Table, error) {
	return s.CreateTableContext(context.Background(), name)
}

// CreateTableContext is CreateTable with a context, which ends a wait for another process.
func (s *Store) CreateTableContext(ctx context.Context, name string) (*Table, error) {
	return newTable(s.engine.CreateTable(ctx, name))
}

// Execute runs the statements of a whole text, each as its own transaction,
// and stops at the first that fails. The last needs no ';'.
// With arguments, the text is one statement that has a ? for each.
func (s *Store) Execute(ctx context.Context, text string, args ...any) error {
	return statements.Execute(ctx, s.engine, text, args...)
}

// Query binds one SELECT, which has a ? for each argument, to the store as it is now.
func (s *Store) Query(ctx context.Context, sql string, args ...any) (*Query, error) {
	return newQuery(s.engine.Query(ctx, sql, args...))
}

// SetRewriting says whether materialized views may answer queries that do not name them. At first they may.
func (s *Store) SetRewriting(on bool) { s.engine.SetRewriting(on) }

// BackedUp says what a backup holds, and what it took to bring it up to date.
type BackedUp = upkeep.BackedUp

// Backup makes dir a verified copy of the store that is itself a store, or brings an earlier
// backup there up to date. It blocks no other use of the store, which may be read-only. If it
// fails, the earlier backup stays whole. It refuses a directory that holds anything else.
func (s *Store) Backup(ctx context.Context, dir string) (BackedUp, error) {
	return upkeep.Backup(ctx, s.engine, dir)
}

// The kinds of error, for errors.Is. An error of the system or of a context is wrapped as it is.
var (
	ErrInvalid  error = fault.Invalid  // a statement, name, option or Go type
	ErrBadData  error = fault.BadData  // a file's content, or a value that cannot be held exactly
	ErrNotFound error = fault.NotFound // no such store, table, view or version
	ErrExists   error = fault.Exists
	ErrNotEmpty error = fault.NotEmpty
	ErrDenied   error = fault.Denied
	ErrReadOnly error = fault.ReadOnly
	ErrTooLarge error = fault.TooLarge // past a limit
	ErrBusy     error = fault.Busy     // another writer was in the way; the call may be tried again
	ErrDamaged  error = fault.Damaged  // stored bytes are not what was written
	ErrInternal error = fault.Internal // a bug in tablefs
)
