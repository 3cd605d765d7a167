package views

import (
	"context"
	"strconv"
	"time"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

func (d *tableDir) loadsCSV(context.Context) (vfs.Node, error) {
	// Waiting and arriving files change this listing without a commit.
	return &vfs.Text{Modified: time.Now(), Render: d.listLoads}, nil
}

func (d *tableDir) listLoads(ctx context.Context) ([]byte, error) {
	loads, err := engine.LoadRuns(ctx, d.table)
	if err != nil {
		return nil, err
	}
	var l listing
	l.add("load", "file", "status", "rows", "bad_rows", "bytes", "started", "seconds", "note")
	for _, load := range loads {
		l.add(loadFields(load)...)
	}
	return l, nil
}

func loadFields(load engine.Load) []string {
	var id, rows, badRows, seconds string
	if load.ID != 0 {
		id, rows, badRows = count(load.ID), count(load.Rows), count(load.BadRows)
	}
	if !load.Finished.IsZero() {
		seconds = strconv.FormatFloat(load.Finished.Sub(load.Started).Seconds(), 'f', 3, 64)
	}
	started := load.Started.UTC().Format(time.RFC3339)
	return []string{id, asText(load.File), string(load.Status), rows, badRows, count(load.Bytes), started, seconds, asText(load.Note)}
}
