package views

import (
	"context"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/editor"
	"example.com/tablefs/views/vfs"
)

var tableEntries = fixedEntries[*tableDir]{
	{name: "columns.csv", open: (*tableDir).columnsCSV},
	{name: "history.csv", open: (*tableDir).historyCSV},
	{name: "incoming", isDir: true, open: (*tableDir).incoming},
	{name: "loads.csv", open: (*tableDir).loadsCSV},
	{name: "overwrite", isDir: true, open: (*tableDir).overwrite},
	{name: "query", isDir: true, open: (*tableDir).query},
	{name: "rejected", isDir: true, open: (*tableDir).rejected},
	{name: schemaName, open: (*tableDir).schemaSQL},
	{name: "segments.csv", open: (*tableDir).segmentsCSV},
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

// describe returns a file that is rendered from the table as it is now.
func (d *tableDir) describe(ctx context.Context, render func(context.Context, *engine.Snapshot) ([]byte, error)) (vfs.Node, error) {
	snapshot, err := d.table.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return &vfs.Text{
		Modified: snapshot.Changed(),
		Render:   func(ctx context.Context) ([]byte, error) { return render(ctx, snapshot) },
		Release:  snapshot.Close,
	}, nil
}

func (d *tableDir) Displaced(path string) bool { return !d.table.IsNamed(vfs.TopOf(path)) }
