package segment

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/staging"
)

// Transaction is an atomic change to one table: a Write, Alter, Undo, Restore, Swap, Expire, Move or Discard.
//
// A Base is the snapshot whose schema and properties the work relied on. One that is Exclusive
// fails with ErrConflict unless the table is still at that version.
type Transaction interface {
	// gather builds the change and writes the files that it names, without a lock.
	gather(context.Context, *Prepared) error
}

// Write adds and removes rows.
type Write struct {
	Operation string    // for the table's history; "load" if empty
	Base      *Snapshot // may be nil if it adds no rows and changes no definition

	Schema     types.Schema      // nil keeps Base's
	Properties map[string]string // nil keeps Base's
	Settled    string            // "" keeps Base's

	Loads     []NewLoad
	Remove    []uint64            // loads; ErrConflict unless they are live
	Delete    []manifest.LoadRows // ErrConflict unless all of them show
	Overwrite bool                // remove every earlier load

	Exclusive bool
	Serial    bool // like Exclusive, but loads that only add rows may come between
	// Judged is a snapshot taken before looking up earlier loads of the same
	// names. If set, the write fails with ErrConflict when one has loaded since.
	Judged *Snapshot
}

// NewLoad is one file of a transaction.
type NewLoad struct {
	manifest.Load
	Stage *staging.Stage // its finished data files become the segment if Status is Loaded or empty
	From  *manifest.Kept // the waiting or rejected file that this load uses up
	// Redirected, if set, makes the stage's bad rows a rejected file.
	Redirected *staging.BadRows
}

func (w Write) gather(ctx context.Context, p *Prepared) (err error) {
	p.change.Operation = cmp.Or(w.Operation, "load")
	r := &p.request
	r.Exclusive, r.Serial, r.Overwrite = w.Exclusive, w.Serial, w.Overwrite
	if len(w.Remove)+len(w.Delete) > 0 || w.Overwrite {
		r.Edit = manifest.NewEdit(w.Remove, nil, w.Delete, nil, nil)
	}
	if w.Judged != nil {
		r.Judged = w.Judged.state
	}
	if w.Base != nil {
		r.Base = w.Base.state
		r.Definition, err = r.Base.Definition.With(w.Schema, w.Properties, w.Settled)
	} else if w.Schema != nil || w.Properties != nil || w.Settled != "" {
		return errNoBase
	}
	for i := 0; i < len(w.Loads) && err == nil; i++ {
		err = w.Loads[i].gather(ctx, p)
	}
	return err
}

func (load NewLoad) gather(ctx context.Context, p *Prepared) error {
	ch := p.change
	load.Status = cmp.Or(load.Status, manifest.Loaded)
	if load.Finished.IsZero() {
		load.Finished = time.Now()
	}
	ch.Loads = append(ch.Loads, load.Load)
	if load.From != nil {
		p.useUp(load.From)
	}
	if load.Stage != nil {
		segment, err := p.seal(ctx, load.Stage, load.Status == manifest.Loaded)
		if err != nil {
			return err
		} else if segment != nil {
			segment.File, segment.Load = load.File, uint64(len(ch.Loads)-1)
		}
	}
	if load.Redirected == nil {
		return nil
	}
	bad, err := load.Stage.KeepBadRows(load.Redirected)
	if err == nil {
		p.badRows[len(ch.Loads)-1], ch.Moves = bad, append(ch.Moves, manifest.Move{To: bad.Kept})
	}
	return err
}

// Alter changes the definition. What is nil stays as in Base.
type Alter struct {
	Operation  string
	Base       *Snapshot
	Schema     types.Schema
	Properties map[string]string
	Indexes    []manifest.Index
	Backfill   *staging.Backfill // index data for earlier segments
	Exclusive  bool
}

func (a Alter) gather(_ context.Context, p *Prepared) error {
	p.change.Operation = a.Operation
	indexed, err := a.Base.state.Definition.WithIndexes(a.Indexes)
	if err != nil {
		return err
	}
	p.request = manifest.Request{Base: a.Base.state, Exclusive: a.Exclusive}
	if p.request.Definition, err = indexed.With(a.Schema, a.Properties, ""); err != nil || a.Backfill.Empty() {
		return err
	}
	p.change.Attach = slices.Clone(a.Backfill.Built)
	_, err = p.take(a.Backfill.Stage, true)
	return err
}

// Undo removes loads, and brings back what they displaced.
type Undo struct {
	Base      *Snapshot
	Remove    []uint64            // loads; ErrConflict unless they are live
	Revive    []uint64            // loads, which keep their deleted rows; ErrConflict if they are live
	Delete    []manifest.LoadRows // of revived loads
	Undelete  []manifest.LoadRows // those that are not deleted are ignored
	Withheld  []manifest.Withheld // recorded for a later undo
	Exclusive bool
}

func (u Undo) gather(_ context.Context, p *Prepared) error {
	p.change.Operation = manifest.UndoOperation
	p.request = manifest.Request{
		Base: u.Base.state, Definition: u.Base.state.Definition, Exclusive: u.Exclusive,
		Edit: manifest.NewEdit(u.Remove, u.Revive, u.Delete, u.Undelete, u.Withheld),
	}
	return nil
}

// Restore takes the rows and the definition of an earlier version. It is exclusive.
type Restore struct {
	Base, To   *Snapshot
	Properties map[string]string // nil takes To's
}

func (r Restore) gather(_ context.Context, p *Prepared) (err error) {
	p.change.Operation = manifest.RestoreOperation
	p.request = manifest.Request{Base: r.Base.state, Exclusive: true, Restore: r.To.state, Edit: manifest.NewEdit(nil, nil, nil, nil, nil)}
	p.request.Definition, err = r.To.state.Definition.After(r.Base.state.Definition).With(nil, r.Properties, "")
	return err
}

// Swap changes where rows are stored, and not which rows any retained version shows. It makes no version.
type Swap struct {
	// Inputs are in order. With a Stage they must be adjacent among all segments.
	Inputs []*manifest.Segment
	// Stage holds the rows of the inputs, with their _load, _file and _row, and is indexed as
	// Base says. Without one the inputs are forgotten, and Retained must need none of them.
	Stage *staging.Stage
	Base  *Snapshot // nil for a clean-up
	// Retained says which rows the stage has. It must reach back to the table's floor, and be no older than the inputs.
	Retained *manifest.Shown
}

func (swap Swap) gather(ctx context.Context, p *Prepared) error {
	p.change.Operation, p.request = manifest.CleanOperation, manifest.Request{Inputs: swap.Inputs, Retained: swap.Retained}
	if swap.Base != nil {
		p.change.Operation, p.request.Base, p.request.Definition = "compact", swap.Base.state, swap.Base.state.Definition
	}
	if swap.Stage != nil {
		if _, err := p.seal(ctx, swap.Stage, true); err != nil {
			return err
		}
	}
	h, err := p.table.History()
	if err != nil {
		return err
	}
	return p.request.DescribeSwap(h, p.change)
}

// Expire gives up the versions before Floor. It makes no version.
type Expire struct{ Floor uint64 }

func (e Expire) gather(_ context.Context, p *Prepared) error {
	p.change.Operation, p.request.Floor = manifest.CleanOperation, e.Floor
	return nil
}

// Move adds a kept file, if From is nil, or gives one another area or name.
type Move struct {
	Operation string
	From, To  *manifest.Kept
	Refusal   *manifest.Load // of a file that is rejected
}

// Rejection makes a file a rejected one, and adds load to the list of loads.
func Rejection(from, to *manifest.Kept, load manifest.Load, cause string) Move {
	to.Area, to.Name, to.Cause, to.Details, to.Time = manifest.AreaRejected, "", cause, nil, time.Now()
	to.File = cmp.Or(load.File, to.File)
	load.File, load.Status = to.File, manifest.Rejected
	load.Bytes, load.UID, load.Note = cmp.Or(load.Bytes, to.Size), cmp.Or(load.UID, to.UID), cmp.Or(load.Note, cause)
	if load.Started.IsZero() {
		load.Started = to.Time
	}
	return Move{Operation: "reject", From: from, To: to, Refusal: &load}
}

func (m Move) gather(ctx context.Context, p *Prepared) error {
	p.change.Operation, p.change.Moves = m.Operation, []manifest.Move{{From: m.From, To: m.To}}
	if m.Refusal == nil {
		return nil
	}
	p.evenIfDropped = true
	return NewLoad{Load: *m.Refusal}.gather(ctx, p)
}

// Discard deletes removed files.
type Discard []manifest.Kept

func (d Discard) gather(_ context.Context, p *Prepared) error {
	p.change.Operation, p.evenIfDropped = manifest.CleanOperation, true
	for _, k := range d {
		p.useUp(&manifest.Kept{Area: k.Area, Name: k.Name, Key: k.Key})
	}
	return nil
}
