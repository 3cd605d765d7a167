package drop

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/segment"
)

// sampledRows is about how many rows of an earlier load are compared.
const sampledRows = 1 << 16

// overlap counts the sampled rows of two loads, and those that both have.
type overlap struct{ earlier, later, shared int }

// measureOverlap compares values rather than bytes, because a corrected file
// has often been through a spreadsheet, which changes its quotes, line ends and
// column order. It runs only for a name that is sent again, so other loads pay
// nothing for it.
func measureOverlap(ctx context.Context, stored *segment.Segment, load uint64, in *input) (o overlap, err error) {
	earlier, err := findLoad(stored, load)
	if err != nil {
		return o, err
	}
	columns, err := earlier.columns(in.result.Schema)
	if err != nil {
		return o, err
	}
	s := sampler{oneIn: uint64(earlier.rows/sampledRows + 1), columns: columnsIn(columns, in.files)}
	if len(s.columns) == 0 {
		return o, nil
	}
	unmatched := map[uint64]int{}
	if err := earlier.sample(ctx, &s, func(row uint64) { unmatched[row]++; o.earlier++ }); err != nil {
		return o, err
	}
	err = s.each(ctx, in.files, func(row uint64) {
		if o.later++; unmatched[row] > 0 {
			unmatched[row]--
			o.shared++
		}
	})
	return o, err
}

// sampler picks rows by their hash, and so picks the same ones from any file.
type sampler struct {
	columns types.Schema
	oneIn   uint64

	hashes       []uint64
	rows         []uint32
	stored, cast vector.Vector
	scratch      format.Scratch
}

func (s *sampler) each(ctx context.Context, files []*format.File, visit func(hash uint64)) error {
	for _, file := range files {
		for blocklet := range file.Blocklets() {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			s.hashes = vector.Zeroed(s.hashes, file.BlockletRows(blocklet))
			if err := s.addColumns(file, blocklet, nil); err != nil {
				return err
			}
			for _, hash := range s.hashes {
				if hash%s.oneIn == 0 {
					visit(hash)
				}
			}
		}
	}
	return nil
}

// addColumns hashes the rows of some pages of a blocklet; nil means all.
func (s *sampler) addColumns(file *format.File, blocklet int, pages []int) error {
	for _, column := range s.columns {
		if err := s.addColumn(file, blocklet, pages, column); err != nil {
			return err
		}
	}
	return nil
}

func (s *sampler) addColumn(file *format.File, blocklet int, pages []int, column types.Column) error {
	chunk, err := file.Chunk(blocklet, column.ID)
	if err != nil {
		return err
	}
	for i := range file.Pages(blocklet) {
		if pages != nil && !slices.Contains(pages, i) {
			continue
		}
		page, err := chunk.Page(i, nil, &s.scratch)
		if err != nil {
			return err
		}
		if err := s.addRows(s.hashes[i*file.PageRows():], page, nil, column); err != nil {
			return err
		}
	}
	return nil
}

// addRows mixes some rows of a page, or all if rows is nil, into as many hashes.
func (s *sampler) addRows(hashes []uint64, page *format.Page, rows []uint32, column types.Column) error {
	values := &s.stored
	page.Read(values, rows, &s.scratch)
	if !values.Type.StoredAs(column.Type) {
		if err := s.cast.Cast(values, column.Type); err != nil {
			return err
		}
		values = &s.cast
	}
	addValues(hashes, values, uint64(column.ID))
	return nil
}

// addValues mixes a column into its rows' hashes. A null adds nothing.
func addValues(hashes []uint64, values *vector.Vector, seed uint64) {
	var number [8]byte
	for row := range values.Len() {
		switch {
		case values.IsNull(row):
		case values.Type.IsText():
			hashes[row] += xxh3.HashSeed(values.Bytes(row), seed)
		default:
			binary.LittleEndian.PutUint64(number[:], uint64(values.Ints[row]))
			hashes[row] += xxh3.HashSeed(number[:], seed)
		}
	}
}
