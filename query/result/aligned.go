package result

import (
	"context"
	"sync"

	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/scan"
)

// Aligned returns a format of fixed-width text. Unless the options give the widths, it first reads every row for them.
func Aligned(o render.Options) Format {
	return printed(func(ctx context.Context, run *scan.Run, schema types.Schema) (render.Style, error) {
		return render.Aligned(schema, o, func() ([]int, error) { return widest(ctx, run, schema, o) })
	})
}

func widest(ctx context.Context, run *scan.Run, schema types.Schema, o render.Options) ([]int, error) {
	if err := run.Extend(ctx, false); err != nil {
		return nil, err
	}
	var mu sync.Mutex
	widths := render.NewSurvey(schema, o).Widths
	err := work.EachLong(ctx, run.Parts(), func(ctx context.Context, _, part int) error {
		cursor, survey := run.Cursor(), render.NewSurvey(schema, o)
		defer cursor.Rest()
		selection, err := cursor.Select(ctx, part)
		if err != nil {
			return err
		}
		var pieces exec.Pieces
		err = cursor.Read(ctx, part, selection, func(batch *vector.Batch) error {
			return pieces.Each(ctx, batch, func(piece *vector.Batch) error {
				survey.Add(piece)
				_, err := render.CheckWidths(survey.Widths)
				return err
			})
		})
		mu.Lock()
		defer mu.Unlock()
		for i, width := range survey.Widths {
			widths[i] = max(widths[i], width)
		}
		return err
	})
	return widths, err
}
