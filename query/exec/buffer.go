package exec

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/parquet-go/bitpack/unsafecast"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/work"
)

// BatchRows is the usual most rows of a batch.
const BatchRows = 2048

const (
	// blockBytes bounds what a worker gathers before it is stored.
	blockBytes = 64 << 10
	// keptBytes bounds the arrays that a worker keeps for its next block. There may be many buffers.
	keptBytes     = 512 << 10
	blocksPerPart = 16
	wideColumns   = 500
)

// Buffer holds copies of rows: in memory while the budget has room, and in a scratch
// file after that. It never waits for memory. Rows keep their order only within one worker.
type Buffer struct {
	env     *Env
	columns []Column
	workers []gatherer
	store   *scratch.File

	mu     sync.Mutex
	blocks []block
	rows   int64
}

// gatherer is the rows of one worker that are not yet in a block.
type gatherer struct {
	part    int
	rows    int
	vectors []vector.Vector
	taken   vector.Vector
	packed  []byte
	pieces  Pieces
}

// NewBuffer returns an empty buffer for some columns. It must be closed.
func NewBuffer(env *Env, columns []Column) *Buffer {
	return &Buffer{env: env, columns: columns, workers: make([]gatherer, work.Cores()), store: env.NewFile()}
}

// OnDisk makes the buffer spill from its first row, and returns it.
func (b *Buffer) OnDisk() *Buffer {
	b.store.Room = nil
	return b
}

// Append copies the buffer's columns of a batch. Different workers may call it at once.
// Rows are read back in the order of their parts.
func (b *Buffer) Append(ctx context.Context, worker, part int, batch *vector.Batch) error {
	return b.workers[worker].pieces.EachOf(ctx, b.columns, batch, func(piece *vector.Batch) error {
		return b.add(worker, part, piece, nil, piece.Rows)
	})
}

func (b *Buffer) add(worker, part int, batch *vector.Batch, rows []uint32, n int) error {
	if n == 0 {
		return nil
	}
	g := &b.workers[worker]
	if g.part != part || g.rows+n > BatchRows {
		if err := b.seal(g); err != nil {
			return err
		}
	}
	if g.part = part; len(b.columns) > wideColumns {
		return b.addWide(g, batch, rows, n)
	} else if g.vectors == nil {
		g.vectors = make([]vector.Vector, len(b.columns))
	}
	size := 0
	for i, column := range b.columns {
		src := g.take(column, batch, rows)
		if g.rows == 0 {
			g.vectors[i].Reset(column.Type(), 0)
		}
		g.vectors[i].Extend(src)
		size += g.vectors[i].Size()
	}
	g.taken.Data = nil // it is the batch's
	if g.rows += n; size < blockBytes {
		return nil
	}
	err := b.seal(g)
	if size > keptBytes {
		g.vectors, g.packed = nil, nil
	}
	return err
}

func (b *Buffer) seal(g *gatherer) error {
	if g.rows == 0 {
		return nil
	}
	g.packed = g.packed[:0]
	for i := range g.vectors {
		g.packed = pack(g.packed, &g.vectors[i])
	}
	return b.put(g)
}

// addWide stores rows at once, since a vector for each column would take more than they do.
func (b *Buffer) addWide(g *gatherer, batch *vector.Batch, rows []uint32, n int) error {
	var spare vector.Vector
	g.packed, g.rows = g.packed[:0], n
	for _, column := range b.columns {
		g.packed = packCopy(g.packed, g.take(column, batch, rows), &spare)
	}
	defer func() { g.packed, g.taken.Data = nil, nil }()
	return b.put(g)
}

func (g *gatherer) take(column Column, batch *vector.Batch, rows []uint32) *vector.Vector {
	if rows == nil {
		return batch.Columns[column.Index]
	}
	g.taken.Take(batch.Columns[column.Index], rows)
	return &g.taken
}

func (b *Buffer) put(g *gatherer) error {
	stored, err := b.store.Put(g.packed)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.blocks, b.rows, g.rows = append(b.blocks, block{Block: stored, part: g.part, rows: g.rows}), b.rows+int64(g.rows), 0
	return nil
}

// Rows counts the rows. No worker may be appending.
func (b *Buffer) Rows() int64 {
	rows := b.rows
	for i := range b.workers {
		rows += int64(b.workers[i].rows)
	}
	return rows
}

// Bytes is about the size of the rows. No worker may be appending.
func (b *Buffer) Bytes() int64 {
	// A column of nulls is stored in no space, but takes as much as any when it is read.
	size := max(b.store.Size(), 8*b.rows*int64(len(b.columns)))
	for _, g := range b.workers {
		for i := 0; i < len(g.vectors) && g.rows > 0; i++ {
			size += int64(g.vectors[i].Size())
		}
	}
	return size
}

// finish stores what the workers have gathered, and puts the blocks in order.
func (b *Buffer) finish() error {
	for i := range b.workers {
		if err := b.seal(&b.workers[i]); err != nil {
			return err
		}
		b.workers[i] = gatherer{}
	}
	slices.SortStableFunc(b.blocks, func(x, y block) int { return cmp.Compare(x.part, y.part) })
	return nil
}

// Stream reads the rows, once all have been appended. It may be called again for
// another pass. Closing the stream leaves the buffer open.
func (b *Buffer) Stream() Stream { return &bufferStream{buffer: b} }

// Close frees the memory and the scratch file. It may be called twice.
func (b *Buffer) Close() {
	b.store.Close()
	b.blocks, b.workers = nil, nil
}

// pack appends the arrays of a vector as they lie in memory, each after its length, or only the
// length of one that is all nulls. Only the process that packed them reads them.
func pack(dst []byte, v *vector.Vector) []byte {
	if v.AllNull() {
		return binary.LittleEndian.AppendUint32(dst, uint32(v.Len())|onlyNulls)
	}
	return packArray(packArray(packArray(packArray(packArray(dst, v.Nulls), v.Ints), v.High), v.Spans), v.Data)
}

const onlyNulls = 1 << 31

// packCopy is pack for a vector that borrows its text.
func packCopy(dst []byte, v, spare *vector.Vector) []byte {
	if v.Type.IsText() {
		spare.Reset(v.Type, 0)
		spare.Extend(v)
		v = spare
	}
	return pack(dst, v)
}

func packArray[T any](dst []byte, array []T) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(array))), unsafecast.Slice[byte](array)...)
}

// unpack fills a vector, which borrows its text from data, and returns the rest of data.
func unpack(v *vector.Vector, t types.Type, data []byte) []byte {
	if head := binary.LittleEndian.Uint32(data); head&onlyNulls != 0 {
		v.Fill(t, types.NullValue, int(head&^onlyNulls))
		return data[4:]
	}
	v.Reset(t, 0)
	data = unpackArray(&v.Spans, unpackArray(&v.High, unpackArray(&v.Ints, unpackArray(&v.Nulls, data))))
	end := 4 + binary.LittleEndian.Uint32(data)
	v.Data = data[4:end:end]
	return data[end:]
}

func unpackArray[T any](array *[]T, data []byte) []byte {
	*array = vector.Resize(*array, int(binary.LittleEndian.Uint32(data)))
	return data[4+copy(unsafecast.Slice[byte](*array), data[4:]):]
}
