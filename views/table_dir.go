package views

import (
	"context"
	"regexp"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/editor"
	"example.com/tablefs/views/vfs"
)

var tableEntries = fixedEntries[*tableDir]{
	{name: "columns.csv", open: describing(engine.ColumnsListing)},
	{name: "history.csv", open: describing(engine.HistoryListing)},
	{name: "incoming", isDir: true, open: (*tableDir).incoming},
	{name: "loads.csv", open: (*tableDir).loadsCSV},
	{name: "overwrite", isDir: true, open: (*tableDir).overwrite},
	{name: "query", isDir: true, open: (*tableDir).query},
	{name: "rejected", isDir: true, open: (*tableDir).rejected},
	{name: schemaName, open: (*tableDir).schemaSQL},
	{name: "segments.csv", open: describing(engine.SegmentsListing)},
	{name: "stream", open: (*tableDir).stream},
}

// tableDir is the directory of one table.
type tableDir struct {
	editor.Dir
	root  *rootDir
	table *engine.Table
}

func (d *tableDir) Attr() vfs.Attr {
	return vfs.Attr{Mode: vfs.WritableDir, ModTime: d.table.Created(), Stable: true}
}

func (d *tableDir) Lookup(ctx context.Context, name string) (vfs.Node, error) {
	if entry, found := tableEntries.find(name); found {
		return entry.open(d, ctx)
	}
	return d.LookUpFile(name)
}

func (d *tableDir) List(context.Context) ([]vfs.Entry, error) {
	return append(tableEntries.list(), d.ListFiles()...), nil
}

func (d *tableDir) incoming(context.Context) (vfs.Node, error) {
	return d.root.drops.Incoming(d.table), nil
}
func (d *tableDir) overwrite(context.Context) (vfs.Node, error) {
	return d.root.drops.Overwrite(d.table), nil
}
func (d *tableDir) rejected(context.Context) (vfs.Node, error) {
	return d.root.drops.Rejected(d.table), nil
}

func (d *tableDir) Displaced(path string) bool { return !d.table.IsNamed(vfs.TopOf(path)) }

// besideSchema matches the names that editors make from schema.sql.
var besideSchema = regexp.MustCompile(`^(.*schema\.sql.*|` + editor.AnyEditorsName + `)$`)

func (r *rootDir) tableDir(t *engine.Table) *tableDir {
	d := &tableDir{root: r, table: t}
	d.Dir = editor.Dir{Files: &r.edited, Table: t.ID(), Pattern: besideSchema, Definitions: d}
	return d
}

func (d *tableDir) Create(_ context.Context, name string, _ vfs.WriteOptions) (vfs.Sink, error) {
	if !besideSchema.MatchString(name) || name == schemaName {
		return nil, fault.Denied.Errorf("cannot create %q here: to load it, copy it into incoming/", name)
	}
	return d.CreateFile(name), nil
}

func (d *tableDir) Unlink(ctx context.Context, name string) error {
	if _, fixed := tableEntries.find(name); fixed {
		return d.Rmdir(ctx, name)
	}
	return d.RemoveFile(name)
}

func (d *tableDir) Rmdir(_ context.Context, name string) error {
	return fault.Denied.Errorf("%q is part of the table and cannot be removed", name)
}

func (d *tableDir) Rename(ctx context.Context, name string, to vfs.Dir, newName string) error {
	if target, ok := to.(*tableDir); !ok || !target.table.Is(d.table) {
		return editor.CannotRename(name)
	}
	return d.RenameFile(ctx, name, newName)
}

func (d *tableDir) IsDefinition(name string) bool { return name == schemaName }

func (d *tableDir) ReadDefinition(ctx context.Context, _ string) ([]byte, error) {
	now, err := d.table.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer now.Close()
	return definitionOf(d.table, now), nil
}

func (d *tableDir) SaveDefinition(ctx context.Context, _ string, text []byte) error {
	change, err := redefine(ctx, d.table, text)
	if err == nil {
		change.Commit()
	}
	return err
}
