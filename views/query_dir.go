package views

import (
	"context"
	"slices"
	"time"

	"example.com/tablefs/format/render"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

var resultEntries = fixedEntries[*queryDir]{
	{name: "explain.txt", open: (*queryDir).explainTxt},
}

// queryDir is a table or a view after some steps. It keeps the steps as text and binds
// them afresh for each file, since a load may have changed the columns. Further
// steps are looked up but never listed, so that a walk of the tree ends.
type queryDir struct {
	source  func(ctx context.Context, steps ...string) (*engine.Query, error)
	table   *engine.Table // nil under a view
	created time.Time
	steps   []string
	with    render.Options
}

func (d *tableDir) query(context.Context) (vfs.Node, error) {
	return &queryDir{source: d.table.Query, table: d.table, created: d.table.Created()}, nil
}

func (d *queryDir) Attr() vfs.Attr {
	return vfs.Attr{Mode: vfs.ReadableDir, ModTime: d.created, Stable: true}
}

func (d *queryDir) Lookup(ctx context.Context, name string) (vfs.Node, error) {
	if entry, found := resultEntries.find(name); found {
		return entry.open(d, ctx)
	}
	if name == followName {
		return d.followCSV(ctx)
	}
	if isWithStep(name) {
		return d.withStep(name)
	}
	if format, err := resultFormat(name, d.with); err != nil {
		return nil, err
	} else if format != nil {
		return d.result(ctx, name, format)
	}
	next := *d
	next.steps = append(slices.Clip(d.steps), name)
	q, err := next.bind(ctx)
	if err != nil {
		return nil, err
	}
	q.Close()
	return &next, nil
}

// lookUpResult is Lookup for the names of formats alone.
func (d *queryDir) lookUpResult(ctx context.Context, name string) (vfs.Node, error) {
	if format, err := resultFormat(name, d.with); err != nil {
		return nil, err
	} else if format != nil {
		return d.result(ctx, name, format)
	}
	return nil, vfs.NotFound(name)
}

func (d *queryDir) List(context.Context) ([]vfs.Entry, error) {
	return append(resultEntries.list(), vfs.Entry{Name: listedResult}), nil
}

func (d *queryDir) bind(ctx context.Context) (*engine.Query, error) {
	return d.source(ctx, d.steps...)
}

func (d *queryDir) Displaced(path string) bool {
	return d.table != nil && !d.table.IsNamed(vfs.TopOf(path))
}
