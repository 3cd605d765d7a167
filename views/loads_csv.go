package views

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/tablefs/segment"
	"example.com/tablefs/table/drop"
)

func (d *tableDir) loadsCSV(context.Context) (Node, error) {
	// Waiting and arriving files change this listing without a commit.
	return &textFile{modified: time.Now(), render: d.listLoads}, nil
}

func (d *tableDir) listLoads(ctx context.Context) ([]byte, error) {
	loads, err := d.table.Loads(ctx)
	if err != nil {
		return nil, err
	}
	var l listing
	l.add("load", "file", "status", "rows", "bad_rows", "bytes", "started", "seconds", "note")
	for _, load := range foldStreamed(loads) {
		l.add(loadFields(load)...)
	}
	return l, nil
}

// foldStreamed gives one line to each run of streamed loads that have the same status and note.
func foldStreamed(loads []segment.Load) (folded []segment.Load) {
	for len(loads) > 0 {
		run, n := loads[0], 1
		for ; run.File == drop.StreamFile && n < len(loads); n++ {
			next := loads[n]
			if next.File != run.File || next.Status != run.Status || next.Note != run.Note {
				break
			}
			run.Rows, run.Bytes, run.Finished = run.Rows+next.Rows, run.Bytes+next.Bytes, next.Finished
		}
		if n > 1 {
			run.Note = strings.TrimSuffix(fmt.Sprintf("loads %d to %d; %s", run.ID, loads[n-1].ID, run.Note), "; ")
		}
		folded, loads = append(folded, run), loads[n:]
	}
	return folded
}

func loadFields(load segment.Load) []string {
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
