package drop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/loader"
	"example.com/tablefs/segment"
)

// Destination says where files go and how they are read.
type Destination struct {
	Intake *Intake
	Table  *segment.Table
	// With overrides the table's properties for these files.
	With Properties
	// UID is the user who sent them.
	UID uint32
	// Progress, if set, is told how many of the files' bytes have been read.
	Progress func(bytes int64)
}

// File is an input that is already whole.
type File struct {
	Name    string
	Content io.ReaderAt
	Size    int64

	from *segment.Kept
}

// Load appends the files in one transaction and returns their records. The
// caller still has the files, so a refused one is not kept.
func (to Destination) Load(ctx context.Context, files ...File) ([]segment.Load, error) {
	if len(files) == 0 {
		return nil, fault.Invalid.Errorf("nothing to load: name at least one file")
	}
	t := &transaction{to: to}
	defer t.release()
	for _, file := range files {
		stage := to.Table.NewStage(file.Name, to.UID)
		defer to.Intake.free(stage)
		t.inputs = append(t.inputs, &input{
			name: file.Name, started: time.Now(), from: file.from,
			source: loader.Complete(file.Content, file.Size), stage: stage,
		})
	}
	if err := t.convert(ctx); err != nil {
		return nil, err
	}
	prepared, err := t.prepare(ctx)
	if err != nil {
		return nil, err
	}
	prepared.Commit()
	return prepared.Loads(), nil
}

// LoadKept loads a waiting or rejected file under a new name. The file goes
// with the commit, or else is rejected; if ctx ends first it stays as it was.
func (to Destination) LoadKept(ctx context.Context, kept segment.Kept, name string) (err error) {
	content, err := to.Table.OpenKept(kept)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, content.Close()) }()
	record := segment.Load{File: name, Bytes: kept.Size, Started: time.Now(), UID: to.UID}
	_, cause := to.Load(ctx, File{Name: name, Content: content, Size: kept.Size, from: &kept})
	if cause == nil || ctx.Err() != nil {
		return cause
	}
	if _, err := to.Table.RejectKept(ctx, kept, refused(record, cause), cause.Error()); err != nil {
		return fmt.Errorf("%w (and it could not be moved to rejected/: %w)", cause, err)
	}
	return cause
}

func refused(load segment.Load, cause error) segment.Load {
	load.Status, load.Note, load.Finished = segment.Rejected, cause.Error(), time.Now()
	return load
}
