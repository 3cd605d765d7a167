package format

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/wire"
)

const (
	magic = "TFSDATA\n"
	// Version is the newest format that this package reads, and the one it writes.
	Version = 1

	headerSize  = len(magic) + 4
	trailerSize = 4 + len(magic)
)

func appendHeader(dst []byte) []byte {
	return binary.LittleEndian.AppendUint32(append(dst, magic...), Version)
}

// Writer writes one data file from front to back.
type Writer struct {
	// Spill, if set, takes what a wide file has to keep for its footer. It must have no room in memory.
	Spill *scratch.File

	out       io.Writer
	options   Options
	unwritten []byte // small pieces, gathered to save system calls
	size      int64
	blocklets []int // rows in each
	columns   map[types.ColumnID]*columnEntries

	arrangement Arrangement
	placements  entryWriter
	runs        []int // the first blocklet of each
	last        Placement
	leaf        []byte
	entryBytes  int // that are not spilled
}

// columnEntries is one column's part of the footer.
type columnEntries struct {
	entryWriter
	totals []ChunkInfo
}

// NewWriter starts a file whose chunks are encoded with the given options.
func NewWriter(out io.Writer, options Options) *Writer {
	return &Writer{out: out, options: options, unwritten: appendHeader(nil), size: int64(headerSize), columns: map[types.ColumnID]*columnEntries{}}
}

// Size is the file's length so far.
func (w *Writer) Size() int64 { return w.size }

// WriteBlocklet adds rows. A column that has no chunk here is null in them.
func (w *Writer) WriteBlocklet(rows int, chunks []Chunk) error {
	if rows < 1 || rows > MaxBlockletRows {
		return fmt.Errorf("a blocklet cannot hold %d rows", rows)
	}
	for _, chunk := range chunks {
		if chunk.err != nil {
			return chunk.err
		}
		if chunk.Rows != int64(rows) || chunk.Size() > maxChunkBytes {
			return fmt.Errorf("a chunk of %d rows and %d bytes does not fit a blocklet of %d rows", chunk.Rows, chunk.Size(), rows)
		}
		if !chunk.HasValues() {
			continue
		}
		chunk.offset = w.size
		w.record(chunk.Column, &chunk.ChunkInfo)
		if err := w.write(chunk.head, chunk.body); err != nil {
			return err
		}
	}
	w.blocklets = append(w.blocklets, rows)
	return w.spillEntries()
}

func (w *Writer) record(id types.ColumnID, info *ChunkInfo) {
	column := w.columns[id]
	if column == nil {
		column = new(columnEntries)
		w.columns[id] = column
	}
	w.leaf = info.appendTo(w.leaf[:0])
	column.add(len(w.blocklets), w.leaf)
	w.entryBytes += len(w.leaf)
	column.totals = addToTotals(column.totals, info)
}

func (w *Writer) write(pieces ...[]byte) error {
	const gatherBelow = 256 << 10
	for _, piece := range pieces {
		w.size += int64(len(piece))
		if len(w.unwritten)+len(piece) >= gatherBelow {
			if err := w.flush(); err != nil {
				return err
			}
		}
		if len(piece) < gatherBelow {
			w.unwritten = append(vector.Reserve(w.unwritten, len(piece)), piece...)
		} else if _, err := w.out.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) flush() error {
	_, err := w.out.Write(w.unwritten)
	w.unwritten = w.unwritten[:0]
	return err
}

// Close ends the file and returns its footer, which is all that Open needs. The
// schema goes in the footer because inferred types are known only at the end.
func (w *Writer) Close(schema types.Schema) (footer []byte, err error) {
	described, err := json.Marshal(schema)
	if err != nil {
		return nil, err
	}
	footer = wire.AppendSized(wire.AppendCount(footer, w.options.RowsPerPage()), described)
	footer = wire.AppendCount(footer, len(w.blocklets))
	for _, rows := range w.blocklets {
		footer = wire.AppendCount(footer, rows)
	}
	footer = wire.AppendCount(footer, len(w.columns))
	for _, id := range slices.Sorted(maps.Keys(w.columns)) {
		footer = wire.AppendSized(binary.AppendUvarint(footer, uint64(id)), encodeTotals(w.columns[id].totals))
		if footer, err = w.appendRoot(footer, &w.columns[id].entryWriter); err != nil {
			return nil, err
		}
	}
	if footer, err = w.appendArrangement(footer); err != nil {
		return nil, err
	}
	w.columns = nil
	footer = append(binary.AppendUvarint(wire.AppendCount(nil, Version), uint64(w.size)), footer...)
	footer = binary.LittleEndian.AppendUint32(footer, checksum(footer))
	if err := w.write(footer, appendTrailer(nil, len(footer))); err != nil {
		return nil, err
	}
	return footer, w.flush()
}

func appendTrailer(dst []byte, footerSize int) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(footerSize)), magic...)
}

func (c *ChunkInfo) appendTo(dst []byte) []byte {
	dst = append(c.Type.AppendTo(dst), c.renderer)
	dst = wire.AppendCount(wire.AppendCount(binary.AppendUvarint(dst, uint64(c.offset)), c.size), c.directory)
	return c.Stats.appendTo(binary.LittleEndian.AppendUint32(dst, c.directorySum), c.Type)
}
