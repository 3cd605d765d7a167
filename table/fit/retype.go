package fit

import (
	"context"
	"fmt"
	"strings"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index/secondary"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/manifest"
)

// CheckEarlierDefaults takes the default in each type that it has had, since compaction may store it in one of them.
func (r *Retyping) CheckEarlierDefaults(now *segment.Snapshot) error {
	if !r.Column.HasDefault {
		return nil
	}
	versions, err := history.SchemasSince(now.History(), now.Floor())
	for _, version := range versions {
		if at := version.Schema.Find(r.Column.ID); at >= 0 && err == nil {
			err = r.checkDefault(version.Schema[at])
		}
	}
	return err
}

func (r *Retyping) checkDefault(column types.Column) error {
	value, err := column.DefaultValue()
	if err == nil {
		err = r.check(vector.Of(column.Type, value))
	}
	if err != nil {
		return fault.Invalid.Errorf("its default: %w", err)
	}
	return nil
}

// Retyping checks that a column can be read as another type.
type Retyping struct {
	Column types.Column
	To     types.Type
	IsKey  bool // so no two values may become one
	Exact  Caster
	Passed map[*manifest.Segment]bool

	scratch                         format.Scratch
	stored, old, wanted, read, back vector.Vector
}

// Retyped returns the column as it will be.
func (r *Retyping) Retyped(now *segment.Snapshot) (types.Column, error) {
	column, from := r.Column, r.Column.Type
	switch {
	case !types.Convertible(from, r.To), from != r.To && from.Kind != types.Null && (from.IsNested() || r.To.IsNested()):
		return column, fault.Invalid.Errorf("a stored %s cannot be read as that; make a new table with CREATE TABLE AS", from)
	case column.Unit != "" && !r.To.IsNumber():
		return column, fault.Invalid.Errorf("its values would lose their unit %s; choose a type of number", column.Unit)
	}
	for _, index := range now.Indexes() {
		if kind, _ := secondary.ParseKind(index.Kind); index.Column == column.ID && !kind.Supports(r.To) {
			return column, fault.Invalid.Errorf("its index %q cannot serve that type; drop the index first", index.Name)
		}
	}
	if column.HasDefault {
		if err := r.checkDefault(column); err != nil {
			return column, err
		}
		column.Default = types.Text(r.To, r.wanted.Value(0))
	}
	column.Type, column.Odd, column.Inherited = r.To, "", false
	column.WasTyped = r.To.IsString() && (from.IsNumber() || from.IsTime())
	column.Declared, column.Amended = true, !now.Schema().Closed()
	return column, nil
}

func (r *Retyping) CheckSegments(ctx context.Context, table *segment.Snapshot, segments []*manifest.Segment) error {
	for _, s := range segments {
		if r.Passed[s] || r.Column.Type == r.To {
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
		r.Passed[s] = true
	}
	return nil
}

// checkChunk takes in deleted rows, which are cast with the rest of their page.
func (r *Retyping) checkChunk(ctx context.Context, file *format.File, blocklet int) error {
	chunk, err := file.Chunk(blocklet, r.Column.ID)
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
func (r *Retyping) check(stored *vector.Vector) error {
	from := r.Column.Type
	if err := r.old.Cast(stored, from); err != nil {
		return err
	}
	if err := r.Exact.convert(&r.wanted, &r.old, r.To); err != nil {
		return err
	}
	// A cast that fails gives a null, which the comparisons below report with its value.
	_, _ = r.read.Cast(stored, r.To), r.back.Cast(&r.wanted, from)
	for i := range stored.Len() {
		if stored.IsNull(i) {
			continue
		}
		old, wanted := r.old.Value(i), r.wanted.Value(i)
		if r.read.Value(i) != wanted {
			return fmt.Errorf("%.80q is stored as a %s, and would read as %.80q instead of %.80q",
				types.Text(from, old), stored.Type, types.Text(r.To, r.read.Value(i)), types.Text(r.To, wanted))
		}
		if r.back.Value(i) != old && (r.IsKey || !from.IsString() || !r.To.IsNumber() || !sameDigits(old.Text, types.Text(r.To, wanted))) {
			return fmt.Errorf("%.80q would turn into %.80q", types.Text(from, old), types.Text(r.To, wanted))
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
