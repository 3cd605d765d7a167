package sorter

import (
	"encoding/binary"
	"slices"

	"example.com/tablefs/internal/scratch"
)

// piece is packed rows: where each column starts and where the last ends (4 bytes each), then the columns.
type piece struct {
	rows  int
	file  *scratch.File
	block scratch.Block
	data  []byte // set by fetch
}

func (p *piece) Rows() int    { return p.rows }
func (p *piece) Bytes() int64 { return int64(p.block.Size()) }

func (p *piece) Read(column int, to *Column) error {
	if p.rows > 0 {
		bounds := p.data[4*column:]
		to.appendPacked(p.data[binary.LittleEndian.Uint32(bounds):binary.LittleEndian.Uint32(bounds[4:])], p.rows)
	}
	return nil
}

// fetch returns a copy of the piece that can be read. One on disk is held in buffer.
func (p *piece) fetch(buffer []byte) (*piece, error) {
	data, err := p.file.Get(p.block, &buffer)
	return &piece{rows: p.rows, block: p.block, data: data}, err
}

// cut packs the rows between each two cuts as a piece.
func (r *Run) cut(cuts []int, to *scratch.File) ([]piece, error) {
	r.packed, r.ends = slices.Grow(r.packed[:0], int(sizeOf(r.parts...).bytes)), append(r.ends[:0], 0)
	for column := range r.sorter.Types {
		if err := r.Select(column); err != nil {
			return nil, err
		}
		r.packColumn(r.selected, r.order, cuts)
	}
	pieces := make([]piece, len(cuts)-1)
	for i := range pieces {
		if cuts[i] == cuts[i+1] {
			continue
		}
		block, err := to.Put(r.assemble(i, len(pieces), len(r.sorter.Types)))
		if err != nil {
			return nil, err
		}
		pieces[i] = piece{rows: cuts[i+1] - cuts[i], file: to, block: block}
	}
	return pieces, nil
}

func (p *packer) assemble(number, pieces, columns int) []byte {
	data := p.outgoing[:0]
	extend(&data, 4*(columns+1))
	for column := range columns {
		binary.LittleEndian.PutUint32(data[4*column:], uint32(len(data)))
		at := column*pieces + number
		data = append(data, p.packed[p.ends[at]:p.ends[at+1]]...)
	}
	binary.LittleEndian.PutUint32(data[4*columns:], uint32(len(data)))
	p.outgoing = data
	return data
}
