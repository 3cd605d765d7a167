package parquet

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
)

// Writer writes a Parquet file from the row groups of its encoders. The same
// batches in the same groups always give the same bytes.
type Writer struct {
	out     io.Writer
	offset  int64
	columns []*outNode
	leaves  []*outLeaf
	totals  []columnTotals
	footer  outFooter
}

// NewWriter starts a file.
func NewWriter(out io.Writer, schema types.Schema) (*Writer, error) {
	w := &Writer{out: out, totals: make([]columnTotals, len(schema))}
	w.footer.Version, w.footer.CreatedBy = 1, "tablefs version 1.0.0"
	w.footer.file = &scratch.File{Room: &memory.Allowance{Free: math.MaxInt64}}
	w.describe(schema)
	return w, w.write([]byte(Magic))
}

// Close writes the footer. It leaves the io.Writer open.
func (w *Writer) Close() error {
	start := w.offset
	if err := w.footer.writeTo(w.write); err != nil {
		return err
	}
	if w.offset-start > math.MaxInt32 {
		return fault.TooLarge.Errorf("the Parquet footer would pass 2 GiB; select fewer rows or columns")
	}
	return w.write(append(binary.LittleEndian.AppendUint32(nil, uint32(w.offset-start)), Magic...))
}

// Spill has the writer keep its footer, which is large for a wide table, in a file that the caller closes.
func (w *Writer) Spill(to *scratch.File) { w.footer.file = to }

func (w *Writer) write(data []byte) error {
	n, err := w.out.Write(data)
	w.offset += int64(n)
	return err
}

// Encoder builds row groups in memory, one after another. Encoders may Append
// and Seal side by side, but only one may Flush at a time.
type Encoder struct {
	writer   *Writer
	chunks   []chunkWriter
	shredder shredder
	rows     int64
	nulls    []int64 // for each column
}

// NewEncoder returns an encoder with no rows.
func (w *Writer) NewEncoder() *Encoder {
	e := &Encoder{writer: w, chunks: make([]chunkWriter, len(w.leaves)), nulls: make([]int64, len(w.columns))}
	pages := new(pageWriter)
	for i, leaf := range w.leaves {
		e.chunks[i] = chunkWriter{leaf: leaf, pages: pages, pageValues: max(256, openValues/len(w.leaves))}
		e.chunks[i].dictionary.most = min(mostNumbers, max(32, openValues/2/len(w.leaves)))
	}
	return e
}

// Append adds rows to the group, and does not keep the batch.
func (e *Encoder) Append(batch *vector.Batch) error {
	for i, column := range e.writer.columns {
		chunks := e.chunks[column.firstLeaf:column.endLeaf]
		var err error
		if len(column.children) == 0 {
			err = chunks[0].appendFlat(batch.Columns[i])
		} else {
			err = e.shredder.append(chunks, column, batch.Columns[i])
		}
		if err != nil {
			return err
		}
		e.nulls[i] += int64(batch.Columns[i].CountNulls())
	}
	e.rows += int64(batch.Rows)
	return nil
}

// Full reports whether the group has the size that suits engines, which skip
// and share out whole groups and hold one in memory for each task.
func (e *Encoder) Full() bool {
	const groupRows, groupBytes = 1 << 20, 64 << 20
	return e.rows >= groupRows || e.Bytes() >= groupBytes
}

// Bytes is the size of the group so far, before compression.
func (e *Encoder) Bytes() (size int64) {
	for i := range e.chunks {
		c := &e.chunks[i]
		size += c.rawBytes + int64(len(c.plain)+len(c.dictionary.plain))
	}
	return size
}

// Seal finishes encoding the group.
func (e *Encoder) Seal() error {
	for i := range e.chunks {
		if err := e.chunks[i].seal(); err != nil {
			return err
		}
	}
	return nil
}

// Flush writes the sealed group, unless it has no rows, and starts another.
func (e *Encoder) Flush() error {
	if e.rows == 0 {
		return nil
	}
	e.addTotals()
	w := e.writer
	group := meta.RowGroup{NumRows: e.rows, FileOffset: w.offset}
	for i := range e.chunks {
		c := &e.chunks[i]
		metadata := c.metadata(w.offset)
		for _, pages := range [][]byte{c.head, c.body} {
			if err := w.write(pages); err != nil {
				return err
			}
		}
		group.Columns = append(group.Columns, meta.ColumnChunk{MetaData: metadata})
		group.TotalByteSize += metadata.TotalUncompressedSize
		group.TotalCompressedSize += metadata.TotalCompressedSize
		c.reset()
	}
	e.rows = 0
	return w.footer.add(&group)
}

// outFooter is the file's metadata. Row groups are encoded as they come, since
// their structures take several times the memory and a large file has thousands.
type outFooter struct {
	footerHead
	footerTail
	file   *scratch.File
	groups []scratch.Block
}

// footerHead is the fields of meta.FileMetaData before the row groups, which are field 4.
type footerHead struct {
	Version int32                            `thrift:"1,required"`
	Schema  thrift.Slice[meta.SchemaElement] `thrift:"2,required"`
	NumRows int64                            `thrift:"3,required"`
}

// footerTail is fields 6 and 7. The encoding holds each field's distance from the last, so they count from 4.
type footerTail struct {
	CreatedBy    string                         `thrift:"2,required"`
	ColumnOrders thrift.Slice[meta.ColumnOrder] `thrift:"3,optional"`
}

func appendThrift[T footerHead | footerTail | meta.RowGroup | meta.PageHeader](dst []byte, value *T) ([]byte, error) {
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), value)
	return append(dst, encoded...), err
}

func (f *outFooter) add(group *meta.RowGroup) error {
	group.Ordinal = int16(len(f.groups)) // only encryption relies on it
	encoded, err := appendThrift(nil, group)
	if err != nil {
		return err
	}
	block, err := f.file.Put(encoded)
	f.groups, f.NumRows = append(f.groups, block), f.NumRows+group.NumRows
	return err
}

func (f *outFooter) writeTo(write func([]byte) error) error {
	const nextFieldIsList, countedStructs = 0x19, 0xFC
	part, err := appendThrift(nil, &f.footerHead)
	if err != nil {
		return err
	}
	part = append(part[:len(part)-1], nextFieldIsList, countedStructs) // over the mark that ends a struct
	part = binary.AppendUvarint(part, uint64(len(f.groups)))
	var buffer []byte
	for _, group := range f.groups {
		if err := write(part); err != nil {
			return err
		}
		if part, err = f.file.Get(group, &buffer); err != nil {
			return err
		}
	}
	if part, err = appendThrift(slices.Clip(part), &f.footerTail); err != nil {
		return err
	}
	return write(part)
}
