package views

import (
	"context"
	"sync/atomic"
	"time"

	"example.com/tablefs/query/result"
	"example.com/tablefs/table"
)

// listedResult is the only format in a listing, so that a walk of the tree reads the rows once.
const listedResult = "out.csv"

// resultFile is the rows of a query, on the snapshot of its lookup.
type resultFile struct {
	result.File
	*sharedQuery
}

// sharedQuery lasts until the last file that is open on it closes.
type sharedQuery struct {
	query   *table.Query
	format  result.Format
	sharers atomic.Int32
	unread  unreadResult
}

func (d *queryDir) result(ctx context.Context, format result.Format) (Node, error) {
	q, err := d.bind(ctx)
	if err != nil {
		return nil, err
	}
	return (&sharedQuery{query: q, format: format}).Repeat(), nil
}

func (s *sharedQuery) Repeat() Repeater {
	s.sharers.Add(1)
	return &resultFile{s.unread.open(func() result.File { return s.query.Result(s.format) }), s}
}

func (s *sharedQuery) UnreadSince(t time.Time) bool { return s.unread.since(t) }

func (f *resultFile) Attr() Attr { return Attr{Mode: readableFile, ModTime: f.query.Time()} }

func (f *resultFile) Close() error {
	f.File.Close()
	if f.sharers.Add(-1) == 0 {
		f.unread.hold(nil)
		f.query.Close()
	}
	return nil
}
