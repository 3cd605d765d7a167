package drop

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// sampler hashes the rows of data files.
type sampler struct {
	columns types.Schema
	// mix, if set, takes the place of addValues.
	mix func(hashes []uint64, values *vector.Vector, column types.ColumnID)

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
				visit(hash)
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
	if s.mix != nil {
		s.mix(hashes, values, column.ID)
	} else {
		addValues(hashes, values, uint64(column.ID))
	}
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
