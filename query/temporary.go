package query

import (
	"context"
	"sync"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/scan"
)

// A temporary file is read once or twice, so it is not worth compressing.
var temporaryOptions = format.Options{Codec: format.Uncompressed, NoDictionary: true}

const temporaryBlockletRows, temporaryBlockletBytes = 1 << 16, 2 << 20

// store runs the query into a temporary data file, and opens that.
func (e *execution) store(ctx context.Context) (run *scan.Run, err error) {
	stream, columns := e.result()
	t := &temporary{columns: columns, workers: make([]blockletBuilder, work.Cores())}
	t.file = scratch.NewStream(e.env.Scratch, &resultRoom{memory.Allowance{Share: e.budget.Spare, Free: smallResult}}, scratch.ForScans)
	t.writer = format.NewWriter(t.file, temporaryOptions)
	defer func() {
		if run == nil {
			t.file.Close()
		}
	}()
	if err := e.consume(ctx, stream, t.add); err != nil {
		return nil, err
	}
	for i := range t.workers {
		if err := t.flush(&t.workers[i]); err != nil {
			return nil, err
		}
	}
	footer, err := t.writer.Close(nil)
	if err != nil {
		return nil, err
	}
	cache := e.budget.Cache()
	if t.file.Size() <= smallResult {
		cache = nil
	}
	file, err := format.Open("the temporary file of a query", t.file, footer, cache)
	if err != nil {
		return nil, err
	}
	schema := make(types.Schema, len(columns))
	for i, column := range columns {
		schema[i] = column.Column
	}
	return scan.Stored(schema, file, t.parts, t.file.Close), nil
}

// temporary writes blocklets as workers finish them. Each holds rows of one part
// of the stream, so that they can be put in order afterwards.
type temporary struct {
	columns []plan.Column
	workers []blockletBuilder

	mu     sync.Mutex
	file   *scratch.Stream
	writer *format.Writer
	parts  []int // of each blocklet
}

type blockletBuilder struct {
	part, rows, bytes int
	page              []vector.Vector // the rows that are not yet encoded
	encoders          []format.ChunkEncoder
	taken             vector.Vector
	listed            []uint32
}

func (t *temporary) add(worker, part int, batch *vector.Batch) error {
	b := &t.workers[worker]
	if part != b.part || b.rows >= temporaryBlockletRows || b.bytes >= temporaryBlockletBytes {
		if err := t.flush(b); err != nil {
			return err
		}
		b.part = part
	}
	if b.rows == 0 {
		b.start(t.columns)
	}
	for done := 0; done < batch.Rows; {
		n := min(batch.Rows-done, format.PageRows-b.rows%format.PageRows)
		b.gather(t.columns, batch, done, n)
		if done += n; b.rows%format.PageRows == 0 {
			b.encodePage()
		}
	}
	return nil
}

func (b *blockletBuilder) start(columns []plan.Column) {
	b.page, b.encoders = vector.Resize(b.page, len(columns)), vector.Resize(b.encoders, len(columns))
	for i, column := range columns {
		b.page[i].Reset(column.Type(), 0)
		b.encoders[i].Reset(column.Column.ID, column.Type(), temporaryOptions)
	}
}

func (b *blockletBuilder) gather(columns []plan.Column, batch *vector.Batch, from, n int) {
	b.listed = b.listed[:0]
	for i := 0; i < n && n < batch.Rows; i++ {
		b.listed = append(b.listed, uint32(from+i))
	}
	for i, column := range columns {
		v := batch.Columns[column.Index]
		if n < batch.Rows {
			b.taken.Take(v, b.listed)
			v = &b.taken
		}
		before := b.page[i].Size()
		b.page[i].Extend(v)
		b.bytes += b.page[i].Size() - before
	}
	b.rows += n
}

func (b *blockletBuilder) encodePage() {
	for i := range b.page {
		b.encoders[i].AppendPage(&b.page[i])
		b.page[i].Reset(b.page[i].Type, 0)
	}
}

func (t *temporary) flush(b *blockletBuilder) error {
	rows := b.rows
	if rows == 0 {
		return nil
	}
	if b.rows, b.bytes = 0, 0; rows%format.PageRows != 0 {
		b.encodePage()
	}
	chunks := make([]format.Chunk, len(b.encoders))
	for i := range chunks {
		chunks[i] = b.encoders[i].Finish()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.parts = append(t.parts, b.part)
	return t.writer.WriteBlocklet(rows, chunks)
}

// resultRoom leaves half of the spare memory free, since a slow reader may keep a result for long.
type resultRoom struct{ memory.Allowance }

func (r *resultRoom) Cover(bytes int64) bool {
	if half := r.Share.Limit() / 2; bytes > r.Covered() {
		if !r.Share.TryReserve(half) {
			return false
		}
		defer r.Share.Release(half)
	}
	return r.Allowance.Cover(bytes)
}
