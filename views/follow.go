package views

import (
	"context"
	"io"
	"sync/atomic"
	"time"

	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/query/result"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

// followName is never listed, since a walk of the tree would wait at its end for ever.
const followName = "follow.csv"

// followFile is the rows of a query, printed on demand, and then those of later
// loads. These are kept in a scratch file, so that any offset can be read again.
type followFile struct {
	query *engine.Query
	first result.File
	style func(types.Schema) (render.Style, error)

	// lock guards feed. It is a channel so that a caller can give up.
	lock       chan struct{}
	feed       *engine.Feed
	later      *scratch.Stream
	laterBytes atomic.Int64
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
	later := scratch.NewStream(q.Plan.Scratch, nil, scratch.ForScans)
	return &followFile{query: q, later: later, first: q.Result(result.Styled(style)), style: style, lock: make(chan struct{}, 1), feed: feed}, nil
}

func (f *followFile) Follows() {}

func (f *followFile) Attr() vfs.Attr { return vfs.Attr{Mode: vfs.ReadableFile, ModTime: time.Now()} }

func (f *followFile) KnownSize() (int64, bool) { return 0, false }

func (f *followFile) Size(ctx context.Context) (int64, error) {
	size, err := f.first.Size(ctx)
	if err == nil {
		_, err = f.catchUp(ctx)
	}
	return size + f.laterBytes.Load(), err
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
	for off >= f.laterBytes.Load() {
		version, err := f.catchUp(ctx)
		if off < f.laterBytes.Load() {
			break // an error that lasts comes again after these rows
		}
		if err == nil {
			err = f.feed.Await(ctx, version)
		}
		if err != nil {
			return 0, err
		}
	}
	return f.later.ReadAt(p[:min(int64(len(p)), f.laterBytes.Load()-off)], off)
}

// catchUp appends the rows that have arrived, and returns the table's version that it reached.
func (f *followFile) catchUp(ctx context.Context) (uint64, error) {
	select {
	case f.lock <- struct{}{}:
		defer func() { <-f.lock }()
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
	final, err := f.feed.Write(ctx, f.later, f.style)
	f.laterBytes.Store(final)
	return f.feed.Version(), err
}

func (f *followFile) Close() error {
	f.first.Close()
	f.query.Close()
	f.later.Close()
	return nil
}
