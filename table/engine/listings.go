package engine

import (
	"context"
	"time"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/listing"
)

// TableListing describes one version of a table.
type TableListing struct {
	columns []listing.Column
	each    func(ctx context.Context, t *Table, now *Snapshot, wanted func(string) bool, emit listing.Emit) error
}

// Of returns the listing of a snapshot, which the caller keeps open.
func (l TableListing) Of(t *Table, now *Snapshot) listing.Listing {
	return listing.Listing{Columns: l.columns, Each: func(ctx context.Context, wanted func(string) bool, emit listing.Emit) error {
		return l.each(ctx, t, now, wanted, emit)
	}}
}

func text(name string) listing.Column   { return listing.Column{Name: name, Type: listing.TextType} }
func number(name string) listing.Column { return listing.Column{Name: name, Type: listing.CountType} }
func moment(name string) listing.Column { return listing.Column{Name: name, Type: listing.TimeType} }
func seconds(name string) listing.Column {
	return listing.Column{Name: name, Type: listing.SecondsType}
}

// The listings that each table has.
var (
	ColumnsListing = TableListing{[]listing.Column{text("name"), text("type"), number("nulls"), text("min"), text("max"), text("unit")}, listColumns}
	HistoryListing = TableListing{[]listing.Column{number("version"), moment("time"), text("operation"), number("rows_added"), number("rows_removed")}, listHistory}
	LoadsListing   = TableListing{[]listing.Column{
		number("load"), text("file"), text("status"), number("rows"), number("bad_rows"), number("bytes"), moment("started"), seconds("seconds"), text("note"),
	}, listLoads}
	SegmentsListing = TableListing{[]listing.Column{
		number("segment"), text("status"), text("format"), number("rows"), number("bytes"), number("load"), text("file"), number("version"), number("index_bytes"),
	}, listSegments}
)

func listColumns(ctx context.Context, _ *Table, now *Snapshot, wanted func(string) bool, emit listing.Emit) (err error) {
	summaries := make([]format.Stats, len(now.Schema()))
	if wanted("nulls") || wanted("min") || wanted("max") {
		summaries, err = scan.Summarize(ctx, scan.Table(now))
	}
	for i := 0; i < len(summaries) && err == nil; i++ {
		column, s := now.Schema()[i], summaries[i]
		bound := func(value types.Value) listing.Cell {
			switch {
			case !s.HasValues():
				return listing.Null
			case column.Type.IsText():
				return listing.Text(types.Text(column.Type, value))
			}
			return listing.Literal(types.Text(column.Type, value))
		}
		err = emit(listing.Text(column.Name), listing.Literal(column.Type.String()), listing.Count(s.Nulls), bound(s.Min), bound(s.Max), listing.Text(column.Unit))
	}
	return err
}

func listHistory(_ context.Context, _ *Table, now *Snapshot, _ func(string) bool, emit listing.Emit) error {
	return now.History().Forward(func(e *manifest.Entry) error {
		if !e.Alters {
			return nil
		}
		// The time is exact, so that at: finds this version by it.
		return emit(listing.Count(e.Version), listing.Time(e.Time, time.RFC3339Nano), listing.Text(e.Operation), listing.Count(e.RowsAdded), listing.Count(e.RowsRemoved))
	})
}

func listLoads(ctx context.Context, t *Table, _ *Snapshot, _ func(string) bool, emit listing.Emit) error {
	return eachLoad(ctx, t, true, func(load manifest.Load) error {
		id, rows, badRows, took := listing.Null, listing.Null, listing.Null, listing.Null
		if load.ID != 0 {
			id, rows, badRows = listing.Count(load.ID), listing.Count(load.Rows), listing.Count(load.BadRows)
		}
		if !load.Finished.IsZero() {
			took = listing.Seconds(load.Finished.Sub(load.Started))
		}
		return emit(id, listing.Text(load.File), listing.Literal(string(load.Status)), rows, badRows, listing.Count(load.Bytes),
			listing.Time(load.Started, time.RFC3339), took, listing.Text(load.Note))
	})
}

func listSegments(_ context.Context, _ *Table, now *Snapshot, _ func(string) bool, emit listing.Emit) error {
	for _, s := range now.Segments() {
		format := "columnar"
		if s.Inline() {
			format = "inline"
		}
		if err := emit(listing.Count(s.ID), listing.Literal("live"), listing.Literal(format), listing.Count(s.Rows), listing.Count(s.Bytes),
			listing.Count(s.Load), listing.Text(s.File), listing.Count(s.Version), listing.Count(s.SideBytes())); err != nil {
			return err
		}
	}
	return nil
}
