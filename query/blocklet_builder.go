package query

import (
	"example.com/tablefs/format"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/plan"
)

// blockletBuilder encodes the rows of one worker.
type blockletBuilder struct {
	rows, bytes int
	page        []vector.Vector // the rows that are not yet encoded
	encoders    []format.ChunkEncoder
	pieces      exec.Pieces
}

func (b *blockletBuilder) start(columns []plan.Column) {
	b.page, b.encoders = vector.Resize(b.page, len(columns)), vector.Resize(b.encoders, len(columns))
	for i, column := range columns {
		b.page[i].Reset(column.Type(), 0)
		b.encoders[i].Reset(column.Column.ID, column.Type(), temporaryOptions)
	}
}

func (b *blockletBuilder) gather(columns []plan.Column, batch *vector.Batch, from, n int) {
	for i, column := range columns {
		before := b.page[i].Size()
		b.page[i].ExtendRange(batch.Columns[column.Index], from, from+n)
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

func (b *blockletBuilder) add(columns []plan.Column, batch *vector.Batch) {
	if b.rows == 0 {
		b.start(columns)
	}
	for done := 0; done < batch.Rows; {
		n := min(batch.Rows-done, format.PageRows-b.rows%format.PageRows)
		b.gather(columns, batch, done, n)
		if done += n; b.rows%format.PageRows == 0 {
			b.encodePage()
		}
	}
}

// finish returns a blocklet, which is valid until the next rows are added.
func (b *blockletBuilder) finish() (rows int, chunks []format.Chunk) {
	if rows, b.rows, b.bytes = b.rows, 0, 0; rows%format.PageRows != 0 {
		b.encodePage()
	}
	chunks = make([]format.Chunk, len(b.encoders))
	for i := range chunks {
		chunks[i] = b.encoders[i].Finish()
	}
	return rows, chunks
}
