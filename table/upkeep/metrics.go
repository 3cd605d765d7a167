package upkeep

import (
	"context"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/metrics"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/table/engine"
)

var tableGauges = []struct {
	name, help string
	value      func(history.Usage) int64
}{
	{"table_rows", "Rows that the table shows.", func(u history.Usage) int64 { return u.Rows }},
	{"table_bytes", "Bytes of the table's segments and their indexes.", func(u history.Usage) int64 { return u.Bytes }},
	{"table_segments", "Segments that the table keeps.", func(u history.Usage) int64 { return u.Segments }},
	{"table_version", "The table's version.", func(u history.Usage) int64 { return int64(u.Version) }},
	{"table_waiting_files", "Files that wait for a rename.", func(u history.Usage) int64 { return u.Waiting }},
	{"table_rejected_files", "Files in rejected/.", func(u history.Usage) int64 { return u.Rejected }},
	{"table_last_load_time_seconds", "When the table last took rows, or 0.", func(u history.Usage) int64 { return max(u.LastLoad.Unix(), 0) }},
	{"table_late", "1 if no rows have come for longer than expect_every.", func(u history.Usage) int64 { return types.BoolValue(isLate(u)).Int }},
	{"table_held_bytes", "Bytes that count against the table's quota.", func(u history.Usage) int64 { return u.Held }},
	{"table_quota_bytes", "The table's quota, or 0.", func(u history.Usage) int64 { return u.Quota }},
}

// Metrics describes the tables and the disk in Prometheus's text format. A mount adds its own counters.
func Metrics(ctx context.Context, s *engine.Store) ([]byte, error) {
	space, err := s.Stored.Space()
	if err != nil {
		return nil, err
	}
	var text metrics.Text
	text.Process(s.Stored.Budget().Cache().Bytes(), s.Stored.Budget().Limit())
	text.Gauge("disk_free_bytes", "Free space on the store's disk.", float64(space.Free))
	text.Gauge("disk_size_bytes", "The size of the store's disk.", float64(space.Total))
	if err := measureTables(ctx, s, &text); err != nil {
		return nil, err
	}
	return text.Bytes(), nil
}

// measureTables marks a table that cannot be read, so that it does not hide the others.
func measureTables(ctx context.Context, s *engine.Store, text *metrics.Text) error {
	names, err := s.Stored.Catalog.Names()
	if err != nil {
		return err
	}
	usages := map[string]history.Usage{}
	text.Family("table_readable", metrics.Gauge, "1 if the table's log can be read.")
	for _, name := range names {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if usage, err := usageOf(s, name); err == nil {
			usages[name] = usage
			text.Sample("table", name, 1)
		} else if fault.KindOf(err) != fault.NotFound {
			text.Sample("table", name, 0)
		}
	}
	for _, gauge := range tableGauges {
		text.Family(gauge.name, metrics.Gauge, gauge.help)
		for _, name := range names {
			if usage, ok := usages[name]; ok {
				text.Sample("table", name, float64(gauge.value(usage)))
			}
		}
	}
	return nil
}

func usageOf(s *engine.Store, name string) (history.Usage, error) {
	t, err := s.Stored.Table(name)
	if err != nil {
		return history.Usage{}, err
	}
	return history.UsageOf(t, s.Stored.Now())
}
