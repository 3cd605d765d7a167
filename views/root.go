package views

import (
	"context"
	"strings"
	"time"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/views/drops"
	"example.com/tablefs/views/editor"
	"example.com/tablefs/views/vfs"
)

const tablesName = "_tables.csv"

var rootEntries = fixedEntries[*rootDir]{
	{name: "_errors.log", open: (*rootDir).errorsLog},
	{name: "_events.jsonl", open: (*rootDir).eventsJSONL},
	{name: "_help.txt", open: (*rootDir).help},
	{name: "_metrics.txt", open: (*rootDir).metricsTxt},
	{name: "_running.csv", open: (*rootDir).runningCSV},
	{name: "_sql", open: (*rootDir).sql},
	{name: tablesName, open: (*rootDir).tablesCSV},
	{name: savedDirName, isDir: true, open: (*rootDir).saved},
}

// rootDir is the top of the tree: a directory for each table.
type rootDir struct {
	store  *engine.Store
	errors errorLog
	drops  drops.Shared
	edited editor.Files
}

// New returns the tree of a store.
func New(store *engine.Store) vfs.Tree { return &rootDir{store: store} }

func (r *rootDir) Root() vfs.Dir { return r }

func (r *rootDir) Report(ctx context.Context, path string, err error) {
	caller, _ := access.CallerOf(ctx)
	if r.errors.add(time.Now(), caller.UID, path, err) {
		reportFailure(caller.UID, path, err)
	}
}

func (r *rootDir) Space() (vfs.Space, error) {
	space, err := r.store.Space()
	return vfs.Space{Total: space.Total, Free: space.Free}, err
}

func (r *rootDir) Attr() vfs.Attr { return vfs.Attr{Mode: vfs.WritableDir, Stable: true} }

func (r *rootDir) Lookup(ctx context.Context, name string) (vfs.Node, error) {
	if entry, found := rootEntries.find(name); found {
		return entry.open(r, ctx)
	}
	t, err := r.store.Table(name)
	if err != nil {
		return nil, err
	}
	return r.tableDir(t), nil
}

func (r *rootDir) List(context.Context) ([]vfs.Entry, error) {
	names, err := r.store.Tables()
	if err != nil {
		return nil, err
	}
	listing := rootEntries.list()
	for _, name := range names {
		listing = append(listing, vfs.Entry{Name: name, IsDir: true})
	}
	return listing, nil
}

func (r *rootDir) Mkdir(ctx context.Context, name string) (vfs.Dir, error) {
	t, err := r.store.CreateTable(ctx, name)
	if err != nil {
		return nil, err
	}
	return r.tableDir(t), nil
}

func (r *rootDir) Create(_ context.Context, name string, _ vfs.WriteOptions) (vfs.Sink, error) {
	return nil, fault.Denied.Errorf("cannot create %q here: make a table with mkdir, and copy files into its incoming/", name)
}

func (r *rootDir) Unlink(_ context.Context, name string) error {
	return fault.Denied.Errorf("%q is part of the mount and cannot be removed", name)
}

// Rmdir undoes a mkdir and nothing more, so that rm -r destroys no rows.
func (r *rootDir) Rmdir(ctx context.Context, name string) error {
	if _, fixed := rootEntries.find(name); fixed {
		return r.Unlink(ctx, name)
	}
	return statements.RemoveEmptyTable(ctx, r.store, name)
}

func (r *rootDir) Rename(ctx context.Context, name string, to vfs.Dir, newName string) error {
	if to != vfs.Dir(r) || strings.HasPrefix(name, "_") {
		return fault.Denied.Errorf("cannot move %q: only a table can be renamed, and it stays at the top of the mount", name)
	}
	return statements.RenameTable(ctx, r.store, name, newName)
}
