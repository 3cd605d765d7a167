package format

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"example.com/tablefs/format/encoding"
	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/wire"
)

// ChunkInfo is what the footer says of a chunk.
type ChunkInfo struct {
	Type types.Type
	Stats
	renderer     byte // the render.Version that measured Width
	offset       int64
	size         int
	directory    int // bytes at the start of the chunk
	directorySum uint32
}

// WidthHolds reports whether the stored widths are those of the values printed as type t today.
func (c *ChunkInfo) WidthHolds(t types.Type) bool {
	return !c.HasValues() || c.renderer == render.Version && c.Type.StoredAs(t)
}

// Chunk is one column of one blocklet, encoded and ready to be written to any file.
type Chunk struct {
	Column types.ColumnID
	ChunkInfo
	head, body []byte // the directory and what follows it
	err        error  // why the values could not be encoded, which a Writer reports
}

// Size is the chunk's length in bytes.
func (c Chunk) Size() int { return len(c.head) + len(c.body) }

// Clone returns a chunk that shares no buffer with its encoder.
func (c Chunk) Clone() Chunk {
	c.head, c.body = bytes.Clone(c.head), bytes.Clone(c.body)
	return c
}

// ChunkEncoder builds chunks a page at a time. It serves one goroutine.
type ChunkEncoder struct {
	chunk   Chunk
	options Options
	pending codedPages
	nested  shredder
	*pageBuffers
}

// pageBuffers are needed only while a page is encoded. They are pooled, so that
// the encoders of a wide table share a few that stay in the processor's cache.
type pageBuffers struct {
	streams encoding.Encoder
	ruler   render.Ruler
	scaled  encoding.Scaled
	filled  []int64
	codes   []uint32
	nulls   []bool
	laid    vector.Vector
	plain   []byte
}

var spareBuffers = memory.Pool[pageBuffers]{}

func (e *ChunkEncoder) borrowBuffers() { e.pageBuffers = spareBuffers.Get() }

func (e *ChunkEncoder) returnBuffers() {
	if cap(e.plain) <= vector.BatchBytes || cap(e.plain) <= limits.Row.Bytes()/3 {
		spareBuffers.Put(e.pageBuffers)
	}
	e.pageBuffers = nil
}

// Reset starts a chunk.
func (e *ChunkEncoder) Reset(column types.ColumnID, t types.Type, options Options) {
	e.chunk = Chunk{Column: column, ChunkInfo: ChunkInfo{Type: t, renderer: render.Version}, head: e.chunk.head[:0], body: e.chunk.body[:0]}
	e.options = options
	e.nested.reset(t, options)
	if e.pending.open = t.IsText() && !t.IsNested() && !options.NoDictionary; e.pending.open {
		e.pending.reset()
	} else {
		e.chunk.head = wire.AppendCount(e.chunk.head, 0)
	}
}

// AppendPage encodes the next page. Only a chunk's last page may be short.
func (e *ChunkEncoder) AppendPage(v *vector.Vector) {
	if e.chunk.Type.IsNested() {
		e.appendNested(v)
		return
	}
	e.borrowBuffers()
	defer e.returnBuffers()
	if e.pending.open && e.pending.add(v, e.options.keepDictionary, &e.laid) {
		return
	}
	e.closeDictionary()
	stats := Stats{Rows: int64(v.Len()), Nulls: int64(v.CountNulls())}
	page, kind := e.startPage(v.Nulls, &stats), textLayout
	switch {
	case !stats.HasValues():
	case v.Type.IsText():
		page = e.appendText(page, v)
		stats.setTextBounds(textBounds(&e.laid))
		stats.Width = int64(e.ruler.Values(&e.laid))
	default:
		page, kind = e.appendNumbers(page, v, &stats)
		stats.Width = int64(e.ruler.Values(v))
	}
	e.finishPage(page, kind, &stats)
}

// Finish returns the chunk, whose bytes are valid until the next Reset.
func (e *ChunkEncoder) Finish() Chunk {
	e.borrowBuffers()
	defer e.returnBuffers()
	e.closeDictionary()
	e.nested.finish(&e.chunk)
	e.chunk.size, e.chunk.directory = e.chunk.Size(), len(e.chunk.head)
	e.chunk.directorySum = checksum(e.chunk.head)
	return e.chunk
}

// startPage leaves room for the layout, and encodes the nulls.
func (e *ChunkEncoder) startPage(nulls []bool, stats *Stats) []byte {
	if !stats.HasValues() {
		return e.plain[:0]
	}
	page := append(e.plain[:0], 0)
	if stats.Nulls == 0 {
		return page
	}
	return e.streams.AppendFlags(page, nulls)
}

func (e *ChunkEncoder) finishPage(page []byte, kind layout, stats *Stats) {
	if len(page) > 0 {
		page[0] = byte(kind)
	}
	e.store(page, kind == textLayout)
	e.chunk.head = stats.appendTo(e.chunk.head, e.chunk.Type)
	e.chunk.Merge(stats)
}

// store adds a block to the body, compressed if that saves an eighth, and its extent to the directory.
func (e *ChunkEncoder) store(plain []byte, isText bool) {
	const leastWorthTrying = 128
	body, codec := e.chunk.body, Uncompressed
	if wanted := e.options.Codec; len(plain) >= leastWorthTrying && (wanted == Zstd || wanted == Snappy && isText) {
		if body = wanted.compress(body, plain); len(body)-len(e.chunk.body) < len(plain)*7/8 {
			codec = wanted
		}
	}
	if codec == Uncompressed {
		body = append(vector.Reserve(body[:len(e.chunk.body)], len(plain)), plain...)
	}
	stored := body[len(e.chunk.body):]
	head := append(wire.AppendCount(e.chunk.head, len(stored)), byte(codec))
	if codec != Uncompressed {
		head = wire.AppendCount(head, len(plain))
	}
	e.chunk.head = binary.LittleEndian.AppendUint32(head, checksum(stored))
	e.chunk.body, e.plain = body, plain
}

func (e *ChunkEncoder) appendStream(dst []byte, values []int64) []byte {
	dst, _, _ = e.streams.AppendInts(dst, values)
	return dst
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }
