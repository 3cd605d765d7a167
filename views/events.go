package views

import (
	"context"
	"time"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/views/vfs"
)

// eventsFile is the store's latest events, and then those that come while it is open. A read at its end returns at once.
type eventsFile struct {
	follower *event.Follower // guarded by lines
	lines    *growing
}

func (r *rootDir) eventsJSONL(ctx context.Context) (vfs.Node, error) {
	s, origin := r.store.Stored, job.OriginOf(ctx)
	return &eventsFile{s.Events().Follow(origin.User), newGrowing(s.Jobs().New(job.Follow, origin), s.Budget())}, nil
}

func (f *eventsFile) Follows()                    {}
func (f *eventsFile) Attr() vfs.Attr              { return vfs.Attr{Mode: vfs.ReadableFile, ModTime: time.Now()} }
func (f *eventsFile) KnownSize() (int64, bool)    { return 0, false }
func (f *eventsFile) Check(context.Context) error { return nil }

func (f *eventsFile) Size(ctx context.Context) (int64, error) {
	err := f.lines.add(ctx, 0, f.follower.WriteTo)
	return f.lines.size(), err
}

func (f *eventsFile) ReadAt(ctx context.Context, p []byte, off int64) (int, error) {
	if off >= f.lines.size() {
		if err := f.lines.add(ctx, off, f.follower.WriteTo); err != nil {
			return 0, err
		}
	}
	return f.lines.ReadAt(p, off)
}

func (f *eventsFile) Close() error {
	f.follower.Close()
	f.lines.close()
	return nil
}
