package segment

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/staging"
)

var errNoBase = fault.Internal.Errorf("the transaction has no base snapshot")

// Apply prepares and commits a transaction.
func (t *Table) Apply(ctx context.Context, tx Transaction) error {
	_, err := t.TryApply(ctx, tx)
	return err
}

// TryApply is Apply that also says whether a failed transaction may yet commit.
func (t *Table) TryApply(ctx context.Context, tx Transaction) (inDoubt bool, err error) {
	if err := t.ready(ctx); err != nil {
		return false, err
	}
	p, err := prepare(ctx, t, tx)
	if err != nil {
		return p.logged, err
	}
	p.Commit()
	return false, nil
}

// Prepare makes a transaction durable, and reserves its schema, its file names
// and the loads it edits. It waits for a prepared transaction that is in its
// way. After ErrConflict or ErrSchemaChanged the stages can be used again.
func (t *Table) Prepare(ctx context.Context, tx Transaction) (*Prepared, error) {
	if err := t.ready(ctx); err != nil {
		return nil, err
	}
	p, err := prepare(ctx, t, tx)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// prepare returns the transaction even when it has failed and been aborted.
func prepare(ctx context.Context, t *Table, tx Transaction) (*Prepared, error) {
	p := &Prepared{table: t, id: t.Dir.NewKey(), change: new(manifest.Change), badRows: map[int]staging.KeptBadRows{}}
	err := tx.gather(ctx, p)
	if err == nil {
		err = p.syncFiles()
	}
	if err == nil && p.request.MakesVersion() {
		err = awaitPriority(ctx, t)
	}
	if err == nil {
		err = p.logWhenUnblocked(ctx)
	}
	if err == nil {
		err = t.Log.Journal.Sync(ctx)
	}
	if p.blob = nil; err != nil {
		if abortErr := p.Abort(); abortErr != nil {
			slog.Warn("a failed transaction is not yet cancelled on disk", "table", t.Name(), "error", abortErr)
		}
		return p, fmt.Errorf("cannot commit to table %q: %w", t.Name(), err)
	}
	return p, nil
}

func (p *Prepared) syncFiles() error {
	ch := p.change
	if p.request.Base == nil && (len(ch.Add) > 0 || p.request.Exclusive) {
		return errNoBase
	}
	if len(ch.Attach) > 0 || slices.ContainsFunc(ch.Add, func(s *manifest.Segment) bool { return !s.Inline() }) {
		return p.table.Dir.Sync(dirs.SegmentsDir)
	}
	return nil
}

// logWhenUnblocked waits for each prepared transaction that is in the way.
func (p *Prepared) logWhenUnblocked(ctx context.Context) error {
	t := p.table
	return t.Dir.Waiter.Await(wait.AtMost(ctx, ConflictWait), func() (*wait.Obstacle, error) {
		changed, err := t.Log.NextDecision(), t.Log.Write(ctx, func(st *manifest.State) error { return p.log(ctx, st) })
		if blocked, ok := errors.AsType[manifest.BlockedError](err); ok {
			return &wait.Obstacle{Resource: t.Dir.Transaction(blocked.By), Changed: changed}, nil
		}
		return nil, err
	})
}

// log appends the prepare record, as the table's only writer.
func (p *Prepared) log(ctx context.Context, st *manifest.State) error {
	t := p.table
	if err := t.RequireListed(); err != nil && !p.evenIfDropped {
		return err
	}
	if err := p.request.Admit(t.Log.History(st), p.change); err != nil {
		return err
	}
	if err := t.Log.CheckpointIfDue(wait.AtMost(ctx, commitlog.BriefWait), st); err != nil {
		slog.Warn("cannot write a checkpoint; the next commit will try again", "table", t.Name(), "error", err)
	}
	if _, err := t.Log.Reconcile(); err != nil {
		return err
	}
	for load, bad := range p.badRows {
		bad.Name(st.NextID + uint64(load))
	}
	p.change.Number(st)
	p.logged, p.resource = true, t.Dir.Transaction(p.id)
	t.Dir.Waiter.Holding(p.resource, t.Dir.Owners)
	return t.Log.Append(ctx, &manifest.Record{Kind: manifest.KindPrepare, ID: p.id, Time: t.Dir.Now(), Change: p.change}, p.blob, t.Log.SpareAfter(st, p.change))
}

// useUp makes the transaction delete a kept file.
func (p *Prepared) useUp(k *manifest.Kept) {
	p.change.Moves, p.change.Spools = append(p.change.Moves, manifest.Move{From: k}), append(p.change.Spools, k.Key)
	p.used = append(p.used, k.Key)
}

// take takes a stage's spool and, if they are wanted and there are any, its files.
func (p *Prepared) take(stage *staging.Stage, wanted bool) (*staging.Draft, error) {
	d, spool, err := stage.Take(p.table.Dir, wanted)
	if spool != nil {
		p.change.Spools = append(p.change.Spools, *spool)
	}
	if d != nil {
		p.stages, p.drafts = append(p.stages, stage), append(p.drafts, d)
	}
	return d, err
}

// seal is take that adds the files to the table, as the segment that it returns, if they have rows.
func (p *Prepared) seal(ctx context.Context, stage *staging.Stage, wanted bool) (segment *manifest.Segment, err error) {
	d, err := p.take(stage, wanted)
	if d == nil {
		return nil, err
	}
	if def := p.request.Definition; def != nil {
		if err := d.BuildIndexes(ctx, def); err != nil {
			return nil, err
		}
	}
	if segment, p.blob, err = d.Seal(p.blob); segment != nil {
		p.change.Add = append(p.change.Add, segment)
	}
	return segment, err
}
