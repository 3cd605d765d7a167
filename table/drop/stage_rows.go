package drop

import (
	"context"
	"iter"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/loader"
	"example.com/tablefs/segment/staging"
)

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
