package sorter

import (
	"slices"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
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
