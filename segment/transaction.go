package segment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
)

// conflictWait bounds the wait for a prepared transaction that is in the way.
const conflictWait = 30 * time.Second

// Transaction is an atomic change to one table.
type Transaction struct {
	Operation string // for the table's history

	// Base is the snapshot whose schema and properties the work relied on. It may
	// be nil if the transaction adds no rows and changes neither.
	Base       *Snapshot
	Schema     types.Schema      // nil keeps Base's
	Properties map[string]string // nil keeps Base's
	Settled    string            // "" keeps Base's
	Indexes    []Index           // nil keeps Base's
	Backfill   *Backfill         // index data for earlier segments

	Loads     []NewLoad
	Remove    []uint64   // loads; ErrConflict unless they are live
	Revive    []uint64   // loads, which keep their deleted rows; ErrConflict if they are live
	Delete    []LoadRows // ErrConflict unless all of them show, or their load is revived
	Undelete  []LoadRows // those that are not deleted are ignored
	Withheld  []Withheld // recorded for a later undo
	Overwrite bool       // remove every earlier load
	Restore   *Snapshot  // take its rows and definition; implies Exclusive
	Exclusive bool       // fail with ErrConflict unless the table is still at Base
	Serial    bool       // like Exclusive, but loads that only add rows may come between

	// Neither of these makes a version.
	Floor uint64 // give up the versions before this one
	Swap  *Swap

	// Judged is a snapshot taken before looking up earlier loads of the same
	// names. If set, Prepare fails with ErrConflict when one has loaded since.
	Judged *Snapshot

	move    *move
	discard []Kept // removed files to delete
}

// needsBase reports whether the table must still be at Base.
func (tx *Transaction) needsBase() bool { return tx.Exclusive || tx.Restore != nil }

// NewLoad is one file of a transaction.
type NewLoad struct {
	Load
	Stage *Stage // its finished data files become the segment if Status is Loaded or empty
	From  *Kept  // the waiting or rejected file that this load uses up
	// Redirected, if set, makes the stage's bad rows a rejected file.
	Redirected *BadRows
}

func (tx *Transaction) rejects() bool {
	return tx.move != nil && tx.move.to != nil && tx.move.to.Area == AreaRejected
}

// Apply prepares and commits a transaction.
func (t *Table) Apply(ctx context.Context, tx Transaction) error {
	p, err := t.Prepare(ctx, tx)
	if err == nil {
		p.Commit()
	}
	return err
}

// Prepare makes a transaction durable, and reserves its schema, its file names
// and the loads it edits. It waits for a prepared transaction that is in its
// way. After ErrConflict or ErrSchemaChanged the stages can be used again.
func (t *Table) Prepare(ctx context.Context, tx Transaction) (*Prepared, error) {
	if err := t.ready(ctx); err != nil {
		return nil, err
	}
	p, err := t.prepare(ctx, tx)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// prepare returns the transaction even when it has failed and been aborted.
func (t *Table) prepare(ctx context.Context, tx Transaction) (*Prepared, error) {
	p := &Prepared{table: t, id: t.store.newKey()}
	blob, err := p.gather(ctx, tx)
	if err == nil && tx.makesVersion() {
		err = t.awaitPriority(ctx)
	}
	if err == nil {
		err = t.whenUnblocked(ctx, func() error { return p.log(ctx, tx, blob) })
	}
	if err == nil {
		err = t.log.Sync(ctx)
	}
	if err != nil {
		if abortErr := p.Abort(); abortErr != nil {
			slog.Warn("a failed transaction is not yet cancelled on disk", "table", t.Name(), "error", abortErr)
		}
		return p, fmt.Errorf("cannot commit to table %q: %w", t.Name(), err)
	}
	return p, nil
}

// ready recovers the table, and makes sure that a crash cannot lose the catalog
// record without which nothing committed to it would be found.
func (t *Table) ready(ctx context.Context) error {
	if t.listed.Load() {
		return nil
	}
	if err := t.store.requireWritable(); err != nil {
		return err
	}
	if _, err := t.read(); err != nil {
		return err
	}
	err := t.store.catalog.Sync(ctx)
	t.listed.Store(err == nil)
	return err
}

// gather builds the change and syncs the files that it names, all without a
// lock. It returns the bytes of the inline segments.
func (p *Prepared) gather(ctx context.Context, tx Transaction) (blob []byte, err error) {
	ch := &change{operation: cmp.Or(tx.Operation, "load"), edit: tx.requestedEdit(), exclusive: tx.Overwrite || tx.needsBase()}
	p.change = ch
	wanted, err := tx.definition()
	if err == nil {
		err = p.gatherBackfill(tx.Backfill)
	}
	if err != nil {
		return nil, err
	}
	for _, load := range tx.Loads {
		load.Status = cmp.Or(load.Status, Loaded)
		if load.Finished.IsZero() {
			load.Finished = time.Now()
		}
		ch.loads = append(ch.loads, load.Load)
		if load.From != nil {
			ch.moves = append(ch.moves, move{from: load.From})
			p.used = append(p.used, load.From.key)
		}
		if load.Stage != nil {
			if blob, err = p.gatherStage(ctx, load, wanted, blob); err != nil {
				return nil, err
			}
		}
		if load.Redirected != nil {
			if err := p.gatherBadRows(load); err != nil {
				return nil, err
			}
		}
	}
	if p.requested = ch.edit; tx.Swap != nil {
		if blob, err = p.gatherSwap(ctx, tx.Swap, wanted); err != nil {
			return nil, err
		}
	}
	for _, k := range tx.discard {
		ch.moves = append(ch.moves, move{from: &Kept{Area: k.Area, Name: k.Name, key: k.key}})
		p.used = append(p.used, k.key)
	}
	ch.spools = append(ch.spools, p.used...)
	if tx.Base == nil && (len(ch.add) > 0 || tx.needsBase() || tx.Schema != nil || tx.Indexes != nil || tx.Properties != nil || tx.Settled != "") {
		return nil, fault.Internal.Errorf("the transaction has no base snapshot")
	}
	if tx.move != nil {
		ch.moves = append(ch.moves, *tx.move)
	}
	if len(ch.attach) > 0 || slices.ContainsFunc(ch.add, func(s *Segment) bool { return !s.Inline() }) {
		err = p.table.store.fsys.SyncDir(p.table.path(segmentsDir))
	}
	return blob, err
}

func (p *Prepared) gatherStage(ctx context.Context, load NewLoad, wanted *definition, blob []byte) ([]byte, error) {
	if load.Stage.table != p.table {
		return nil, fault.Internal.Errorf("%s was staged for another table", load.File)
	}
	d, spool, err := load.Stage.lend(load.Status == Loaded)
	if err != nil {
		return nil, err
	}
	p.stages, p.drafts = append(p.stages, load.Stage), append(p.drafts, d)
	if spool != nil {
		p.change.spools = append(p.change.spools, *spool)
	}
	if d == nil {
		return blob, nil
	}
	if wanted != nil {
		if err := d.buildIndexes(ctx, wanted); err != nil {
			return nil, err
		}
	}
	segment, blob, err := d.seal(blob)
	if segment != nil {
		segment.File, segment.Load = load.File, uint64(len(p.change.loads)-1)
		p.change.add = append(p.change.add, segment)
	}
	return blob, err
}

// log appends the prepare record, or fails with a blockedError.
func (p *Prepared) log(ctx context.Context, tx Transaction, blob []byte) error {
	t := p.table
	return t.write(ctx, func(st *state) error {
		if err := t.store.requireListed(t); err != nil && !tx.rejects() && tx.discard == nil { // a dropped table keeps the files it refuses, and can be cleaned
			return err
		}
		p.change.edit = p.requested
		if err := t.admit(st, tx, p.change); err != nil {
			return err
		}
		if err := t.checkpointIfDue(wait.AtMost(ctx, briefWait), st); err != nil {
			slog.Warn("cannot write a checkpoint; the next commit will try again", "table", t.Name(), "error", err)
		}
		if _, err := t.takeStock(); err != nil {
			return err
		}
		p.number(st)
		p.logged, p.resource = true, t.store.transaction(p.id)
		t.store.waiter.Holding(p.resource, t.store.owners)
		return t.append(ctx, &record{kindPrepare, p.id, t.store.Now(), p.change}, blob, t.spareAfter(st, p.change))
	})
}

// number gives the loads their IDs, and rejected files their names. Until then a
// segment's Load is the position of its load in the transaction.
func (p *Prepared) number(st *state) {
	ch := p.change
	ch.firstID, ch.nextID = st.nextID, st.nextID+uint64(len(ch.loads))
	for i := range ch.loads {
		ch.loads[i].ID = ch.firstID + uint64(i)
	}
	for _, segment := range ch.add {
		if !segment.Compacted() {
			segment.Load += ch.firstID
			segment.ID = segment.Load
		}
	}
	for _, bad := range p.badRows {
		bad.name(ch.firstID)
	}
	for _, m := range ch.moves {
		switch {
		case m.to == nil || m.to.Area != AreaRejected:
		case m.from != nil && m.from.Area == AreaRejected && m.from.File == m.to.File: // refused again, so it stays where it was
			m.to.Name = m.from.Name
		default:
			m.to.Name = st.rejectedName(m.to.File, ch.firstID)
		}
	}
}

// whenUnblocked repeats try while it fails with a blockedError.
func (t *Table) whenUnblocked(ctx context.Context, try func() error) error {
	return t.store.waiter.Await(wait.AtMost(ctx, conflictWait), func() (*wait.Obstacle, error) {
		changed, err := t.nextDecision(), try()
		if blocked, ok := errors.AsType[blockedError](err); ok {
			return &wait.Obstacle{Resource: t.store.transaction(blocked.by), Changed: changed}, nil
		}
		return nil, err
	})
}
