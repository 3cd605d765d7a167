package views

import (
	"cmp"
	"context"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/drop"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

// streamFile takes rows for a table. It reads as empty.
type streamFile struct {
	*vfs.Text
	table *engine.Table
}

func (d *tableDir) stream(context.Context) (vfs.Node, error) {
	return &streamFile{vfs.FixedText(nil, time.Time{}), d.table}, nil
}

func (f *streamFile) Attr() vfs.Attr { return vfs.Attr{Mode: vfs.WritableFile} }

func (f *streamFile) Append(context.Context) (vfs.Appender, error) {
	return &streamWriter{table: f.table, writers: map[uint64]*drop.Appender{}}, nil
}

// streamWriter has an appender for each writer, so that those that share a
// descriptor cannot finish each other's rows.
type streamWriter struct {
	table   *engine.Table
	writers map[uint64]*drop.Appender
}

func (w *streamWriter) Write(ctx context.Context, writer uint64, p []byte) error {
	if w.writers[writer] == nil {
		appender, err := w.table.NewAppender()
		if err != nil {
			return err
		}
		w.writers[writer] = appender
	}
	err := w.writers[writer].Write(ctx, p)
	if err != nil {
		delete(w.writers, writer)
	}
	return err
}

func (w *streamWriter) End(ctx context.Context, writer uint64, cleanly bool) error {
	appender := w.writers[writer]
	delete(w.writers, writer)
	switch {
	case appender == nil:
		return nil
	case !cleanly:
		return abandon(appender)
	}
	return appender.Finish(ctx)
}

func (w *streamWriter) Close(context.Context) (err error) {
	for _, appender := range w.writers {
		err = cmp.Or(err, abandon(appender))
	}
	return err
}

func abandon(appender *drop.Appender) error {
	if appender.Unfinished() == 0 {
		return nil
	}
	return fault.BadData.Errorf("left out an unfinished line of %d bytes, since its writer was not seen to end normally; send that row again, with its newline", appender.Unfinished())
}
