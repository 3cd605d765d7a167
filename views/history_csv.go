package views

import (
	"context"
	"time"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

func (d *tableDir) historyCSV(ctx context.Context) (vfs.Node, error) {
	return d.describe(ctx, func(_ context.Context, now *engine.Snapshot) ([]byte, error) {
		commits, err := d.table.History(now)
		if err != nil {
			return nil, err
		}
		var l listing
		l.add("version", "time", "operation", "rows_added", "rows_removed")
		for _, c := range commits {
			// The time is exact, so that at: finds this version by it.
			l.add(count(c.Version), c.Time.UTC().Format(time.RFC3339Nano), asText(c.Operation), count(c.RowsAdded), count(c.RowsRemoved))
		}
		return l, nil
	})
}
