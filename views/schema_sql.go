package views

import (
	"bytes"
	"context"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/views/editor"
	"example.com/tablefs/views/vfs"
)

const schemaName = "schema.sql"

// schemaFile is schema.sql, which can be rewritten until the table has rows.
type schemaFile struct {
	*vfs.Text
	table    *engine.Table
	snapshot *engine.Snapshot
}

func (d *tableDir) schemaSQL(ctx context.Context) (vfs.Node, error) {
	snapshot, err := d.table.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	render := func(context.Context) (vfs.Content, error) {
		return bytes.NewReader(definitionOf(d.table, snapshot)), nil
	}
	return &schemaFile{&vfs.Text{Modified: snapshot.Changed(), Render: render, Release: snapshot.Close}, d.table, snapshot}, nil
}

func definitionOf(t *engine.Table, snapshot *engine.Snapshot) []byte {
	create := syntax.CreateTable{Table: t.Name(), Columns: snapshot.Schema(), Properties: snapshot.Properties()}
	text := []byte(create.String())
	for _, index := range statements.IndexStatements(t, snapshot) {
		text = append(text, index.String()...)
	}
	return text
}

func (f *schemaFile) Attr() vfs.Attr {
	attr := f.Text.Attr()
	if f.snapshot.Rows() == 0 {
		attr.Mode = vfs.WritableFile
	}
	return attr
}

func (f *schemaFile) Rewrite(_ context.Context, options vfs.WriteOptions) (vfs.Sink, error) {
	if err := statements.RequireNoRows(f.table, f.snapshot); err != nil {
		return nil, err
	}
	sink := &schemaSink{table: f.table, early: new(definitionReader)}
	if options.Keep {
		sink.Content, sink.early = definitionOf(f.table, f.snapshot), nil
	}
	return sink, nil
}

// schemaSink receives a new schema.sql.
type schemaSink struct {
	editor.Draft
	table  *engine.Table
	change engine.Change
	// early reads along while the text arrives in order, so that a bad statement
	// fails its write: shells ignore a failed close.
	early *definitionReader
}

func (s *schemaSink) WriteAt(ctx context.Context, p []byte, off int64) error {
	if off != int64(len(s.Content)) {
		s.early = nil
	}
	if err := s.undo(); err != nil {
		return err
	}
	if err := s.Draft.WriteAt(ctx, p, off); err != nil || s.early == nil {
		return err
	}
	checked := s.early.statements
	if err := s.early.Feed(p, s.early.take); err != nil || checked == s.early.statements {
		return err
	}
	now, err := s.table.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer now.Close()
	_, _, err = statements.CheckDefinition(s.early.create, s.early.indexes, now)
	return err
}

func (s *schemaSink) Truncate(ctx context.Context, size int64) error {
	if s.early = nil; size == 0 {
		s.early = new(definitionReader)
	}
	if err := s.undo(); err != nil {
		return err
	}
	return s.Draft.Truncate(ctx, size)
}

func (s *schemaSink) Prepare(ctx context.Context) (err error) {
	if err = s.undo(); err == nil {
		s.change, err = redefine(ctx, s.table, s.Content)
	}
	return err
}

func (s *schemaSink) Commit(context.Context) error {
	s.change.Commit()
	return nil
}

func (s *schemaSink) Withdraw(context.Context) error     { return s.undo() }
func (s *schemaSink) Abort(context.Context, error) error { return s.undo() }

func (s *schemaSink) undo() error {
	change := s.change
	s.change = engine.Change{}
	return change.Abort()
}

// redefine prepares the change that a whole schema.sql asks for.
func redefine(ctx context.Context, t *engine.Table, text []byte) (engine.Change, error) {
	var r definitionReader
	err := r.Feed(text, r.take)
	if err == nil {
		err = r.End(r.take)
	}
	if err == nil && r.create == nil {
		err = errOneDefinition
	}
	if err != nil {
		return engine.Change{}, err
	}
	return statements.Redefine(ctx, t, r.create, r.indexes...)
}

var errOneDefinition = fault.Invalid.Errorf("%s holds exactly one CREATE TABLE statement, and then any CREATE INDEX; write others to _sql", schemaName)

// definitionReader finds the statements of a schema.sql.
type definitionReader struct {
	syntax.Splitter
	create     *syntax.CreateTable
	indexes    []*syntax.CreateIndex
	statements int
}

func (r *definitionReader) take(text string) error {
	statement, err := syntax.ParseStatement(text)
	if err != nil {
		return err
	}
	r.statements++
	if index, ok := statement.(*syntax.CreateIndex); ok && r.create != nil {
		r.indexes = append(r.indexes, index)
		return nil
	}
	create, ok := statement.(*syntax.CreateTable)
	if !ok || r.create != nil || create.Query != nil {
		return errOneDefinition
	}
	r.create = create
	return nil
}
