package sorter

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/fault"
)

// piece is packed rows: where each column starts and where the last ends (4 bytes each), then the columns.
type piece struct {
	rows, size int
	data       []byte // nil while the piece is only in the spill
	spill      *spill
	offset     int64
	sum        uint64
}

func (p *piece) Rows() int    { return p.rows }
func (p *piece) Bytes() int64 { return int64(p.size) }

func (p *piece) Read(column int, to *Column) error {
	if p.rows > 0 {
		bounds := p.data[4*column:]
		to.appendPacked(p.data[binary.LittleEndian.Uint32(bounds):binary.LittleEndian.Uint32(bounds[4:])], p.rows)
	}
	return nil
}

// fetch returns a copy of the piece that is held in buffer.
func (p *piece) fetch(buffer []byte) (*piece, error) {
	if p.rows == 0 {
		return p, nil
	}
	if n, err := p.spill.file.ReadAt(buffer, p.offset); n < len(buffer) {
		return nil, fmt.Errorf("cannot read back the scratch file of a sort: %w", err)
	}
	if xxh3.Hash(buffer) != p.sum {
		return nil, fault.Damaged.Errorf("the scratch file of a sort fails its checksum; check the disk and try again")
	}
	return &piece{rows: p.rows, size: p.size, data: buffer}, nil
}

// cut packs the rows between each two cuts as a piece. With mayHold, pieces stay in memory while the sorter has some to spare.
func (r *Run) cut(cuts []int, to *spill, mayHold bool) ([]piece, error) {
	r.packed, r.ends = slices.Grow(r.packed[:0], int(sizeOf(r.parts...).bytes)), append(r.ends[:0], 0)
	if mayHold {
		r.keys = nil // they have not been read
	}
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
		data := r.assemble(i, len(pieces), len(r.sorter.Types))
		p := &pieces[i]
		if p.rows, p.size = cuts[i+1]-cuts[i], len(data); mayHold && r.sorter.spare.Load() > r.sorter.RunBytes/2 {
			r.sorter.spare.Add(-p.Bytes())
			p.data = bytes.Clone(data)
		} else if err := to.write(p, data); err != nil {
			return nil, fmt.Errorf("cannot write the scratch file of a sort: %w", err)
		}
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

// spill is a scratch file, created when it is first needed.
type spill struct {
	create func() (File, error)

	mu   sync.Mutex
	file File
	size int64
}

func (s *spill) write(p *piece, data []byte) (err error) {
	if p.offset, err = s.allot(len(data)); err != nil {
		return err
	}
	p.spill, p.sum = s, xxh3.Hash(data)
	_, err = s.file.WriteAt(data, p.offset)
	return err
}

func (s *spill) allot(n int) (offset int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		file, err := s.create()
		if err != nil {
			return 0, err
		}
		s.file = file
	}
	s.size += int64(n)
	return s.size - int64(n), nil
}

func (s *spill) close() {
	if s.file != nil {
		_ = s.file.Close() // its content is no longer needed
	}
}
