package upkeep

import (
	"context"
	"fmt"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/mutate"
	"example.com/tablefs/table/property"
)

// expireRows deletes, as one version, the rows that the table's property names.
func expireRows(ctx context.Context, t *engine.Table) error {
	if st, err := t.Stored.Read(); err != nil || st.Definition.Properties[property.Expire] == "" {
		return err
	}
	err := t.Store.Stored.Jobs().Run(ctx, job.Expire, job.Origin{User: access.UserOf(ctx), Path: t.Name()}, func(ctx context.Context) error {
		return t.Change(ctx, func(now *segment.Snapshot) (segment.Transaction, error) {
			rows, err := expiredRows(ctx, t, now)
			if len(rows) == 0 || err != nil {
				return nil, err
			}
			return segment.Write{Operation: "expire", Base: now, Delete: rows, Serial: true}, nil
		})
	})
	if err != nil {
		return fmt.Errorf("cannot expire rows of %q: %w", t.Name(), err)
	}
	return nil
}

func expiredRows(ctx context.Context, t *engine.Table, now *segment.Snapshot) ([]manifest.LoadRows, error) {
	condition, err := property.Expiry(now.Properties(), now.Schema(), t.Store.Stored.Now())
	if condition == nil || err != nil {
		return nil, err
	}
	passed, whole := sqlfilter.Normalize(condition), new(manifest.Set)
	for _, s := range now.Segments() {
		files, err := now.Files(s)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(files, func(f *format.File) bool { return !index.AllMatch(f, passed, now.Schema()) }) {
			whole.Or(s.Loads())
		}
	}
	whole.And(now.LiveLoads())
	unread, rest, err := now.Split(whole)
	if err != nil {
		return nil, err
	}
	text := now.Properties()[property.Expire]
	where, _ := syntax.ParseExpr(text) // Expiry has read it
	c := t.Store.NewCatalog(ctx)
	defer c.Close()
	name := t.Name()
	c.Pin(name, rest)
	plan, err := c.Bind(mutate.Deleting(&syntax.Delete{Target: syntax.Target{Table: name, Where: where, Text: text}}))
	if err != nil {
		return nil, err
	}
	rows := mutate.Of(plan)
	err = rows.Batches(ctx, func(*vector.Batch) error { return context.Cause(ctx) })
	return append(rows.Old(), unread.List()...), err
}

// tryExpiry finds the rows that would expire, since one value can fail the condition.
func tryExpiry(ctx context.Context, s *engine.Store, name string) error {
	t, err := s.Table(name)
	if err != nil {
		return err
	}
	now, err := t.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer now.Close()
	_, err = expiredRows(ctx, t, now)
	return err
}
