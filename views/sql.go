package views

import (
	"context"
	"errors"
	"time"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/views/vfs"
)

// sqlFile is _sql. It reads as empty.
type sqlFile struct {
	*vfs.Text
	store *engine.Store
}

func (r *rootDir) sql(context.Context) (vfs.Node, error) {
	return &sqlFile{vfs.FixedText(nil, time.Time{}), r.store}, nil
}

func (f *sqlFile) Attr() vfs.Attr { return vfs.Attr{Mode: vfs.WritableFile} }

func (f *sqlFile) Append(context.Context) (vfs.Appender, error) {
	return &sqlWriter{store: f.store, scripts: map[uint64]*statements.Script{}}, nil
}

// sqlWriter has a script for each writer, so that those that share a
// descriptor cannot finish each other's statements.
type sqlWriter struct {
	store   *engine.Store
	scripts map[uint64]*statements.Script
}

func (w *sqlWriter) Write(ctx context.Context, writer uint64, p []byte) error {
	if w.scripts[writer] == nil {
		w.scripts[writer] = statements.NewScript(w.store)
	}
	err := w.scripts[writer].Feed(ctx, p)
	if err != nil {
		delete(w.scripts, writer)
	}
	return err
}

func (w *sqlWriter) End(_ context.Context, writer uint64, _ bool) error {
	script := w.scripts[writer]
	if script == nil {
		return nil
	}
	delete(w.scripts, writer)
	return script.Close()
}

func (w *sqlWriter) Close(context.Context) (err error) {
	for _, script := range w.scripts {
		err = errors.Join(err, script.Close())
	}
	return err
}
