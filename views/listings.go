package views

import (
	"context"
	"time"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/listing"
	"example.com/tablefs/views/vfs"
)

// listingFile is rendered when it is first needed, into memory while there is room.
func (r *rootDir) listingFile(ctx context.Context, l listing.Listing, modified time.Time, release func()) *vfs.Text {
	reading := r.store.Stored.Jobs().New(job.Query, job.OriginOf(ctx))
	content := newStream(reading, r.store.Stored.Budget())
	return &vfs.Text{
		Modified: modified,
		Render: func(ctx context.Context) (vfs.Content, error) {
			content.Reset()
			return content, l.WriteCSV(ctx, content)
		},
		Release: func() {
			content.Close()
			reading.Close()
			release()
		},
	}
}

// describing returns the entry of a listing that is rendered from the table as it is now.
func describing(l engine.TableListing) func(*tableDir, context.Context) (vfs.Node, error) {
	return func(d *tableDir, ctx context.Context) (vfs.Node, error) {
		snapshot, err := d.table.Snapshot(ctx)
		if err != nil {
			return nil, err
		}
		return d.root.listingFile(ctx, l.Of(d.table, snapshot), snapshot.Changed(), snapshot.Close), nil
	}
}

// loadsCSV changes without a commit, as files wait and arrive.
func (d *tableDir) loadsCSV(ctx context.Context) (vfs.Node, error) {
	return d.root.listingFile(ctx, engine.LoadsListing.Of(d.table, nil), time.Now(), func() {}), nil
}

func (r *rootDir) tablesCSV(ctx context.Context) (vfs.Node, error) {
	return r.listingFile(ctx, r.store.TablesListing(access.UserOf(ctx)), time.Now(), func() {}), nil
}

func (r *rootDir) runningCSV(ctx context.Context) (vfs.Node, error) {
	return r.listingFile(ctx, r.store.RunningListing(access.UserOf(ctx)), time.Now(), func() {}), nil
}

// newStream returns a place for a file's bytes, which count against a job.
func newStream(j *job.Job, budget *memory.Budget) *scratch.Stream {
	const inMemory = 1 << 20
	return scratch.NewStream(j.CreateScratch, &memory.Allowance{Share: budget.Spare, Most: inMemory}, scratch.ForScans)
}
