package loader

import (
	"example.com/tablefs/format"
	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/loader/infer"
)

// blocklet is what is remembered of a block once it has been converted.
type blocklet struct {
	csv.Extent
	rows    int
	faults  faults
	guesses []*infer.Chunk // how each column was read; a direct column has one that saw nothing, and so is never stale
}

// staleColumns lists the columns that were not encoded as the final decision reads them.
func (b *blocklet) staleColumns(final *infer.Decision) (columns []int) {
	for column := range b.guesses {
		if !b.guesses[column].Matches(final.Readings[column]) {
			columns = append(columns, column)
		}
	}
	return columns
}

// job carries one block through a pass. Its buffers are reused from load to load.
type job struct {
	blocklet
	number    int   // among the blocks of the pass
	alone     bool  // the block is the whole file
	malformed error // what follows the block's last good row
	skipped   csv.Skipped
	chunks    []format.Chunk

	block         block
	cells, values vector.Vector
	encoders      []format.ChunkEncoder
	bad           []int
}

// jobBytes estimates the memory of a job: the text, its masks and positions, and the encoded columns.
func jobBytes(textBytes, columns int) int64 {
	// A page of short fields takes more as values than as text.
	const perColumn, perPage = 4 << 10, 24 << 10
	return 3*int64(textBytes) + int64(columns)*perColumn + min(2*int64(textBytes), int64(columns)*perPage)
}

// widen makes room for so many columns.
func (j *job) widen(columns int) {
	if missing := columns - len(j.encoders); missing > 0 {
		j.encoders = append(j.encoders, make([]format.ChunkEncoder, missing)...)
	}
	j.chunks = vector.Zeroed(j.chunks, columns)
}

// forget drops all but the buffers.
func (j *job) forget() {
	j.blocklet, j.number, j.alone, j.malformed = blocklet{}, 0, false, nil
	clear(j.chunks)
}

// position numbers a row so that the numbers rise through the file, before the rows of earlier blocks are counted.
func position(block, row int) int64 { return int64(block)<<32 | int64(row) }

func splitPosition(position int64) (block, row int) {
	return int(position >> 32), int(uint32(position))
}
