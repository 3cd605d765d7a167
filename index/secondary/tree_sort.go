package secondary

import (
	"context"

	"example.com/tablefs/format/sorter"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
)

// entries is some of a tree's keys, as bytes and in order, with their rows.
type entries struct {
	keys []byte
	ends []uint32 // 0, then where each key ends
	rows []int64
}

// The columns that the sorter sees.
const (
	valueColumn = iota
	rowColumn
)

var rowType = types.Of(types.BigInt)

// sortEntries passes on the column's entries in order. Nulls have none.
func (s *source) sortEntries(ctx context.Context, take func(*entries) error) error {
	valueType, held := s.Column.Type, memory.NewShare(s.Memory/2)
	if valueType.Kind == types.Double { // its two zeros have different keys
		valueType = rowType
	}
	sorting := sorter.New(sorter.Options{
		Types: []types.Type{valueType, rowType}, Keys: []sorter.Key{{Column: valueColumn}}, Memory: memory.NewShare(s.Memory / 2),
		Scratch: func() *scratch.File {
			return &scratch.File{Create: s.Scratch, Room: &memory.Allowance{Share: held, Most: held.Limit()}}
		},
	})
	defer sorting.Close()
	var parts []sorter.Part
	for page := range s.pages() {
		blocklet, within := s.locate(page)
		chunk, err := s.File.ChunkOf(blocklet, s.Column)
		if err != nil {
			return err
		}
		if stats := chunk.PageStats(within); stats.HasValues() {
			parts = append(parts, &pagePart{s, page, stats.Rows, min(stats.Width, maxKeyBytes*stats.Rows) + 8*stats.Rows})
		}
	}
	return sorting.Sort(ctx, parts, func(run *sorter.Run) (func() error, error) {
		sorted, err := entriesOf(run)
		return func() error { return take(sorted) }, err
	})
}

func entriesOf(run *sorter.Run) (*entries, error) {
	var values, rows vector.Vector
	for column, v := range []*vector.Vector{valueColumn: &values, rowColumn: &rows} {
		if err := run.Select(column); err != nil {
			return nil, err
		}
		run.Take(v, 0, run.Rows())
	}
	n, text := run.Rows()-values.CountNulls(), values.Type.IsText() // nulls come last
	e := &entries{keys: make([]byte, 0, n*headBytes+len(values.Data)), ends: make([]uint32, n+1), rows: rows.Ints[:n]}
	for i := range n {
		if text {
			e.keys = textKey(values.Bytes(i)).appendTo(e.keys)
		} else {
			e.keys = numberKey(values.Ints[i], highOf(&values, i)).appendTo(e.keys)
		}
		e.ends[i+1] = uint32(len(e.keys))
	}
	return e, nil
}

// pagePart is a page as the sorter reads it.
type pagePart struct {
	source      *source
	page        int
	rows, bytes int64
}

var spareWorkers memory.Pool[worker]

func (p *pagePart) Rows() int    { return int(p.rows) }
func (p *pagePart) Bytes() int64 { return p.bytes }

func (p *pagePart) Read(column int, to *sorter.Column) error {
	w := spareWorkers.Get()
	defer spareWorkers.Put(w)
	if column == rowColumn {
		w.stored.Reset(rowType, p.Rows())
		for i, first := 0, p.source.span(p.page).Start; i < p.Rows(); i++ {
			w.stored.Ints[i] = first + int64(i)
		}
		to.Append(&w.stored)
		return nil
	}
	v, err := p.source.read(w, p.page, p.source.pages())
	if err != nil {
		return err
	}
	for i, span := range v.Spans {
		v.Spans[i].End = min(span.End, span.Start+maxKeyBytes)
	}
	v.Dictionary = nil // its entries are not cut to the length of a key
	to.Append(v)
	return nil
}
