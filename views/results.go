package views

import (
	"context"
	"sync/atomic"
	"time"

	"example.com/tablefs/query/result"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

const (
	// listedResult is the only format in a listing, so that a walk of the tree reads the rows once.
	listedResult  = "out.csv"
	parquetResult = "out.parquet"
)

// resultFile is the rows of a query, on the snapshot of its lookup.
type resultFile struct {
	result.File
	*sharedQuery
}

// sharedQuery lasts until the last file that is open on it closes.
type sharedQuery struct {
	query   *engine.Query
	format  result.Format
	name    string
	sharers atomic.Int32
	unread  unreadResult
}

func (d *queryDir) result(ctx context.Context, name string, format result.Format) (vfs.Node, error) {
	q, err := d.bind(ctx)
	if err != nil {
		return nil, err
	}
	first := (&sharedQuery{query: q, format: format, name: name}).open()
	if _, buffered := first.File.(*bufferedResult); buffered {
		return repeatableResult{first}, nil
	}
	return first, nil
}

func (s *sharedQuery) open() *resultFile {
	s.sharers.Add(1)
	return &resultFile{s.unread.open(func() result.File { return s.query.Result(s.format) }), s}
}

func (f *resultFile) Attr() vfs.Attr {
	return vfs.Attr{Mode: vfs.ReadableFile, ModTime: f.query.Time()}
}

func (f *resultFile) Close() error {
	f.File.Close()
	if f.sharers.Add(-1) == 0 {
		f.unread.keep(nil)
		f.query.Close()
	}
	return nil
}

// repeatableResult is a result in a format that is written whole.
type repeatableResult struct{ *resultFile }

func (f repeatableResult) Repeat() vfs.Repeater         { return repeatableResult{f.open()} }
func (f repeatableResult) Reopened() bool               { return f.name == parquetResult }
func (f repeatableResult) UnreadSince(t time.Time) bool { return f.unread.since(t) }
