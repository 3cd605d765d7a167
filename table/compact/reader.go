package compact

import (
	"errors"
	"iter"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
)

// reader gives the rows that some retained version shows, a page at a time and in stored order.
type reader struct {
	table  *segment.Snapshot
	schema types.Schema
	shown  *manifest.Shown
	gone   *manifest.Finder

	segment *manifest.Segment
	stored  format.RowReader
	kept    []uint32
	batch   vector.Batch
}

func newReader(table *segment.Snapshot, schema types.Schema, shown *manifest.Shown) *reader {
	r := &reader{table: table, schema: schema, shown: shown, gone: shown.Deleted.Finder()}
	for range schema {
		r.batch.Columns = append(r.batch.Columns, new(vector.Vector))
	}
	return r
}

var errStopped = errors.New("the rows are no longer wanted")

func (r *reader) batches(segments []*manifest.Segment) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		for _, s := range segments {
			if err := r.readSegment(s, func() bool { return yield(&r.batch, nil) }); err != nil {
				if !errors.Is(err, errStopped) {
					yield(nil, err)
				}
				return
			}
		}
	}
}

func (r *reader) readSegment(s *manifest.Segment, emit func() bool) error {
	if !r.shown.Needs(s) {
		return nil
	}
	files, err := r.table.Files(s)
	if err != nil {
		return err
	}
	r.segment = s
	for number, file := range files {
		for blocklet := range file.Blocklets() {
			loads, ordinals, err := r.table.Origins(s, number, blocklet)
			if err == nil {
				err = r.stored.Open(file, blocklet, r.schema)
			}
			for page := 0; err == nil && page < file.Pages(blocklet); page++ {
				start := page * file.PageRows()
				end := start + file.PageLen(blocklet, page)
				if err = r.readPage(page, loads[start:end], ordinals[start:end]); err == nil && r.batch.Rows > 0 && !emit() {
					err = errStopped
				}
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) readPage(page int, loads, ordinals []int64) error {
	r.kept = r.kept[:0]
	for row, load := range loads {
		if r.shown.Loads.Contains(uint64(load)) && !r.gone.Has(uint64(load), uint64(ordinals[row])) {
			r.kept = append(r.kept, uint32(row))
		}
	}
	if r.batch.Rows = len(r.kept); r.batch.Rows == 0 {
		return nil
	}
	rows := r.kept
	if len(rows) == len(loads) {
		rows = nil
	}
	for i, column := range r.schema {
		switch to := r.batch.Columns[i]; {
		case column.ID == types.LoadColumn.ID:
			r.gather(to, loads)
		case column.ID == types.RowColumn.ID:
			r.gather(to, ordinals)
		case column.ID == types.FileColumn.ID && !r.segment.Compacted():
			to.Fill(column.Type, types.Value{Text: r.segment.File}, len(r.kept))
		default:
			if err := r.stored.Read(to, i, page, rows, column.Type); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) gather(to *vector.Vector, values []int64) {
	to.Reset(types.Of(types.BigInt), len(r.kept))
	to.Ints = vector.Gather(to.Ints, values, r.kept)
}
