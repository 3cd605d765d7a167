package sorter

import (
	"encoding/binary"
	"slices"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
)

// Run is some sorted rows, which are read a column at a time.
type Run struct {
	sorter *Sorter
	parts  []Part
	order  []uint32
	ordering

	selected *Column
	other    Column // the selected column, unless that is a key
	fetched  []byte // the spilled pieces among parts
	packer
}

var spareRuns memory.Pool[Run]

func (s *Sorter) newRun() *Run {
	r := spareRuns.Get()
	r.sorter, r.keys = s, s.Keys
	return r
}

func (r *Run) release() {
	clear(r.parts)
	r.sorter, r.keys, r.parts = nil, nil, r.parts[:0]
	spareRuns.Put(r)
}

// open takes the parts, and fetches each spilled one with a single read.
func (r *Run) open(parts []Part) error {
	var total int64
	for _, part := range parts {
		if p, ok := part.(*piece); ok && p.block.OnDisk() {
			total += p.Bytes()
		}
	}
	r.fetched = vector.Resize(r.fetched, int(total))
	free := r.fetched
	for _, part := range parts {
		if p, ok := part.(*piece); ok {
			held, err := p.fetch(free)
			if err != nil {
				return err
			}
			if part = held; p.block.OnDisk() {
				free = free[p.Bytes():]
			}
		}
		r.parts = append(r.parts, part)
	}
	return nil
}

func (r *Run) read(column int, to *Column) error {
	to.reset(r.sorter.Types[column], &r.sorter.dictionaries[column])
	to.sorter = r.sorter
	for _, part := range r.parts {
		to.translated = nil
		if err := part.Read(column, to); err != nil {
			return err
		}
	}
	return nil
}

func (r *Run) readKeys() error {
	r.columns = vector.Resize(r.columns, len(r.keys))
	for k, key := range r.keys {
		if err := r.read(key.Column, &r.columns[k]); err != nil {
			return err
		}
		r.columns[k].spellOut()
	}
	return nil
}

func (r *Run) sort() error {
	if err := r.readKeys(); err != nil {
		return err
	}
	r.order = identity(r.order, int(sizeOf(r.parts...).rows))
	r.ordering.sort(r.order)
	return nil
}

// Rows is the number of rows.
func (r *Run) Rows() int { return len(r.order) }

// Bytes is about the size of the rows.
func (r *Run) Bytes() int64 { return sizeOf(r.parts...).bytes }

// Select chooses the column that Take reads. For a key it costs nothing.
func (r *Run) Select(column int) error {
	if k := slices.IndexFunc(r.keys, func(key Key) bool { return key.Column == column }); k >= 0 {
		r.selected = &r.columns[k]
		return nil
	}
	r.selected = &r.other
	err := r.read(column, r.selected)
	if r.other.coded {
		r.other.entries = r.other.dictionary.entries()
	}
	return err
}

// Take makes dst hold some rows of the selected column. Text is borrowed until the next Select.
func (r *Run) Take(dst *vector.Vector, from, to int) {
	c, rows := r.selected, r.order[from:to]
	if !c.coded {
		dst.Reset(c.values.Type, 0)
		dst.Take(&c.values, rows)
		return
	}
	dst.Reset(c.values.Type, len(rows))
	dst.Nulls, dst.Codes = vector.Gather(dst.Nulls, c.values.Nulls, rows), vector.Resize(dst.Codes, len(rows))
	dst.Dictionary, dst.Data = c.entries, c.entries.Data
	all, entries, codes, spans := c.values.Ints, c.entries.Spans, dst.Codes[:len(rows)], dst.Spans[:len(rows)]
	for i, row := range rows {
		code := all[row]
		codes[i], spans[i] = code, entries[code]
	}
}

func identity(dst []uint32, n int) []uint32 {
	dst = vector.Resize(dst, n)
	for i := range dst {
		dst[i] = uint32(i)
	}
	return dst
}

// piece is packed rows: where each column starts and where the last ends (4 bytes each), then the columns.
type piece struct {
	rows  int
	file  *scratch.File
	block scratch.Block
	data  []byte // set by fetch
}

func (p *piece) Rows() int { return p.rows }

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
