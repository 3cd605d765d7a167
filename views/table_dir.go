package views

import (
	"context"

	"example.com/tablefs/table/engine"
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
	editedDir
	root  *rootDir
	table *engine.Table
}

func (d *tableDir) Attr() Attr {
	return Attr{Mode: writableDir, ModTime: d.table.Created(), Stable: true}
}

func (d *tableDir) Lookup(ctx context.Context, name string) (Node, error) {
	if entry, found := tableEntries.find(name); found {
		return entry.open(d, ctx)
	}
	return d.lookUpScratch(name)
}

func (d *tableDir) List(context.Context) ([]Entry, error) {
	return append(tableEntries.list(), d.listScratch()...), nil
}

func (d *tableDir) incoming(context.Context) (Node, error) {
	return d.root.drops.Incoming(d.table), nil
}
func (d *tableDir) overwrite(context.Context) (Node, error) {
	return d.root.drops.Overwrite(d.table), nil
}
func (d *tableDir) rejected(context.Context) (Node, error) {
	return d.root.drops.Rejected(d.table), nil
}

// describe returns a file that is rendered from the table as it is now.
func (d *tableDir) describe(ctx context.Context, render func(context.Context, *engine.Snapshot) ([]byte, error)) (Node, error) {
	snapshot, err := d.table.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return &textFile{
		modified: snapshot.Changed(),
		render:   func(ctx context.Context) ([]byte, error) { return render(ctx, snapshot) },
		release:  snapshot.Close,
	}, nil
}
