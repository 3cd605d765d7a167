package sorter

import (
	"slices"
	"sync"
	"sync/atomic"

	"example.com/tablefs/format/encoding"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

const (
	mostEntries = 1 << 16
	// longestEntry bounds how much a run grows when its codes are spelled out.
	longestEntry  = 256
	entryOverhead = 64
)

// dictionary numbers a column's text for the whole sort. It only grows, so codes stay valid in every piece.
type dictionary struct {
	mu    sync.Mutex
	known encoding.Dictionary
}

// number finds the code of each text, unless the dictionary might grow too large.
func (d *dictionary) number(codes *[]uint32, texts *vector.Vector, spare *atomic.Int64) bool {
	if texts.Len() > mostEntries || slices.ContainsFunc(texts.Spans, func(s vector.Span) bool { return s.Len() > longestEntry }) {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.known.Len()+texts.Len() > mostEntries || spare.Load() <= 0 {
		return false
	}
	if d.known.Len() == 0 {
		d.known.Reset()
	}
	before := d.bytes()
	*codes = vector.Resize(*codes, texts.Len())
	d.known.Number(*codes, texts)
	spare.Add(before - d.bytes())
	return true
}

func (d *dictionary) bytes() int64 {
	return int64(entryOverhead*d.known.Len() + len(d.known.Entries.Data))
}

// entries returns the texts so far. There is always one, for the code of nulls.
func (d *dictionary) entries() *vector.Vector {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.known.Len() == 0 {
		return vector.Of(types.Of(types.String), types.Value{})
	}
	// Readers look past a text's end, where another worker may be adding the next.
	return &vector.Vector{Type: d.known.Entries.Type, Spans: d.known.Entries.Spans, Data: slices.Clip(d.known.Entries.Data)}
}
