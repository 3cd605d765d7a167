package views

import (
	"cmp"
	"context"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/drop"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/views/vfs"
)

// appendedFile takes text as it is written, and reads as empty. Each writer has a
// recipient of its own, so that those who share a descriptor cannot finish each other's text.
type appendedFile struct {
	*vfs.Text
	begin func() (recipient, error)
}

// recipient takes the text of one writer.
type recipient interface {
	Write(ctx context.Context, p []byte) error
	// End fails if text is left unused.
	End(ctx context.Context, cleanly bool) error
}

func (f appendedFile) Attr() vfs.Attr { return vfs.Attr{Mode: vfs.WritableFile} }

func (f appendedFile) Append(context.Context) (vfs.Appender, error) {
	return appender{f.begin, map[uint64]recipient{}}, nil
}

type appender struct {
	begin   func() (recipient, error)
	writers map[uint64]recipient
}

func (a appender) Write(ctx context.Context, writer uint64, p []byte) (err error) {
	if a.writers[writer] == nil {
		a.writers[writer], err = a.begin()
	}
	if err == nil {
		err = a.writers[writer].Write(ctx, p)
	}
	if err != nil {
		delete(a.writers, writer)
	}
	return err
}

func (a appender) End(ctx context.Context, writer uint64, cleanly bool) error {
	defer delete(a.writers, writer)
	if r := a.writers[writer]; r != nil {
		return r.End(ctx, cleanly)
	}
	return nil
}

func (a appender) Close(ctx context.Context) (err error) {
	for _, r := range a.writers {
		err = cmp.Or(err, r.End(ctx, false))
	}
	return err
}

func (r *rootDir) sql(context.Context) (vfs.Node, error) {
	return appendedFile{vfs.FixedText(nil, time.Time{}), func() (recipient, error) { return script{statements.NewScript(r.store)}, nil }}, nil
}

type script struct{ *statements.Script }

func (s script) Write(ctx context.Context, p []byte) error { return s.Feed(ctx, p) }
func (s script) End(context.Context, bool) error           { return s.Close() }

func (d *tableDir) stream(context.Context) (vfs.Node, error) {
	return appendedFile{vfs.FixedText(nil, time.Time{}), func() (recipient, error) {
		rows, err := d.table.NewAppender()
		return stream{rows}, err
	}}, nil
}

type stream struct{ *drop.Appender }

func (s stream) End(ctx context.Context, cleanly bool) error {
	switch {
	case cleanly:
		return s.Finish(ctx)
	case s.Unfinished() == 0:
		return nil
	}
	return fault.BadData.Errorf("left out an unfinished line of %d bytes, since its writer was not seen to end normally; send that row again, with its newline", s.Unfinished())
}
