package segment

import (
	"log/slog"
	"time"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/metrics"
)

// StreamOperation is the Operation of rows that arrive one write at a time.
const StreamOperation = "stream"

// report counts and logs the loads of a commit. Those of a materialized view only repeat rows of its tables.
func (t *Table) report(ch *change) {
	if t.derived.Load() || isMaterialized(t.Name()) {
		return
	}
	for i := range ch.loads {
		load := &ch.loads[i]
		level := countLoad(load, ch.operation)
		if !event.Enabled(level) {
			continue
		}
		event.Log(level, "load",
			slog.String("table", t.Name()), slog.String("file", load.File), slog.String("status", string(load.Status)),
			slog.Uint64("load", load.ID), slog.Int64("rows", load.Rows), slog.Int64("bad_rows", load.BadRows), slog.Int64("bytes", load.Bytes),
			event.Seconds(load.duration()), slog.Uint64("uid", uint64(load.UID)), event.Private("note", load.Note))
	}
}

// countLoad returns the level at which the load is logged.
func countLoad(load *Load, operation string) slog.Level {
	switch {
	case operation == StreamOperation:
		metrics.StreamedRows.Add(load.Rows)
		return slog.LevelDebug
	case load.Status == Rejected:
		metrics.Rejected.Add(1)
		return slog.LevelWarn
	case load.Status == Duplicate:
		metrics.Duplicates.Add(1)
	default:
		metrics.Loaded.Add(1)
		metrics.LoadedRows.Add(load.Rows)
		metrics.LoadedBytes.Add(load.Bytes)
	}
	return slog.LevelInfo
}

func (l *Load) duration() time.Duration {
	if l.Started.IsZero() || l.Finished.Before(l.Started) {
		return 0
	}
	return l.Finished.Sub(l.Started)
}

func (c Cleaned) report(took time.Duration) {
	level, files := slog.LevelInfo, c.Files+c.IndexFiles+c.DataFiles
	if files+c.Tables == 0 {
		level = slog.LevelDebug
	}
	event.Log(level, "clean", slog.Int64("files", files), slog.Int64("bytes", c.Bytes+c.IndexBytes+c.DataBytes),
		slog.Int64("tables", c.Tables), event.Seconds(took))
}
