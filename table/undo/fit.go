package undo

import (
	"context"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/fit"
)

// requireFit checks the returning rows of a version against the table as it is now.
// Whatever changed its columns or its key since saw only the rows that showed.
func (u *undo) requireFit(ctx context.Context, version uint64) error {
	loads := u.loadsOf(u.back, u.revived...)
	if loads.IsEmpty() {
		return nil
	}
	before, err := engine.Retained(u.table, u.now, version)
	if err != nil {
		return err
	}
	defer before.Close()
	sameColumn := func(a, b types.Column) bool { return a.ID == b.ID }
	if key := KeyOf(u.now); len(key) > 0 && !slices.EqualFunc(key, KeyOf(before), sameColumn) {
		return fault.Invalid.Errorf("the rows that it replaced are older than the table's primary_key; unset that first, or use RESTORE TABLE")
	}
	var changed types.Schema
	sql := "SELECT _load, _row"
	for _, column := range u.now.Schema() {
		i := slices.IndexFunc(before.Schema(), func(c types.Column) bool { return sameColumn(c, column) })
		if i < 0 && column.NotNull && !column.HasDefault {
			return fault.Invalid.Errorf("the rows that it replaced have no value for the NOT NULL column %q; drop that first, or use RESTORE TABLE", column.Name)
		}
		if i < 0 {
			continue
		}
		if err := u.requireReadable(ctx, before.Schema()[i], column.Type); err != nil {
			return fault.Invalid.Errorf("a row that it replaced no longer fits the column %q: %s; change the column back, or use RESTORE TABLE",
				column.Name, err.Error())
		}
		if old := before.Schema()[i]; old.Type != column.Type && old.Type.Kind != types.Null || column.NotNull && !old.NotNull {
			changed, sql = append(changed, column), sql+", "+syntax.QuoteExact(old.Name)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	var caster fit.Caster
	if caster.Clock, err = fit.ClockOf(u.now); err != nil {
		return err
	}
	return batches(ctx, u.table.Store, sql+" FROM t", pinned{"t": before}, func(batch *vector.Batch) error {
		return u.fitBatch(batch, changed, &caster)
	})
}

// requireReadable gives the segments of revived loads the check that a change of type gave the others.
func (u *undo) requireReadable(ctx context.Context, old types.Column, to types.Type) error {
	clock, err := fit.ClockOf(u.now)
	if err != nil {
		return err
	}
	var segments []*manifest.Segment
	for _, load := range u.revived {
		if s := u.now.SegmentOf(load); s != nil {
			segments = append(segments, s)
		}
	}
	r := fit.Retyping{Column: old, To: to, IsKey: KeyOf(u.now).Find(old.ID) >= 0, Exact: fit.Caster{Clock: clock}, Passed: map[*manifest.Segment]bool{}}
	return r.CheckSegments(ctx, u.now, segments)
}

func (u *undo) fitBatch(batch *vector.Batch, columns types.Schema, caster *fit.Caster) (err error) {
	var rows []uint32
	for i := range batch.Rows {
		if u.returns(rowAt(batch, 0, i)) {
			rows = append(rows, uint32(i))
		}
	}
	var old, cast vector.Vector
	for i, column := range columns {
		old.Take(batch.Columns[2+i], rows)
		if column.NotNull && old.CountNulls() > 0 {
			err = fault.BadData.Errorf("it is NOT NULL")
		} else if old.Type != column.Type {
			err = caster.Cast(&cast, &old, column.Type)
		}
		if err != nil {
			return fault.Invalid.Errorf("a row that it replaced no longer fits the column %q: %s; change the column back, or use RESTORE TABLE",
				column.Name, err.Error())
		}
	}
	return nil
}
