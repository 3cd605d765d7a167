package views

import (
	"context"
	"errors"
	"time"

	"example.com/tablefs/table"
)

// sqlFile is _sql. It reads as empty.
type sqlFile struct {
	*textFile
	store *table.Store
}

func (r *rootDir) sql(context.Context) (Node, error) {
	return &sqlFile{fixedText(nil, time.Time{}), r.store}, nil
}

func (f *sqlFile) Attr() Attr { return Attr{Mode: writableFile} }

func (f *sqlFile) Append(context.Context) (Appender, error) {
	return &sqlWriter{store: f.store, scripts: map[uint32]*table.Script{}}, nil
}

// sqlWriter has a script for each process, so that those that share a
// descriptor cannot finish each other's statements.
type sqlWriter struct {
	store   *table.Store
	scripts map[uint32]*table.Script
}

func (w *sqlWriter) Write(ctx context.Context, p []byte) error {
	caller, _ := CallerOf(ctx)
	if w.scripts[caller.PID] == nil {
		w.scripts[caller.PID] = w.store.NewScript()
	}
	err := w.scripts[caller.PID].Feed(ctx, p)
	if err != nil {
		delete(w.scripts, caller.PID)
	}
	return err
}

func (w *sqlWriter) Flush(ctx context.Context, _ bool) error {
	caller, _ := CallerOf(ctx)
	script := w.scripts[caller.PID]
	if script == nil {
		return nil
	}
	delete(w.scripts, caller.PID)
	return script.Close()
}

func (w *sqlWriter) Close(context.Context) (err error) {
	for _, script := range w.scripts {
		err = errors.Join(err, script.Close())
	}
	return err
}
