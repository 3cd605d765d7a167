package table

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index/secondary"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter/syntax"
)

// runRetypeColumn rewrites nothing, since chunks are cast as they are read. It is
// exclusive, so a load that comes first makes it check again, though only what is new.
func (s *Store) runRetypeColumn(ctx context.Context, retype *syntax.RetypeColumn) error {
	var r *retyping
	err := s.alterColumns(ctx, retype.Table, func(now *segment.Snapshot) (*segment.Alter, error) {
		at, err := findColumn(now.Schema(), retype.Column)
		if err != nil {
			return nil, err
		}
		schema := slices.Clone(now.Schema())
		clock, err := clockOf(now)
		if err != nil {
			return nil, err
		}
		if r == nil || r.column != schema[at] || r.exact.clock.Zone.String() != clock.Zone.String() {
			r = &retyping{column: schema[at], to: retype.Type, exact: exactCaster{clock: clock}, passed: map[*manifest.Segment]bool{}}
		}
		r.isKey = keyOf(now).Find(r.column.ID) >= 0
		if schema[at], err = r.retyped(now); err == nil {
			err = r.checkEarlierDefaults(now)
		}
		if err == nil {
			err = r.checkSegments(ctx, now, now.Segments())
		}
		if err != nil {
			return nil, fmt.Errorf("the column %q cannot become %s: %w", r.column.Name, r.to, err)
		}
		return &segment.Alter{Base: now, Schema: schema, Exclusive: true}, nil
	})
	if err != nil {
		return err
	}
	t, err := s.Table(retype.Table)
	if err == nil {
		err = t.buildIndexes(ctx, func(now *segment.Snapshot) ([]manifest.Index, error) { return now.Indexes(), nil })
	}
	if err != nil {
		return fmt.Errorf("the column %q has its new type, but its indexes were not built again; use CREATE INDEX IF NOT EXISTS: %w", retype.Column, err)
	}
	return nil
}

// checkEarlierDefaults takes the default in each type that it has had, since compaction may store it in one of them.
func (r *retyping) checkEarlierDefaults(now *segment.Snapshot) error {
	if !r.column.HasDefault {
		return nil
	}
	versions, err := history.SchemasSince(now.History(), now.Floor())
	for _, version := range versions {
		if at := version.Schema.Find(r.column.ID); at >= 0 && err == nil {
			err = r.checkDefault(version.Schema[at])
		}
	}
	return err
}

func (r *retyping) checkDefault(column types.Column) error {
	value, err := column.DefaultValue()
	if err == nil {
		err = r.check(vector.Of(column.Type, value))
	}
	if err != nil {
		return fault.Invalid.Errorf("its default: %w", err)
	}
	return nil
}

// retyping checks that a column can be read as another type.
type retyping struct {
	column types.Column
	to     types.Type
	isKey  bool // so no two values may become one
	exact  exactCaster
	passed map[*manifest.Segment]bool

	scratch                         format.Scratch
	stored, old, wanted, read, back vector.Vector
}

// retyped returns the column as it will be.
func (r *retyping) retyped(now *segment.Snapshot) (types.Column, error) {
	column, from := r.column, r.column.Type
	switch {
	case !types.Convertible(from, r.to), from != r.to && from.Kind != types.Null && (from.IsNested() || r.to.IsNested()):
		return column, fault.Invalid.Errorf("a stored %s cannot be read as that; make a new table with CREATE TABLE AS", from)
	case column.Unit != "" && !r.to.IsNumber():
		return column, fault.Invalid.Errorf("its values would lose their unit %s; choose a type of number", column.Unit)
	}
	for _, index := range now.Indexes() {
		if kind, _ := secondary.ParseKind(index.Kind); index.Column == column.ID && !kind.Supports(r.to) {
			return column, fault.Invalid.Errorf("its index %q cannot serve that type; drop the index first", index.Name)
		}
	}
	if column.HasDefault {
		if err := r.checkDefault(column); err != nil {
			return column, err
		}
		column.Default = types.Text(r.to, r.wanted.Value(0))
	}
	column.Type, column.Odd, column.Inherited = r.to, "", false
	column.WasTyped = r.to.IsString() && (from.IsNumber() || from.IsTime())
	column.Declared, column.Amended = true, !now.Schema().Closed()
	return column, nil
}

func (r *retyping) checkSegments(ctx context.Context, table *segment.Snapshot, segments []*manifest.Segment) error {
	for _, s := range segments {
		if r.passed[s] || r.column.Type == r.to {
			continue
		}
		files, err := table.Files(s)
		if err != nil {
			return err
		}
		for _, file := range files {
			for blocklet := range file.Blocklets() {
				if err := r.checkChunk(ctx, file, blocklet); err != nil {
					return err
				}
			}
		}
		r.passed[s] = true
	}
	return nil
}

// checkChunk takes in deleted rows, which are cast with the rest of their page.
func (r *retyping) checkChunk(ctx context.Context, file *format.File, blocklet int) error {
	chunk, err := file.Chunk(blocklet, r.column.ID)
	if err != nil || !chunk.HasValues() {
		return err
	}
	pages := file.Pages(blocklet)
	all := make(vector.Mask, vector.MaskWords(pages))
	all.AddRange(0, pages)
	for number := range pages {
		page, err := chunk.Page(number, all, &r.scratch)
		if err != nil {
			return err
		}
		page.Read(&r.stored, nil, &r.scratch)
		if err := r.check(&r.stored); err != nil {
			return fault.BadData.Errorf("%w (a deleted row counts until PURGE removes it)", err)
		}
	}
	return context.Cause(ctx)
}

// check requires that stored values read as the new type just as their present
// values convert to it. Converting back shows that nothing is lost.
func (r *retyping) check(stored *vector.Vector) error {
	from := r.column.Type
	if err := r.old.Cast(stored, from); err != nil {
		return err
	}
	if err := r.exact.convert(&r.wanted, &r.old, r.to); err != nil {
		return err
	}
	// A cast that fails gives a null, which the comparisons below report with its value.
	_, _ = r.read.Cast(stored, r.to), r.back.Cast(&r.wanted, from)
	for i := range stored.Len() {
		if stored.IsNull(i) {
			continue
		}
		old, wanted := r.old.Value(i), r.wanted.Value(i)
		if r.read.Value(i) != wanted {
			return fmt.Errorf("%.80q is stored as a %s, and would read as %.80q instead of %.80q",
				types.Text(from, old), stored.Type, types.Text(r.to, r.read.Value(i)), types.Text(r.to, wanted))
		}
		if r.back.Value(i) != old && (r.isKey || !from.IsString() || !r.to.IsNumber() || !sameDigits(old.Text, types.Text(r.to, wanted))) {
			return fmt.Errorf("%.80q would turn into %.80q", types.Text(from, old), types.Text(r.to, wanted))
		}
	}
	return nil
}

// sameDigits reports whether two numbers differ only in the zeros that end their fractions.
func sameDigits(a, b string) bool {
	trim := func(number string) string {
		if !strings.Contains(number, ".") || strings.ContainsAny(number, "eE") {
			return number
		}
		return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	return trim(a) == trim(b)
}
