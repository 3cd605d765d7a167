package statements

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/tablefs/format/types"
	"example.com/tablefs/index/secondary"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
)

// runCreateIndex commits the definition together with the data for the rows so
// far, so a failure to build leaves nothing. A load that prepares later runs under
// the new definition. Those that came in between get their data in a second commit.
func runCreateIndex(ctx context.Context, s *engine.Store, create *syntax.CreateIndex) error {
	t, err := s.Table(create.Table)
	if err != nil {
		return err
	}
	if err := buildIndexes(ctx, t, func(now *segment.Snapshot) ([]manifest.Index, error) {
		if create.IfNotExists && findIndex(now.Indexes(), create.Name) >= 0 {
			return now.Indexes(), nil
		}
		return addIndex(now.Indexes(), create, now.Schema())
	}); err != nil {
		return err
	}
	if err = t.Stored.AwaitPrepared(ctx); err == nil {
		err = buildIndexes(ctx, t, func(now *segment.Snapshot) ([]manifest.Index, error) { return now.Indexes(), nil })
	}
	if err != nil {
		return fmt.Errorf("the index %q was created, but may lack the latest loads; to add them, use CREATE INDEX IF NOT EXISTS: %w", create.Name, err)
	}
	return nil
}

// buildIndexes gives the table the indexes that choose returns, with all the data that they lack.
func buildIndexes(ctx context.Context, t *engine.Table, choose func(*segment.Snapshot) ([]manifest.Index, error)) error {
	backfill := t.Stored.NewBackfill()
	defer backfill.Close()
	return t.Change(ctx, func(now *segment.Snapshot) (segment.Transaction, error) {
		indexes, err := choose(now)
		if err == nil {
			err = backfill.Build(ctx, now.Segments(), now.Schema(), indexes)
		}
		if err != nil || backfill.Empty() && slices.Equal(indexes, now.Indexes()) {
			return nil, err
		}
		return &segment.Alter{Base: now, Operation: "index", Indexes: indexes, Backfill: backfill}, nil
	})
}

func runDropIndex(ctx context.Context, s *engine.Store, drop *syntax.DropIndex) error {
	t, err := s.Table(drop.Table)
	if err != nil {
		return err
	}
	return t.Change(ctx, func(now *segment.Snapshot) (segment.Transaction, error) {
		switch i := findIndex(now.Indexes(), drop.Name); {
		case i >= 0:
			return &segment.Alter{Base: now, Operation: "drop index", Indexes: slices.Delete(slices.Clone(now.Indexes()), i, i+1)}, nil
		case drop.IfExists:
			return nil, nil
		}
		return nil, fault.NotFound.Errorf("the table %q has no index %.80q; its schema.sql lists them", t.Name(), drop.Name)
	})
}

func findIndex(indexes []manifest.Index, name string) int {
	return slices.IndexFunc(indexes, func(index manifest.Index) bool { return strings.EqualFold(index.Name, name) })
}

// addIndex returns a new list that ends with the index of a statement.
func addIndex(indexes []manifest.Index, create *syntax.CreateIndex, schema types.Schema) ([]manifest.Index, error) {
	kind, known := secondary.ParseKind(create.Kind)
	at := slices.IndexFunc(schema, func(c types.Column) bool { return strings.EqualFold(c.Name, create.Column) })
	switch {
	case create.Name == "" || len(create.Name) > limits.NameBytes || strings.ContainsFunc(create.Name, unicode.IsControl):
		return nil, fault.Invalid.Errorf("%.80q cannot name an index: use 1 to %d bytes with no control character", create.Name, limits.NameBytes)
	case findIndex(indexes, create.Name) >= 0:
		return nil, fault.Exists.Errorf("the table %q already has an index %q; drop it or choose another name", create.Table, create.Name)
	case !known:
		return nil, fault.Invalid.Errorf("%.80q is no kind of index; use bloom, btree or ngram", create.Kind)
	case at < 0:
		return nil, fault.Invalid.Errorf("the table %q has no column %.80q to index; its schema.sql lists them", create.Table, create.Column)
	case !kind.Supports(schema[at].Type) && schema[at].Type.Kind != types.Null:
		return nil, fault.Invalid.Errorf("the column %q is %s, which an index USING %s cannot serve", schema[at].Name, schema[at].Type, kind)
	}
	for _, other := range indexes {
		if other.Column == schema[at].ID && other.Kind == create.Kind {
			return nil, fault.Exists.Errorf("the column %q already has the %s index %q", schema[at].Name, kind, other.Name)
		}
	}
	return append(slices.Clip(indexes), manifest.Index{Name: create.Name, Column: schema[at].ID, Kind: create.Kind}), nil
}

// declareIndexes makes the indexes of some statements. The result is never nil.
func declareIndexes(creates []*syntax.CreateIndex, schema types.Schema) (indexes []manifest.Index, err error) {
	indexes = []manifest.Index{}
	for _, create := range creates {
		if create.IfNotExists && findIndex(indexes, create.Name) >= 0 {
			continue
		}
		if indexes, err = addIndex(indexes, create, schema); err != nil {
			return nil, err
		}
	}
	return indexes, nil
}

// IndexStatements returns the statements that create the indexes of a version of the table.
func IndexStatements(t *engine.Table, now *segment.Snapshot) (creates []*syntax.CreateIndex) {
	for _, index := range now.Indexes() {
		if at := now.Schema().Find(index.Column); at >= 0 {
			creates = append(creates, &syntax.CreateIndex{Name: index.Name, Table: t.Name(), Column: now.Schema()[at].Name, Kind: index.Kind})
		}
	}
	return creates
}
