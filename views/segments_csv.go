package views

import (
	"context"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

func (d *tableDir) segmentsCSV(ctx context.Context) (vfs.Node, error) {
	return d.describe(ctx, listSegments)
}

func listSegments(_ context.Context, snapshot *engine.Snapshot) ([]byte, error) {
	var l listing
	l.add("segment", "status", "format", "rows", "bytes", "load", "file", "version", "index_bytes")
	for _, s := range snapshot.Segments() {
		format := "columnar"
		if s.Inline() {
			format = "inline"
		}
		l.add(count(s.ID), "live", format, count(s.Rows), count(s.Bytes), count(s.Load), asText(s.File), count(s.Version), count(s.SideBytes()))
	}
	return l, nil
}
