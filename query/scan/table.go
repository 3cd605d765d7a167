package scan

import (
	"context"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
)

// Table returns a snapshot as a relation. Those of one snapshot are equal.
func Table(s *segment.Snapshot) relation.Paged { return table{s} }

// Outline returns a table as a fingerprint describes it, with no rows.
func Outline(fingerprint segment.Fingerprint) (*relation.Empty, error) {
	schema, properties, err := fingerprint.Describe()
	return &relation.Empty{Shown: schema, Hidden: hiddenColumns, Zone: properties[zoneProperty], ID: identityOf(fingerprint)}, err
}

const zoneProperty = "time_zone"

var hiddenColumns = types.Schema{types.LoadColumn, types.FileColumn}

func identityOf(s segment.Fingerprint) relation.Identity {
	return relation.Identity{Source: s.Table, Version: s.Version, Definition: s.Definition, Content: s.Digest}
}

type table struct{ *segment.Snapshot }

func (t table) Schema() (shown, hidden types.Schema) { return t.Snapshot.Schema(), hiddenColumns }
func (t table) TimeZone() string                     { return t.Properties()[zoneProperty] }
func (t table) Identity() relation.Identity          { return identityOf(t.Fingerprint()) }
func (t table) MayHide() bool                        { return slices.ContainsFunc(t.Segments(), t.Snapshot.MayHide) }

func (t table) Scan(ctx context.Context, columns types.Schema, emit func(*vector.Batch) error) error {
	return whole(t, columns).Batches(ctx, emit)
}

func (t table) Indexed(column types.ColumnID) bool {
	return slices.ContainsFunc(t.Indexes(), func(index manifest.Index) bool { return index.Column == column })
}

func (t table) Segment(i int) relation.Segment {
	s := t.Segments()[i]
	return relation.Segment{Load: int64(s.Load), File: s.File, Rows: s.Rows}
}

func (t table) Hidden(f index.File) (*index.Hidden, error) {
	return t.Snapshot.Hidden(t.Segments()[f.Segment], f.Position)
}

// whole returns the pipeline that gives some columns of every row.
func whole(r relation.Paged, columns types.Schema) *Pipeline {
	var slots plan.Slots
	node := &plan.Scan{Relation: r}
	for _, column := range columns {
		node.Read = append(node.Read, slots.New(column))
	}
	return new(Scanner).Pipeline(node, plan.AsExprs(node.Read))
}
