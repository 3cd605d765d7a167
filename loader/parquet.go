package loader

import (
	"context"
	"errors"
	"slices"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/parquet"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
)

// parquetReader makes a block of each slice of a Parquet file. A line is a row's number.
type parquetReader struct {
	file     *parquet.File
	columns  []parquet.Column // the file's, without the types of those that hold nothing
	options  *Options
	slices   *parquet.Reader
	upcoming *parquet.Slice
}

func openParquet(_ context.Context, l *load) (reader, error) {
	whole, err := l.input.whole()
	if err != nil {
		return nil, err
	}
	r := &parquetReader{options: &l.Options}
	if r.file, err = parquet.Open(whole, whole.Size()); err != nil {
		return nil, err
	}
	r.file.RoundTimestamps = l.Options.Values.RoundTimestamps
	r.columns = slices.Clone(r.file.Columns)
	// Writers make up a type for a column of nulls, as pandas does DOUBLE, which must not bind later files.
	for i, valueless := range r.file.Valueless(r.options.blockBytes(), r.options.Format.RowsPerPage()) {
		if valueless {
			r.columns[i].Type = types.Of(types.Null)
		}
	}
	r.slices = r.fromStart()
	l.Options.Values.NullValues = nil // the file marks its own nulls
	return r, nil
}

func (r *parquetReader) fromStart() *parquet.Reader {
	return r.file.NewReader(r.options.blockBytes(), r.options.Format.RowsPerPage())
}

func (r *parquetReader) header() header {
	h := header{named: true, line: 1, literal: true}
	for _, column := range r.columns {
		h.names, h.types = append(h.names, column.Name), append(h.types, column.Type)
	}
	return h
}

func (r *parquetReader) await(context.Context) (bytes int, err error) {
	if r.upcoming, err = r.slices.Next(); r.upcoming == nil {
		return 0, err
	}
	return extentOf(r.upcoming).Length, nil
}

// extentOf halves the slice's memory, since a job is given a multiple of its block's length.
func extentOf(s *parquet.Slice) csv.Extent {
	return csv.Extent{Offset: s.First, Length: int(s.Bytes/2) + 1, Line: s.First + 1}
}

func (r *parquetReader) next(spare block) (block, bool, error) {
	return r.block(spare, r.upcoming), r.upcoming.First+int64(r.upcoming.Rows) == r.file.Rows, nil
}

func (r *parquetReader) replay() (rereader, error) {
	again := r.fromStart()
	return func(spare block, at csv.Extent) (block, error) {
		for {
			switch s, err := again.Next(); {
			case err != nil:
				return nil, err
			case s == nil:
				return nil, csv.ErrChanged
			case s.First == at.Offset:
				return r.block(spare, s), nil
			}
		}
	}, nil
}

func (r *parquetReader) notes() []string { return nil }

func (r *parquetReader) block(spare block, s *parquet.Slice) block {
	b := reuse[parquetBlock](spare)
	b.slice, b.columns, b.sieved = s, r.columns, r.options.BadRecords != Fail
	b.flawed = vector.Resize(b.flawed, len(b.columns))
	b.cursors, b.page = vector.Resize(b.cursors, len(b.columns)), vector.Resize(b.page, len(b.columns))
	return b
}

type parquetBlock struct {
	slice      *parquet.Slice
	columns    []parquet.Column
	cursors    []parquet.Cursor
	page       []*vector.Vector
	flawed     [][]flaw // for each column of the page
	sieved     bool     // a flaw is a bad record, and not the end of the file
	start, end int      // of the page, among the slice's rows
}

func (b *parquetBlock) extent() csv.Extent         { return extentOf(b.slice) }
func (b *parquetBlock) fork(block) block           { return b }
func (b *parquetBlock) line(row, _ int) int64      { return b.slice.First + int64(b.start+row) + 1 }
func (b *parquetBlock) skipped() csv.Skipped       { return csv.Skipped{} }
func (b *parquetBlock) hasStrings(column int) bool { return b.columns[column].Type.IsString() }

func (b *parquetBlock) rewind() {
	b.start, b.end = 0, 0
	for i := range b.cursors {
		b.cursors[i].Reset(b.slice, i)
	}
}

func (b *parquetBlock) nextPage(maxRows int) (int, error) {
	b.start, b.end = b.end, min(b.end+maxRows, b.slice.Rows)
	rows := b.end - b.start
	for i := 0; i < len(b.cursors) && rows > 0; i++ {
		values, unfit, err := b.cursors[i].NextTolerant(rows)
		if bad, is := errors.AsType[*parquet.BadValue](err); is {
			return 0, b.cellError(i, *bad)
		} else if err != nil {
			return 0, err
		}
		if len(unfit) > 0 && !b.sieved {
			return 0, &misfit{error: b.cellError(i, unfit[0])}
		}
		b.page[i], b.flawed[i] = values, b.flawed[i][:0]
		for _, cell := range unfit {
			b.flawed[i] = append(b.flawed[i], flaw{cell.Row, cell.Cause, cell.Text})
		}
	}
	return rows, nil
}

func (b *parquetBlock) flaws(column int) []flaw { return b.flawed[column] }

func (b *parquetBlock) cellError(column int, bad parquet.BadValue) error {
	return &csv.Error{Kind: fault.BadData, Line: b.line(bad.Row, column), Column: column + 1, Name: b.columns[column].Name, Cause: bad.Cause}
}

func (b *parquetBlock) column(column int, dst *vector.Vector) {
	if from := b.page[column]; b.columns[column].Type.Kind == types.Null {
		dst.Fill(types.Of(types.String), types.NullValue, from.Len())
	} else {
		dst.Copy(from)
	}
}
