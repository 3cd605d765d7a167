package views

import (
	"context"
	"sync/atomic"

	"example.com/tablefs/query/result"
	"example.com/tablefs/table"
)

// resultFile is the rows of a query, on the snapshot of its lookup.
type resultFile struct {
	*result.File
	query *table.Query
	// sharers counts the files that are open on query.
	sharers *atomic.Int32
}

func (d *queryDir) outCSV(ctx context.Context) (Node, error) {
	q, err := d.bind(ctx)
	if err != nil {
		return nil, err
	}
	return newResultFile(q, new(atomic.Int32)), nil
}

func newResultFile(q *table.Query, sharers *atomic.Int32) *resultFile {
	sharers.Add(1)
	return &resultFile{File: result.CSV(q.Plan), query: q, sharers: sharers}
}

func (f *resultFile) Repeat() Repeater { return newResultFile(f.query, f.sharers) }

func (f *resultFile) Attr() Attr { return Attr{Mode: readableFile, ModTime: f.query.Snapshot.Time()} }

func (f *resultFile) Close() error {
	f.File.Close()
	if f.sharers.Add(-1) == 0 {
		f.query.Close()
	}
	return nil
}
