package join

import (
	"context"
	"slices"
	"sync"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/plan"
)

// chunk is a copy of some rows of the build side.
type chunk struct {
	part, rows, bytes int
	vectors           []vector.Vector // one to each needed column
}

// chunkOverhead is what a column of a chunk takes however few its rows.
const chunkOverhead = 256

// copyChunk adds a batch to the last chunk if that is small and of the same part, and otherwise as a new
// one. It also returns about how many more bytes the rows will take in a table, indexes included.
func (s *spec) copyChunk(chunks []chunk, part int, batch *vector.Batch) (_ []chunk, cost int64) {
	if last := len(chunks) - 1; last < 0 || chunks[last].part != part || chunks[last].rows >= chunkOverhead || chunks[last].bytes > vector.BatchBytes {
		c := chunk{part: part, vectors: make([]vector.Vector, len(s.build.needed))}
		for i, column := range s.build.needed {
			c.vectors[i].Type = column.Type()
		}
		chunks, cost = append(chunks, c), chunkOverhead*int64(len(c.vectors))
	}
	c, bytes := &chunks[len(chunks)-1], 0
	for i, column := range s.build.needed {
		c.vectors[i].Extend(batch.Columns[column.Index])
		bytes += c.vectors[i].Size()
	}
	cost += s.cost(int64(batch.Rows), int64(bytes-c.bytes))
	c.rows, c.bytes = c.rows+batch.Rows, bytes
	return chunks, cost
}

func (s *spec) cost(rows, bytes int64) int64 {
	index := rows * int64(24+16*len(s.Keys))
	if slices.ContainsFunc(s.keyTypes, types.Type.IsText) {
		index += bytes
	}
	return bytes + index<<s.strict
}

// table is rows of the build side in memory.
type table struct {
	vector.Batch
	keys   []*vector.Vector
	states []uint32 // by row, if any are given alone; set atomically
	equal  *index   // by all keys

	// For IN, by the other keys: the rows whose first key is null, if any, and all rows.
	nullFirst *index
	anyFirst  func() *index
}

// newTable empties the chunks.
func newTable(ctx context.Context, s *spec, chunks []chunk) (*table, error) {
	t := &table{Batch: vector.Batch{Columns: make([]*vector.Vector, s.env.Slots)}}
	for _, c := range chunks {
		t.Rows += c.rows
	}
	err := work.Each(ctx, len(s.build.needed), func(_, i int) error {
		column := s.build.needed[i]
		t.Columns[column.Index] = concatenate(column.Type(), chunks, i, t.Rows)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t, work.Each(ctx, 1, func(_, _ int) error { return t.index(ctx, s) })
}

func concatenate(t types.Type, chunks []chunk, column, rows int) *vector.Vector {
	all := &vector.Vector{Type: t}
	if t.IsText() {
		size := 0
		for _, c := range chunks {
			size += len(c.vectors[column].Data)
		}
		all.Spans, all.Data = make([]vector.Span, 0, rows), make([]byte, 0, size)
	} else {
		all.Ints = make([]int64, 0, rows)
	}
	for _, c := range chunks {
		v, had, base := &c.vectors[column], all.Len(), uint32(len(all.Data))
		all.Nulls = vector.JoinOptional(all.Nulls, had, v.Nulls, c.rows)
		all.High = vector.JoinOptional(all.High, had, v.High, c.rows)
		all.Ints, all.Data = append(all.Ints, v.Ints...), append(all.Data, v.Data...)
		for _, span := range v.Spans {
			all.Spans = append(all.Spans, vector.Span{Start: base + span.Start, End: base + span.End})
		}
		*v = vector.Vector{}
	}
	return all
}

func (t *table) index(ctx context.Context, s *spec) error {
	if err := t.computeKeys(ctx, s); err != nil {
		return err
	}
	if s.build.alone != never {
		t.states = make([]uint32, t.Rows)
	}
	t.equal = newIndex(ctx, s, t, 0, nil)
	if s.strict > 0 {
		if first := t.keys[0]; first.CountNulls() > 0 {
			t.nullFirst = newIndex(ctx, s, t, 1, first.Nulls)
		}
		// It outlives this call's context, and must never be left half made.
		t.anyFirst = sync.OnceValue(func() *index { return newIndex(context.WithoutCancel(ctx), s, t, 1, nil) })
	}
	return ctx.Err()
}

func (t *table) computeKeys(ctx context.Context, s *spec) error {
	var computed []int
	for k, key := range s.build.keys {
		if column, ok := key.(plan.Column); ok && key.Type().Kind != types.Null {
			t.keys = append(t.keys, t.Columns[column.Index])
		} else {
			t.keys, computed = append(t.keys, &vector.Vector{Type: s.keyTypes[k]}), append(computed, k)
		}
	}
	var (
		reader keyReader
		slice  exec.Output
		rows   []uint32
	)
	for start := 0; start < t.Rows && computed != nil && ctx.Err() == nil; start += exec.BatchRows {
		rows = sequence(rows, start, min(start+exec.BatchRows, t.Rows))
		keys, err := reader.read(s, &s.build, slice.Take(s.env, s.build.needed, &t.Batch, rows))
		if err != nil {
			return err
		}
		for _, k := range computed {
			t.keys[k].Extend(keys[k])
		}
	}
	return ctx.Err()
}
