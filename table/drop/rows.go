package drop

import (
	"context"
	"iter"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/loader"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/staging"
	"example.com/tablefs/table/upsert"
)

// Rows is a load that comes from a statement and not from a file, so it is never taken for a resend.
type Rows struct {
	Name    string // stands for the file's name
	Base    *segment.Snapshot
	Schema  types.Schema // of the batches, and of the table afterwards
	Batches iter.Seq2[*vector.Batch, error]
	// Updates says that the rows stand in for those that Amend deletes. They may take
	// no other row's primary key, and if there are none, nothing is committed.
	Updates bool
	// Amend, if set, adds to the transaction before it is prepared.
	Amend func(*segment.Write)
}

// LoadRows commits the rows as one load, sorted and indexed as the table's properties say.
func (to Destination) LoadRows(ctx context.Context, rows Rows) error {
	settings, err := settingsOf(rows.Base.Properties(), to.With)
	if err != nil {
		return err
	}
	request := loader.Request{Budget: rows.Base.Budget(), Options: settings.reading, Schema: rows.Schema}
	request.Options.Format.PageRows, request.Options.BlockBytes = to.Intake.PageRows, to.Intake.BlockBytes
	in := &input{name: rows.Name, started: time.Now(), stage: to.Table.NewStage(rows.Name, to.Sender.User)}
	defer to.Intake.free(in.stage)
	if err := in.convert(ctx, request, func(ctx context.Context, request loader.Request) (*loader.Result, error) {
		return loader.WriteBatches(ctx, request, rows.Batches)
	}); err != nil || rows.Updates && in.result.Rows == 0 {
		return err
	}
	load := (&transaction{to: to}).record(in, verdict{})
	change := segment.Write{Operation: "insert", Base: rows.Base, Schema: rows.Schema, Overwrite: to.Overwrite}
	if to.Overwrite {
		change.Operation, load.Note = "overwrite", overwriteNote
	}
	change.Loads = []segment.NewLoad{{Load: load, Stage: in.stage}}
	if rows.Amend != nil {
		rows.Amend(&change)
	}
	settleKeys := upsert.Replace
	if rows.Updates {
		change.Operation, settleKeys = manifest.UpdateOperation, upsert.Refuse
	}
	if err := settleKeys(ctx, &change, in.keyed(settings)); err != nil {
		return err
	}
	return to.Table.Apply(ctx, change)
}

const overwriteNote = "replaces every earlier row"

// StageRows writes batches into a stage as finished data files, as loader.WriteBatches does, and counts the rows.
func StageRows(ctx context.Context, stage *staging.Stage, request loader.Request, batches iter.Seq2[*vector.Batch, error]) (int64, error) {
	in := &input{name: "a new data file", stage: stage}
	if err := in.convert(ctx, request, func(ctx context.Context, request loader.Request) (*loader.Result, error) {
		return loader.WriteBatches(ctx, request, batches)
	}); err != nil {
		return 0, err
	}
	return in.result.Rows, nil
}
