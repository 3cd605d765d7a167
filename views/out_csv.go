package views

import (
	"context"

	"example.com/tablefs/query/result"
	"example.com/tablefs/table"
)

// resultFile is the rows of a query, on the snapshot of its lookup.
type resultFile struct {
	*result.File
	query *table.Query
}

func (d *queryDir) outCSV(ctx context.Context) (Node, error) {
	q, err := d.bind(ctx)
	if err != nil {
		return nil, err
	}
	return &resultFile{File: result.CSV(q.Plan), query: q}, nil
}

func (f *resultFile) Attr() Attr { return Attr{Mode: readableFile, ModTime: f.query.Snapshot.Time()} }

func (f *resultFile) Close() error {
	f.File.Close()
	f.query.Close()
	return nil
}
