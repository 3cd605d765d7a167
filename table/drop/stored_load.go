package drop

import (
	"context"
	"slices"
	"sync/atomic"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/segment"
)

// storedLoad is the rows of a load, which may share their segment with others.
type storedLoad struct {
	files  []*format.File
	rows   int64
	pieces []piece // nil if the files hold nothing else
}

// piece is a load's rows in one blocklet of a compacted segment.
type piece struct {
	file     *format.File
	blocklet int
	pages    []int
	rows     []int
}

func findLoad(table *segment.Snapshot, id uint64) (l storedLoad, err error) {
	stored := table.SegmentOf(id)
	if l.files, err = table.Files(stored); err != nil || !stored.Compacted() {
		l.rows = stored.Rows
		return l, err
	}
	l.pieces = []piece{}
	var s sampler
	for _, file := range l.files {
		for blocklet := range file.Blocklets() {
			p := piece{file: file, blocklet: blocklet}
			if err := p.find(int64(id), &s); err != nil {
				return l, err
			}
			if len(p.rows) > 0 {
				l.pieces, l.rows = append(l.pieces, p), l.rows+int64(len(p.rows))
			}
		}
	}
	return l, nil
}

func (p *piece) find(load int64, s *sampler) error {
	chunk, err := p.file.Chunk(p.blocklet, types.LoadColumn.ID)
	if err != nil {
		return err
	}
	for number := range p.file.Pages(p.blocklet) {
		if stats := chunk.PageStats(number); load < stats.Min.Int || load > stats.Max.Int {
			continue
		}
		page, err := chunk.Page(number, nil, &s.scratch)
		if err != nil {
			return err
		}
		page.Read(&s.stored, nil, &s.scratch)
		before := len(p.rows)
		for row, id := range s.stored.Ints {
			if id == load {
				p.rows = append(p.rows, number*p.file.PageRows()+row)
			}
		}
		if len(p.rows) > before {
			p.pages = append(p.pages, number)
		}
	}
	return nil
}

// columns returns the columns of a schema in which the load has a value.
func (l storedLoad) columns(schema types.Schema) (columns types.Schema, err error) {
	if l.pieces == nil {
		return columnsIn(schema, l.files), nil
	}
	for _, column := range columnsIn(schema, l.files) {
		s, valued := sampler{columns: types.Schema{column}}, false
		if err := s.eachPiece(context.Background(), l.pieces, func(hash uint64) { valued = valued || hash != 0 }); err != nil {
			return nil, err
		}
		if valued {
			columns = append(columns, column)
		}
	}
	return columns, nil
}

func (in *input) rows() storedLoad { return storedLoad{files: in.files, rows: in.result.Rows} }

func (l storedLoad) each(ctx context.Context, s *sampler, visit func(hash uint64)) error {
	if l.pieces == nil {
		return s.each(ctx, l.files, visit)
	}
	return s.eachPiece(ctx, l.pieces, visit)
}

// sketch takes the columns that l.columns gave.
func (l storedLoad) sketch(columns types.Schema) (sketch, error) {
	if l.pieces == nil {
		return sketchOf(columns, l.files, l.rows)
	}
	s, result, picks, row := sampler{columns: columns}, sketch{shape: shapeOf(columns)}, pickRows(l.rows), int64(0)
	err := s.eachPiece(context.Background(), l.pieces, func(hash uint64) {
		if slices.Contains(picks, row) {
			result.rows = append(result.rows, uint32(hash))
		}
		row++
	})
	return result, err
}

// eachPiece visits every row of the pieces.
func (s *sampler) eachPiece(ctx context.Context, pieces []piece, visit func(hash uint64)) error {
	for _, p := range pieces {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		s.hashes = vector.Resize(s.hashes, p.file.BlockletRows(p.blocklet))
		for _, row := range p.rows {
			s.hashes[row] = 0
		}
		if err := s.addColumns(p.file, p.blocklet, p.pages); err != nil {
			return err
		}
		for _, row := range p.rows {
			visit(s.hashes[row])
		}
	}
	return nil
}

// storedBounds tells a load whether a column of the table can widen to DOUBLE.
type storedBounds struct {
	table *segment.Snapshot
	// reliedOn means that the load is void if the table gains rows before it commits.
	reliedOn atomic.Bool
}

// fitDouble reports whether no value of an exact column has more digits than a DOUBLE is sure to keep.
func (b *storedBounds) fitDouble(column types.Column) bool {
	const doubleDigits = 15
	stats, err := b.table.Index().Stats(column)
	short := types.DecimalOf(doubleDigits, 0)
	fits := err == nil && (!stats.HasValues() || !stats.Loose && short.Holds(stats.Min) && short.Holds(stats.Max))
	if fits {
		b.reliedOn.Store(true)
	}
	return fits
}
