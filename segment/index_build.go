package segment

import (
	"context"
	"fmt"
	"io"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/index/secondary"
)

// buildIndexes gives a load's data files the side files that a definition asks
// for, and the bloom filters that pay. A load that fits a log record gets none:
// reading it whole costs about as much as asking an index.
func (d *draft) buildIndexes(ctx context.Context, def *definition) error {
	if d.fitsInline() {
		return nil
	}
	files, err := d.readBack()
	if err != nil {
		return err
	}
	for _, w := range def.wantedIndexes() {
		if err := d.attach(w.sideName(), files, w.builder(ctx, d.table.store)); err != nil {
			return w.failed(err)
		}
	}
	return d.addAutomaticBlooms(ctx, def, files)
}

func (w wantedIndex) job(file *format.File) secondary.Job {
	return secondary.Job{Kind: w.kind, File: file, Column: w.column, BitsPerValue: w.bitsPerValue}
}

func (w wantedIndex) builder(ctx context.Context, store *Store) BuildPart {
	const mostMemory = 64 << 20
	return func(out io.Writer, file *format.File) error {
		job, budget := w.job(file), store.budget
		job.Scratch = store.Scratch
		job.Memory = min(budget.Work.Limit()/2, mostMemory)
		if err := budget.Work.Reserve(ctx, job.Memory); err != nil {
			return err
		}
		defer budget.Work.Release(job.Memory)
		return secondary.Build(ctx, out, job)
	}
}

func (w wantedIndex) failed(err error) error {
	return fmt.Errorf("cannot build the %s index on %q: %w", w.kind, w.column.Name, err)
}

// Backfill holds index data for rows that are already in a table, until a
// transaction commits it. One goroutine uses it, and must close it.
type Backfill struct {
	stage *Stage
	built []attachment
}

// NewBackfill starts a Backfill that holds nothing.
func (t *Table) NewBackfill() *Backfill { return &Backfill{stage: t.NewStage("", 0)} }

// Build adds what the segments of a snapshot lack of some indexes, and keeps what
// it has built before. It takes no lock.
func (b *Backfill) Build(ctx context.Context, snapshot *Snapshot, indexes []Index) error {
	type target struct {
		segment key
		name    string
	}
	done := map[target]bool{}
	for _, a := range b.built {
		done[target{a.of, a.side.name}] = true
	}
	for _, w := range (&definition{Schema: snapshot.Schema(), Indexes: indexes}).wantedIndexes() {
		name := w.sideName()
		for _, s := range snapshot.Segments() {
			if s.Inline() || findSide(s.sides, name) != nil || done[target{s.key, name}] {
				continue
			}
			if err := b.build(ctx, s, w); err != nil {
				return w.failed(err)
			}
		}
	}
	return nil
}

func (b *Backfill) build(ctx context.Context, s *Segment, w wantedIndex) error {
	files, err := s.Files()
	if err != nil {
		return err
	}
	d, err := b.stage.openDraft()
	if err != nil {
		return err
	}
	side, err := d.writeSide(s.key, w.sideName(), files, w.builder(ctx, d.table.store))
	if side != nil {
		b.built = append(b.built, attachment{s.ID, s.key, side})
	}
	return err
}

// Empty reports whether there is nothing to commit.
func (b *Backfill) Empty() bool { return len(b.built) == 0 }

// Close deletes what was not committed.
func (b *Backfill) Close() { b.stage.Close() }

func (p *Prepared) gatherBackfill(b *Backfill) error {
	if b == nil || b.Empty() {
		return nil
	}
	d, _, err := b.stage.lend(true)
	if err != nil {
		return err
	}
	d.sealed = true
	p.stages, p.drafts, p.change.attach = append(p.stages, b.stage), append(p.drafts, d), slices.Clone(b.built)
	return nil
}
