package drop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/loader"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/manifest"
)

// Destination says where files go and how they are read.
type Destination struct {
	Intake *Intake
	Table  *segment.Table
	// With overrides the table's properties for these files.
	With Properties
	// Overwrite makes the files replace every row of the table.
	Overwrite bool
	Sender    job.Origin
	// Progress, if set, is told how many of the files' bytes have been read.
	Progress func(bytes int64)
}

// File is an input that is already whole.
type File struct {
	Name    string
	Content io.ReaderAt
	Size    int64

	from *manifest.Kept
}

// Load loads the files in one transaction and returns their records. The caller
// still has the files, so a refusal is recorded but keeps no bytes.
func (to Destination) Load(ctx context.Context, files ...File) ([]manifest.Load, error) {
	t := &transaction{to: to}
	loads, cause := t.load(ctx, files)
	if cause == nil || ctx.Err() != nil || len(files) == 0 {
		return loads, cause
	}
	refusal := segment.Write{Operation: "reject"}
	for i, in := range t.inputs {
		record := refused(manifest.Load{File: in.name, Bytes: files[i].Size, Started: in.started, UID: to.Sender.User}, cause)
		if len(files) > 1 && !in.failed {
			record.Note = "its transaction failed: " + record.Note
		}
		refusal.Loads = append(refusal.Loads, segment.NewLoad{Load: record})
	}
	if err := to.Table.Apply(ctx, refusal); err != nil {
		return nil, fmt.Errorf("%w (and loads.csv could not record it: %w)", cause, err)
	}
	return nil, cause
}

// Renamed is a waiting file and the name that it loads under.
type Renamed struct {
	Kept manifest.Kept
	Name string
}

// LoadBatch loads waiting files in one transaction. They go with the commit, or else all stay.
func (to Destination) LoadBatch(ctx context.Context, batch []Renamed) error {
	defer to.Table.Dir.Pool.Reset() // so that the files give their space back
	files := make([]File, len(batch))
	for i, file := range batch {
		content, err := inbox.Of(to.Table).Read(file.Kept)
		if err != nil {
			return err
		}
		files[i] = File{Name: file.Name, Content: content, Size: file.Kept.Size, from: &file.Kept}
	}
	_, err := to.Load(ctx, files...)
	return err
}

func (t *transaction) load(ctx context.Context, files []File) (loads []manifest.Load, err error) {
	err = t.to.Table.Store.Jobs().Run(ctx, job.Load, t.to.Sender, func(ctx context.Context) (err error) {
		loads, err = t.commit(ctx, files)
		return err
	})
	return loads, err
}

func (t *transaction) commit(ctx context.Context, files []File) ([]manifest.Load, error) {
	if len(files) == 0 {
		return nil, fault.Invalid.Errorf("nothing to load: name at least one file")
	}
	to := t.to
	defer t.release()
	for _, file := range files {
		stage := to.Table.NewStage(file.Name, to.Sender.User)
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
func (to Destination) LoadKept(ctx context.Context, kept manifest.Kept, name string) (err error) {
	if kept.Area == manifest.AreaRejected && kept.Size == 0 {
		return fault.BadData.Errorf("none of %q was kept, so there is nothing to retry; send the file again, or remove this one", kept.Name)
	}
	content, err := inbox.Of(to.Table).Open(kept)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, content.Close()) }()
	record := manifest.Load{File: name, Bytes: kept.Size, Started: time.Now(), UID: to.Sender.User}
	_, cause := (&transaction{to: to}).load(ctx, []File{{Name: name, Content: content, Size: kept.Size, from: &kept}})
	if cause == nil || ctx.Err() != nil {
		return cause
	}
	if _, err := inbox.Of(to.Table).RejectKept(ctx, kept, refused(record, cause), cause.Error()); err != nil {
		return fmt.Errorf("%w (and it could not be moved to rejected/: %w)", cause, err)
	}
	return cause
}

func refused(load manifest.Load, cause error) manifest.Load {
	load.Status, load.Note, load.Finished = manifest.Rejected, cause.Error(), time.Now()
	return load
}
