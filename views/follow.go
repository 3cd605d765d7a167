package views

import (
	"cmp"
	"context"
	"io"
	"time"

	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/query/result"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

// followName is never listed, since a walk of the tree would wait at its end for ever.
const followName = "follow.csv"

// followFile is the rows of a query, printed on demand, and then those of later
// loads. These are kept in a scratch file, so that they can be read again.
type followFile struct {
	query *engine.Query
	first result.File
	style func(types.Schema) (render.Style, error)

	job   *job.Job
	feed  *engine.Feed // guarded by later
	later *growing
}

func (d *queryDir) followCSV(ctx context.Context) (vfs.Node, error) {
	if d.table == nil {
		return nil, fault.Invalid.Errorf("a view cannot be followed; read %s under a table's query/", followName)
	}
	q, feed, err := engine.Follow(ctx, d.table, d.steps...)
	if err != nil {
		return nil, err
	}
	style := func(schema types.Schema) (render.Style, error) { return render.Delimited(schema, d.with, ',') }
	running := q.Plan.NewJob()
	return &followFile{query: q, job: running, later: newGrowing(running, q.Plan.Budget()), first: q.Result(result.Styled(style)), style: style, feed: feed}, nil
}

func (f *followFile) Follows() {}

func (f *followFile) Attr() vfs.Attr { return vfs.Attr{Mode: vfs.ReadableFile, ModTime: time.Now()} }

func (f *followFile) KnownSize() (int64, bool) { return 0, false }

func (f *followFile) Size(ctx context.Context) (int64, error) {
	size, err := f.first.Size(ctx)
	if err == nil {
		_, err = f.catchUp(ctx, 0)
	}
	return size + f.later.size(), err
}

func (f *followFile) Check(ctx context.Context) error { return f.first.Check(ctx) }

func (f *followFile) ReadAt(ctx context.Context, p []byte, off int64) (int, error) {
	n, err := f.first.ReadAt(ctx, p, off)
	if err == io.EOF {
		err = nil
	}
	if n > 0 || err != nil || len(p) == 0 {
		return n, err
	}
	size, err := f.first.Size(ctx)
	if err != nil {
		return 0, err
	}
	off -= size
	for off >= f.later.size() {
		version, err := f.catchUp(ctx, off)
		if off < f.later.size() {
			break // an error that lasts comes again after these rows
		}
		if err == nil {
			err = f.job.Do(ctx, func(ctx context.Context) error { return f.feed.Await(ctx, version) })
		}
		if err != nil {
			return 0, err
		}
	}
	n, err = f.later.ReadAt(p, off)
	return n, cmp.Or(f.job.Err(), err)
}

// catchUp appends the rows that have arrived, and returns the table's version that it reached.
func (f *followFile) catchUp(ctx context.Context, reached int64) (version uint64, err error) {
	err = f.job.Do(ctx, func(ctx context.Context) error {
		return f.later.add(ctx, reached, func(dst io.Writer) (int64, error) {
			defer func() { version = f.feed.Version() }()
			return f.feed.Write(ctx, dst, f.style)
		})
	})
	return version, err
}

func (f *followFile) Close() error {
	f.first.Close()
	f.query.Close()
	f.later.close()
	return nil
}
