package staging

import (
	"context"

	"example.com/tablefs/format/types"
	"example.com/tablefs/segment/internal/segfile"
	"example.com/tablefs/segment/manifest"
)

// Backfill holds index data for rows that are already in a table, until a
// transaction commits it. One goroutine uses it, and must close it.
type Backfill struct {
	Stage *Stage
	Built []manifest.Attachment
}

// Build adds what some segments lack of some indexes, and keeps what it has built before. It takes no lock.
func (b *Backfill) Build(ctx context.Context, segments []*manifest.Segment, schema types.Schema, indexes []manifest.Index) error {
	type target struct {
		segment manifest.Key
		name    string
	}
	done := map[target]bool{}
	for _, a := range b.Built {
		done[target{a.Of, a.Side.Name}] = true
	}
	for _, w := range (&manifest.Definition{Schema: schema, Indexes: indexes}).WantedIndexes() {
		name := w.SideName()
		for _, s := range segments {
			if s.Inline() || manifest.FindSide(s.Sides, name) != nil || done[target{s.Key, name}] {
				continue
			}
			if err := b.build(ctx, s, w); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Backfill) build(ctx context.Context, s *manifest.Segment, w manifest.WantedIndex) error {
	files, err := segfile.Files(b.Stage.dir, s)
	if err != nil {
		return err
	}
	d, err := b.Stage.openDraft()
	if err != nil {
		return err
	}
	side, err := d.writeIndex(ctx, s.Key, w, files)
	if side != nil {
		d.sealed, b.Built = true, append(b.Built, manifest.Attachment{Segment: s.ID, Of: s.Key, Side: side})
	}
	return err
}

// Empty reports whether there is nothing to commit.
func (b *Backfill) Empty() bool { return b == nil || len(b.Built) == 0 }

// Close deletes what was not committed.
func (b *Backfill) Close() { b.Stage.Close() }
