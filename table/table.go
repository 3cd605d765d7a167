package table

import (
	"context"
	"io"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/publish"
	"example.com/tablefs/table/upkeep"
)

// Table is a handle on a table. It holds nothing and needs no closing.
type Table struct{ engine *engine.Table }

func newTable(t *engine.Table, err error) (*Table, error) {
	if err != nil {
		return nil, err
	}
	return &Table{t}, nil
}

// Name is the table's present name.
func (t *Table) Name() string { return t.engine.Name() }

// Schema lists the table's columns as they are now.
func (t *Table) Schema(ctx context.Context) (types.Schema, error) {
	snapshot, err := t.engine.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	return slices.Clone(snapshot.Schema()), nil
}

// Select queries some columns of the table as it is now, or all if there are none. The columns are
// exact names, never SQL. Where is an SQL condition with a ? for each argument, or "" for every row.
func (t *Table) Select(ctx context.Context, columns []string, where string, args ...any) (*Query, error) {
	name, items := t.Name(), []string{"*"}
	if len(columns) > 0 {
		items = make([]string, len(columns))
	}
	for i, column := range columns {
		items[i] = syntax.QuoteExact(column)
	}
	sql := "SELECT " + strings.Join(items, ", ") + " FROM " + syntax.QuoteExact(name)
	if where != "" {
		sql += " WHERE " + where
	}
	parsed, err := engine.ParseQuery(sql, args)
	if err != nil {
		return nil, err
	}
	snapshot, err := t.engine.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	c := t.engine.Store.NewCatalog(ctx)
	c.Pin(name, snapshot)
	return newQuery(c.QueryOf(parsed))
}

// LoadOptions adjusts one load by its fields With, Overwrite and Progress.
type LoadOptions = engine.LoadOptions

// Load is the record of a file: its Rows, its BadRows, and its Status, which is "loaded" or "duplicate".
type Load = engine.Load

// Load appends what a reader yields, as a file of the given name.
func (t *Table) Load(ctx context.Context, name string, content io.Reader, options LoadOptions) (Load, error) {
	return t.engine.Load(ctx, name, content, options)
}

// LoadFiles appends files of the host, all or none, and returns a record of each.
func (t *Table) LoadFiles(ctx context.Context, paths []string, options LoadOptions) ([]Load, error) {
	return t.engine.LoadFiles(ctx, paths, options)
}

// Append adds CSV rows that have no header and are in the table's column order, all or none.
// They are durable and visible when it returns. Concurrent calls share a commit.
func (t *Table) Append(ctx context.Context, rows []byte) error { return t.engine.Append(ctx, rows) }

// PublishOptions steer Publish and KeepPublished. The zero value is the default.
type PublishOptions = publish.Options

// Published says what a publish did.
type Published = publish.Result

// Publish brings a Delta Lake copy of the table up to date, in a directory or at
// s3://BUCKET/PREFIX, which must be empty the first time. It writes only what has
// changed, readers see all of it or none, and it is safe to interrupt and call again.
func (t *Table) Publish(ctx context.Context, url string, options PublishOptions) (Published, error) {
	return upkeep.Publish(ctx, t.engine, url, options)
}

// KeepPublished publishes now and after each change, until ctx ends. It tells report of
// every publish, and of every failure that it will retry. It returns a failure of the first
// publish, and any that waiting cannot cure.
func (t *Table) KeepPublished(ctx context.Context, url string, options PublishOptions, report func(Published, error)) error {
	return upkeep.KeepPublished(ctx, t.engine, url, options, report)
}
