package undo

import (
	"context"
	"fmt"
	"slices"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/engine"
)

// undo works out the transaction that takes back one load.
type undo struct {
	table *engine.Table
	now   *segment.Snapshot
	load  uint64

	made    history.Change   // the commit of the load
	oldest  uint64           // version that is retained
	history []history.Change // the retained ones since the load

	revived  []uint64 // loads that come back
	withheld rowSet   // rows of theirs that do not
	back     rowSet   // deleted rows that come back
	sources  []uint64 // the versions that last showed all these

	waiting []manifest.Withheld // rows that earlier undos left to this one
	waits   map[blocker]rowSet  // rows that this one leaves to later undos
}

// Plan returns the transaction that takes a load back.
func Plan(ctx context.Context, t *engine.Table, now *segment.Snapshot, load uint64) (_ segment.Transaction, err error) {
	u := &undo{table: t, now: now, load: load, back: rowSet{}, withheld: rowSet{}, waits: map[blocker]rowSet{}}
	if !u.now.HasLoad(u.load) {
		return nil, u.explainAbsence(ctx)
	}
	if u.made, err = history.ChangeOf(u.table.Stored, u.load); err != nil {
		return nil, err
	}
	if err := u.findDisplaced(ctx); err != nil {
		return nil, err
	}
	for _, version := range slices.Compact(slices.Sorted(slices.Values(u.sources))) {
		if err := u.requireFit(ctx, version); err != nil {
			return nil, err
		}
	}
	return segment.Undo{
		Base: u.now, Exclusive: len(u.sources) > 0 || len(KeyOf(u.now)) > 0,
		Remove: []uint64{u.load}, Revive: u.revived, Delete: u.withheld.list(), Undelete: u.back.list(), Withheld: u.stillWaiting(),
	}, nil
}

func (u *undo) explainAbsence(ctx context.Context) error {
	loads, err := engine.Loads(ctx, u.table)
	if err != nil {
		return err
	}
	switch i := slices.IndexFunc(loads, func(l manifest.Load) bool { return l.ID == u.load }); {
	case i < 0 || u.load == 0:
		return fault.Invalid.Errorf("there is no such load; loads.csv lists them")
	case loads[i].Status == manifest.Undone:
		return fault.Invalid.Errorf("its rows are gone already (%s)", loads[i].Note)
	default:
		return fault.Invalid.Errorf("it added no rows; its status is %s", loads[i].Status)
	}
}

func (u *undo) findDisplaced(ctx context.Context) (err error) {
	// What the files of one transaction displaced together comes back with the last of them.
	last := !slices.ContainsFunc(u.made.Loads, func(l manifest.Load) bool { return l.ID != u.load && l.Rows > 0 && u.now.HasLoad(l.ID) })
	for _, id := range u.made.Displaced(u.load) {
		shared := slices.ContainsFunc(u.made.Loads, func(l manifest.Load) bool {
			return l.ID != u.load && l.Rows > 0 && u.now.HasLoad(l.ID) && slices.Contains(u.made.Displaced(l.ID), id)
		})
		if !shared && !u.now.HasLoad(id) {
			u.revived = append(u.revived, id)
		}
	}
	slices.Sort(u.revived)
	key := KeyOf(u.now)
	if last || len(key) > 0 {
		u.back.addAll(u.made.Deleted)
	}
	if u.oldest, err = engine.OldestVersion(u.table, u.now); err != nil {
		return err
	}
	if len(u.revived)+len(u.back) > 0 {
		if u.made.Version <= u.oldest {
			return engine.VersionError(u.table, u.now, "the rows that it replaced are past the table's retention, or were purged; "+
				fmt.Sprintf("to remove its rows only, use DELETE with WHERE _load = %d", u.load))
		}
		u.sources = append(u.sources, u.made.Version-1)
	}
	if u.history, err = history.Changes(u.table.Stored, max(u.oldest, u.made.Version)); err != nil {
		return err
	}
	for _, w := range history.WithheldFor(u.load, u.history) {
		if w.Source >= u.oldest {
			u.waiting, u.sources = append(u.waiting, w), append(u.sources, w.Source)
		}
	}
	if len(key) > 0 {
		return u.keepKeysUnique(ctx, key)
	}
	if u.takeWaiting(); len(u.back) == 0 {
		return nil
	}
	return u.requireNotUpdatedSince()
}

// requireNotUpdatedSince refuses to show a row beside its own later form, which only a key could tell apart.
func (u *undo) requireNotUpdatedSince() error {
	for _, c := range slices.Backward(u.history) {
		changed := slices.ContainsFunc(c.Deleted, func(d manifest.LoadRows) bool { return d.Load == u.load })
		if changed && c.Added.Intersects(u.now.LiveLoads()) {
			return fault.Invalid.Errorf("load %d has changed its rows again; undo that first", c.Added.Minimum())
		}
	}
	return nil
}

// rowSet is a set that rows can also leave.
type rowSet manifest.RowSet

// row is the identity of a row.
type row struct{ load, ordinal uint64 }

func (s rowSet) of(load uint64) *manifest.Set {
	if s[load] == nil {
		s[load] = new(manifest.Set)
	}
	return s[load]
}

func (s rowSet) has(r row) bool { return s[r.load] != nil && s[r.load].Contains(r.ordinal) }

func (s rowSet) remove(r row) {
	if s[r.load] != nil {
		s[r.load].Remove(r.ordinal)
	}
}

func (s rowSet) addAll(rows []manifest.LoadRows) {
	for _, r := range rows {
		s.of(r.Load).Or(r.Rows)
	}
}

func (s rowSet) list() []manifest.LoadRows {
	return slices.DeleteFunc(manifest.RowSet(s).List(), func(r manifest.LoadRows) bool { return r.Rows.IsEmpty() })
}
