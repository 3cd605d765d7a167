package views

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/saved"
	"example.com/tablefs/views/editor"
	"example.com/tablefs/views/vfs"
)

const (
	savedDirName = "_views"
	sqlExtension = ".sql"
)

// besideView matches the names that editors make from a view's file.
var besideView = regexp.MustCompile(`^(.*\.sql.+|[.#].*\.sql|` + editor.AnyEditorsName + `)$`)

// savedDir is _views. A view is NAME.sql, a result in each format, and a directory
// of query steps. Only the first and NAME.csv are listed, so that a walk reads the rows once.
type savedDir struct {
	editor.Dir
	store *engine.Store
}

func (r *rootDir) saved(context.Context) (vfs.Node, error) {
	d := &savedDir{store: r.store}
	d.Dir = editor.Dir{Files: &r.edited, Pattern: besideView, Definitions: d}
	return d, nil
}

func (d *savedDir) Attr() vfs.Attr {
	return vfs.Attr{Mode: vfs.WritableDir, Stable: true, TakesCopies: true}
}

func (d *savedDir) Lookup(ctx context.Context, name string) (vfs.Node, error) {
	if file, err := d.LookUpFile(name); err == nil {
		return file, nil
	}
	base, extension, isFile := strings.Cut(name, ".")
	view, err := d.find(base)
	stored := errors.Is(err, fault.NotFound)
	if stored {
		view, err = d.findMaterialized(base)
	}
	if err != nil {
		return nil, err
	}
	rows := &queryDir{created: view.Time, source: func(ctx context.Context, steps ...string) (*engine.Query, error) {
		return saved.Query(ctx, d.store, base, steps...)
	}}
	switch {
	case !isFile:
		return rows, nil
	case name == base+sqlExtension && stored:
		return vfs.FixedText([]byte(view.Text), view.Time), nil
	case name == base+sqlExtension:
		return &viewFile{vfs.FixedText([]byte(view.Text), view.Time), d.store, view}, nil
	}
	return rows.lookUpResult(ctx, "out."+extension)
}

func (d *savedDir) find(name string) (engine.View, error) {
	views, err := d.store.Views()
	view, found := views.Find(name)
	if err == nil && !found {
		err = vfs.NotFound(name)
	}
	return view, err
}

// findMaterialized shows a materialized view as the statement that creates it.
func (d *savedDir) findMaterialized(name string) (engine.View, error) {
	view, err := d.store.MaterializedView(name)
	if errors.Is(err, fault.NotFound) {
		err = vfs.NotFound(name)
	}
	return engine.View{Name: name, Text: view.Statement(), Time: view.Created}, err
}

func (d *savedDir) List(context.Context) ([]vfs.Entry, error) {
	views, savedErr := d.store.Views()
	names, err := d.store.MaterializedViews()
	for _, view := range views.List() {
		names = append(names, view.Name)
	}
	slices.Sort(names)
	var listing []vfs.Entry
	for _, name := range names {
		listing = append(listing, vfs.Entry{Name: name + ".csv"}, vfs.Entry{Name: name + sqlExtension})
	}
	return append(listing, d.ListFiles()...), errors.Join(savedErr, err)
}

func (d *savedDir) Create(_ context.Context, name string, _ vfs.WriteOptions) (vfs.Sink, error) {
	switch {
	case besideView.MatchString(name):
		return d.CreateFile(name), nil
	case !d.IsDefinition(name):
		return nil, fault.Denied.Errorf("cannot create %q here: write a SELECT to NAME.sql, and then read NAME.csv", name)
	}
	view := strings.TrimSuffix(name, sqlExtension)
	return newViewSink(d.store, view), saved.CheckName(d.store, view)
}

// Unlink removes only editors' files, so that rm -r destroys no view.
func (d *savedDir) Unlink(ctx context.Context, name string) error {
	if d.RemoveFile(name) == nil {
		return nil
	}
	return d.Rmdir(ctx, name)
}

func (d *savedDir) Rmdir(_ context.Context, name string) error {
	view, _, _ := strings.Cut(name, ".")
	return fault.Denied.Errorf("%q is part of a view; to remove that, write DROP VIEW %s; to _sql", name, syntax.QuoteName(view))
}

func (d *savedDir) Rename(ctx context.Context, name string, to vfs.Dir, newName string) error {
	if _, within := to.(*savedDir); !within {
		return editor.CannotRename(name)
	}
	if d.IsDefinition(name) && d.IsDefinition(newName) {
		return saved.Rename(ctx, d.store, strings.TrimSuffix(name, sqlExtension), strings.TrimSuffix(newName, sqlExtension))
	}
	return d.RenameFile(ctx, name, newName)
}

func (d *savedDir) IsDefinition(name string) bool {
	return strings.HasSuffix(name, sqlExtension) && !besideView.MatchString(name)
}

func (d *savedDir) ReadDefinition(_ context.Context, name string) ([]byte, error) {
	view, err := d.find(strings.TrimSuffix(name, sqlExtension))
	return []byte(view.Text), err
}

func (d *savedDir) SaveDefinition(ctx context.Context, name string, text []byte) error {
	return saved.Save(ctx, d.store, strings.TrimSuffix(name, sqlExtension), string(text))
}
