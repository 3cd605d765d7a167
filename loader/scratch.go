package loader

import (
	"cmp"
	"context"
	"io"

	"example.com/tablefs/format"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/scratch"
)

// scratchTarget holds the files that a sorted load first writes in the order of arrival. They are never synced,
// and as data files they have checksums of their own.
type scratchTarget struct {
	create scratch.Create
}

type scratchFile struct {
	disk.File
	io.Writer
}

func (t scratchTarget) Create() (DataFile, error) {
	file, err := t.create()
	if err != nil {
		return nil, err
	}
	return &scratchFile{file, io.NewOffsetWriter(file, 0)}, nil
}

func (scratchTarget) Remove(file DataFile) error { return file.(*scratchFile).Close() }

// inTwoSteps has write make unsorted files, and then arranges their rows if the request has an order.
// The order waits for the end because it is that of the final types.
func (r *Request) inTwoSteps(ctx context.Context, write func(Request) (*Result, error)) (*Result, error) {
	r.Options.BlockBytes = cmp.Or(r.Options.BlockBytes, blockBytesFor(r.Budget))
	if !r.Options.Order.movesRows() {
		return write(*r)
	}
	unsorted, files := *r, &ledger{Target: scratchTarget{r.Scratch}}
	defer func() { _ = files.removeAll() }() // they have no names, so nothing can be left behind
	unsorted.Target, unsorted.Options.Format.Codec = files, format.Uncompressed
	result, err := write(unsorted)
	if err != nil || result.Rows == 0 {
		return result, err
	}
	result.Files, err = r.arrange(ctx, result.Schema, result.Files)
	return result, err
}
