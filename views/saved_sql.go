package views

import (
	"context"

	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/saved"
	"example.com/tablefs/views/editor"
	"example.com/tablefs/views/vfs"
)

// viewFile is NAME.sql.
type viewFile struct {
	*vfs.Text
	store *engine.Store
	view  engine.View
}

func (f *viewFile) Attr() vfs.Attr { return vfs.Attr{Mode: vfs.WritableFile, ModTime: f.Modified} }

func (f *viewFile) Rewrite(_ context.Context, options vfs.WriteOptions) (vfs.Sink, error) {
	sink := newViewSink(f.store, f.view.Name)
	if options.Keep {
		sink.Content, sink.early = []byte(f.view.Text), nil
	}
	return sink, nil
}

// viewSink receives a view's text. Prepare saves it, since a writer whose close has
// returned expects every process to see it, and whatever follows but Commit takes that back.
type viewSink struct {
	editor.Draft
	store *engine.Store
	name  string
	// early reads along while the text arrives in order, so that a bad query
	// fails the write of its ';': shells ignore a failed close.
	early      *syntax.Splitter
	statements int

	saved, earlier string // while prepared
}

func newViewSink(store *engine.Store, name string) *viewSink {
	return &viewSink{store: store, name: name, early: new(syntax.Splitter)}
}

func (s *viewSink) WriteAt(ctx context.Context, p []byte, off int64) error {
	if off != int64(len(s.Content)) {
		s.early = nil
	}
	if err := s.Withdraw(ctx); err != nil {
		return err
	}
	if err := s.Draft.WriteAt(ctx, p, off); err != nil || s.early == nil {
		return err
	}
	return s.early.Feed(p, func(statement string) error {
		if s.statements++; s.statements > 1 {
			statement = string(s.Content) // which is refused for holding two
		}
		return saved.Check(ctx, s.store, s.name, statement)
	})
}

func (s *viewSink) Truncate(ctx context.Context, size int64) error {
	if s.early = nil; size == 0 {
		s.early, s.statements = new(syntax.Splitter), 0
	}
	if err := s.Withdraw(ctx); err != nil {
		return err
	}
	return s.Draft.Truncate(ctx, size)
}

func (s *viewSink) Prepare(ctx context.Context) error {
	if s.saved != "" {
		return nil
	}
	views, err := s.store.Views()
	if err == nil {
		err = saved.Save(ctx, s.store, s.name, string(s.Content))
	}
	if err == nil {
		view, _ := views.Find(s.name)
		s.saved, s.earlier = string(s.Content), view.Text
	}
	return err
}

func (s *viewSink) Commit(context.Context) error             { return nil }
func (s *viewSink) Abort(ctx context.Context, _ error) error { return s.Withdraw(ctx) }

func (s *viewSink) Withdraw(ctx context.Context) error {
	if s.saved == "" {
		return nil
	}
	err := saved.Revert(ctx, s.store, s.name, s.saved, s.earlier)
	if err == nil {
		s.saved = ""
	}
	return err
}
