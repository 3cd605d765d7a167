package statements

import (
	"context"
	"fmt"
	"slices"

	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/fit"
	"example.com/tablefs/table/undo"
)

// runRetypeColumn rewrites nothing, since chunks are cast as they are read. It is
// exclusive, so a load that comes first makes it check again, though only what is new.
func runRetypeColumn(ctx context.Context, s *engine.Store, retype *syntax.RetypeColumn) error {
	var r *fit.Retyping
	err := alterColumns(ctx, s, retype.Table, func(now *segment.Snapshot) (*segment.Alter, error) {
		at, err := findColumn(now.Schema(), retype.Column)
		if err != nil {
			return nil, err
		}
		schema := slices.Clone(now.Schema())
		clock, err := fit.ClockOf(now)
		if err != nil {
			return nil, err
		}
		if r == nil || r.Column != schema[at] || r.Exact.Clock.Zone.String() != clock.Zone.String() {
			r = &fit.Retyping{Column: schema[at], To: retype.Type, Exact: fit.Caster{Clock: clock}, Passed: map[*manifest.Segment]bool{}}
		}
		r.IsKey = undo.KeyOf(now).Find(r.Column.ID) >= 0
		if schema[at], err = r.Retyped(now); err == nil {
			err = r.CheckEarlierDefaults(now)
		}
		if err == nil {
			err = r.CheckSegments(ctx, now, now.Segments())
		}
		if err != nil {
			return nil, fmt.Errorf("the column %q cannot become %s: %w", r.Column.Name, r.To, err)
		}
		return &segment.Alter{Base: now, Schema: schema, Exclusive: true}, nil
	})
	if err != nil {
		return err
	}
	t, err := s.Table(retype.Table)
	if err == nil {
		err = buildIndexes(ctx, t, func(now *segment.Snapshot) ([]manifest.Index, error) { return now.Indexes(), nil })
	}
	if err != nil {
		return fmt.Errorf("the column %q has its new type, but its indexes were not built again; use CREATE INDEX IF NOT EXISTS: %w", retype.Column, err)
	}
	return nil
}
