package staging

import (
	"context"
	"fmt"
	"io"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/index/automatic"
	"example.com/tablefs/index/secondary"
	"example.com/tablefs/segment/manifest"
)

// BuildIndexes gives a load's data files the side files that a definition asks
// for, and the bloom filters that pay. A load that fits a log record gets none:
// reading it whole costs about as much as asking an index.
func (d *Draft) BuildIndexes(ctx context.Context, def *manifest.Definition) error {
	if d.fitsInline() {
		return nil
	}
	files, err := d.readBack()
	if err != nil {
		return err
	}
	wanted := def.WantedIndexes()
	for _, w := range wanted {
		if manifest.FindSide(d.sides, w.SideName()) != nil {
			continue
		}
		side, err := d.writeIndex(ctx, d.key, w, files)
		if err != nil {
			return err
		} else if side != nil {
			d.sides = append(d.sides, side)
		}
	}
	if d.surveyed {
		return nil
	}
	indexed := func(column types.Column) bool {
		return slices.ContainsFunc(wanted, func(w manifest.WantedIndex) bool { return w.Column.ID == column.ID && w.Kind != secondary.NGram })
	}
	return automatic.Blooms(ctx, def.Schema, indexed, files, func(job secondary.Job, room int64) (int64, error) {
		d.surveyed = true
		side, err := d.writeSide(d.key, manifest.AutomaticName(job.Column), files, d.builder(ctx, job))
		if side == nil {
			return 0, err
		} else if side.Size <= room {
			d.sides = append(d.sides, side)
		} else {
			d.allFiles()[side.Number].Discard()
		}
		return side.Size, nil
	})
}

func (d *Draft) writeIndex(ctx context.Context, segment manifest.Key, w manifest.WantedIndex, files []*format.File) (*manifest.SideFile, error) {
	side, err := d.writeSide(segment, w.SideName(), files, d.builder(ctx, secondary.Job{Kind: w.Kind, Column: w.Column}))
	if err != nil {
		return nil, fmt.Errorf("cannot build the %s index on %q: %w", w.Kind, w.Column.Name, err)
	}
	return side, nil
}

func (d *Draft) builder(ctx context.Context, job secondary.Job) func(io.Writer, *format.File) error {
	const mostMemory = 64 << 20
	share := d.dir.Budget.Work
	job.Scratch, job.Memory = d.dir.Scratch, min(share.Limit()/2, mostMemory)
	return func(out io.Writer, file *format.File) error {
		if err := share.Reserve(ctx, job.Memory); err != nil {
			return err
		}
		defer share.Release(job.Memory)
		job.File = file
		return secondary.Build(ctx, out, job)
	}
}
