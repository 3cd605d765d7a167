package compact

import (
	"context"
	"log/slog"
	"os"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/internal/metrics"
	"example.com/tablefs/loader"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/drop"
)

// merge replaces neighbouring segments by one.
type merge struct {
	Compactor
	table  *segment.Table
	base   *segment.Snapshot
	shown  *manifest.Shown
	inputs []*manifest.Segment
	schema types.Schema // of the new segment, ending in the hidden columns
}

func (m *merge) run(ctx context.Context) error {
	origin := job.Origin{User: access.UserOf(ctx), Path: m.table.Name()}
	return m.Store.Jobs().Run(ctx, job.Compact, origin, m.rewrite)
}

func (m *merge) rewrite(ctx context.Context) error {
	began := time.Now()
	request := loader.Request{Budget: m.base.Budget(), Schema: m.schema}
	for name, value := range m.base.Properties() {
		if _, err := request.Options.Set(name, value); err != nil {
			return err
		}
	}
	request.Options.Format.PageRows, request.Options.BlockBytes = m.PageRows, m.BlockBytes
	if order := &request.Options.Order; order.Scope == loader.BatchSort {
		order.Scope = loader.LocalSort // nobody is waiting for these rows
	}
	stage := m.table.NewStage("compaction", uint32(os.Getuid()))
	defer stage.Close()
	rows, err := drop.StageRows(ctx, stage, request, newReader(m.base, m.schema, m.shown).batches(m.inputs))
	if err != nil {
		return err
	}
	swap := segment.Swap{Inputs: m.inputs, Retained: m.shown}
	if rows > 0 {
		swap.Stage = stage
	}
	err = segment.Retry{Only: manifest.ErrSchemaChanged}.Do(ctx, func(ctx context.Context) error { return m.commit(ctx, swap) })
	if err == nil {
		metrics.Compactions.Add(1)
		event.Log(slog.LevelInfo, "compaction", slog.String("table", m.table.Name()),
			slog.Int("segments", len(m.inputs)), slog.Int64("rows", rows), event.Seconds(time.Since(began)))
	}
	return err
}

// commit indexes the new segment as the table is now. The rows are good for any later schema, as a load's are.
func (m *merge) commit(ctx context.Context, swap segment.Swap) error {
	now, err := m.table.Snapshot()
	if err != nil {
		return err
	}
	defer now.Close()
	swap.Base = now
	return m.table.Apply(ctx, swap)
}
