package segment

import (
	"log/slog"
	"time"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/metrics"
	"example.com/tablefs/segment/manifest"
)

// reportLoads counts and logs the loads of a commit. Those of a materialized view only repeat rows of its tables.
func reportLoads(t *Table, ch *manifest.Change) {
	if t.Listing.Materialized() {
		return
	}
	for i := range ch.Loads {
		load := &ch.Loads[i]
		level := countLoad(load, ch.Operation)
		if !event.Enabled(level) {
			continue
		}
		event.Log(level, "load",
			slog.String("table", t.Name()), slog.String("file", load.File), slog.String("status", string(load.Status)),
			slog.Uint64("load", load.ID), slog.Int64("rows", load.Rows), slog.Int64("bad_rows", load.BadRows), slog.Int64("bytes", load.Bytes),
			event.Seconds(durationOf(load)), slog.Uint64("uid", uint64(load.UID)), event.Private("note", load.Note))
	}
}

// countLoad returns the level at which the load is logged.
func countLoad(load *manifest.Load, operation string) slog.Level {
	switch {
	case operation == manifest.StreamOperation:
		metrics.StreamedRows.Add(load.Rows)
		return slog.LevelDebug
	case load.Status == manifest.Rejected:
		metrics.Rejected.Add(1)
		return slog.LevelWarn
	case load.Status == manifest.Duplicate:
		metrics.Duplicates.Add(1)
	default:
		metrics.Loaded.Add(1)
		metrics.LoadedRows.Add(load.Rows)
		metrics.LoadedBytes.Add(load.Bytes)
	}
	return slog.LevelInfo
}

func durationOf(l *manifest.Load) time.Duration {
	if l.Started.IsZero() || l.Finished.Before(l.Started) {
		return 0
	}
	return l.Finished.Sub(l.Started)
}
