package engine

import (
	"context"
	"io"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/drop"
)

// LoadOptions adjusts one load.
type LoadOptions struct {
	// With overrides the table's reading properties.
	With drop.Properties
	// Overwrite replaces every row of the table instead of appending.
	Overwrite bool
	// Progress, if set, is told how many bytes have been read, and of how many.
	Progress func(done, total int64)
}

// LoadFiles appends files of the host, all or none, and returns a record of each.
func (t *Table) LoadFiles(ctx context.Context, paths []string, options LoadOptions) ([]manifest.Load, error) {
	inputs := newHostFiles(t.Store.Stored)
	defer inputs.close()
	for _, path := range paths {
		if err := inputs.open(path); err != nil {
			return nil, err
		}
	}
	return t.load(ctx, inputs.files, options)
}

// Load appends what a reader yields, as a file of the given name.
func (t *Table) Load(ctx context.Context, name string, content io.Reader, options LoadOptions) (manifest.Load, error) {
	inputs := newHostFiles(t.Store.Stored)
	defer inputs.close()
	if err := inputs.copy(name, content); err != nil {
		return manifest.Load{}, err
	}
	loads, err := t.load(ctx, inputs.files, options)
	if err != nil {
		return manifest.Load{}, err
	}
	return loads[0], nil
}

func (t *Table) load(ctx context.Context, files []drop.File, options LoadOptions) ([]manifest.Load, error) {
	to, err := t.Destination(access.UserOf(ctx), options.With)
	if err != nil {
		return nil, err
	}
	to.Overwrite = options.Overwrite
	if options.Progress != nil {
		var total int64
		for _, file := range files {
			total += file.Size
		}
		to.Progress = func(done int64) { options.Progress(done, total) }
	}
	return to.Load(ctx, files...)
}
