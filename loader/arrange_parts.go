package loader

import (
	"cmp"
	"context"
	"io"

	"example.com/tablefs/format"
	"example.com/tablefs/format/sorter"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
)

var bucketType = types.Of(types.Int)

// storedPart gives the sorter an encoded blocklet.
type storedPart struct {
	*arranger
	file     *format.File
	blocklet int
	bytes    int64
}

// partsOf lists the files' blocklets, and takes the longest as the measure of the new ones.
func (a *arranger) partsOf(files []Written) (parts []sorter.Part, err error) {
	keepNothing := new(memory.Cache)
	for _, written := range files {
		file, err := format.Open("a scratch file", written.File, written.Footer, keepNothing)
		if err != nil {
			return nil, err
		}
		for blocklet := range file.Blocklets() {
			part := &storedPart{arranger: a, file: file, blocklet: blocklet}
			for _, column := range a.schema {
				info, err := file.InfoOf(blocklet, column)
				if err != nil {
					return nil, err
				}
				if part.bytes += info.Width + info.Rows/2 + info.Nulls; info.HasValues() {
					part.bytes += 3 * info.Nulls // they are packed as values are
				}
			}
			parts, a.blockletRows = append(parts, part), max(a.blockletRows, part.Rows())
		}
	}
	return parts, nil
}

func (p *storedPart) Rows() int    { return p.file.BlockletRows(p.blocklet) }
func (p *storedPart) Bytes() int64 { return p.bytes }

func (p *storedPart) Read(column int, to *sorter.Column) error {
	if column == len(p.schema) {
		return p.readBuckets(to)
	}
	c := spareCursors.Get()
	defer c.release()
	if err := c.open(p, p.schema[column]); err != nil {
		return err
	}
	if !c.chunk.HasValues() {
		to.AppendNulls(p.Rows())
		return nil
	}
	for page := range p.file.Pages(p.blocklet) {
		values, err := c.read(page)
		if err != nil {
			return err
		}
		to.Append(values)
	}
	return nil
}

func (p *storedPart) readBuckets(to *sorter.Column) (err error) {
	cursors, values := make([]*chunkCursor, len(p.Buckets.Columns)), make([]*vector.Vector, len(p.Buckets.Columns))
	for i, column := range p.Buckets.Columns {
		cursors[i] = spareCursors.Get()
		defer cursors[i].release()
		if err := cursors[i].open(p, p.schema[p.schema.Find(column.ID)]); err != nil {
			return err
		}
	}
	var buckets vector.Vector
	for page := range p.file.Pages(p.blocklet) {
		for i, c := range cursors {
			if values[i], err = c.read(page); err != nil {
				return err
			}
		}
		buckets.Reset(bucketType, values[0].Len())
		p.Buckets.Assign(buckets.Ints, values)
		to.Append(&buckets)
	}
	return nil
}

// chunkCursor decodes a chunk's pages as the column's final type.
type chunkCursor struct {
	chunk        *format.ChunkReader
	final        types.Type
	pages        vector.Mask // all of them, so that one read fetches the chunk
	scratch      format.Scratch
	stored, cast vector.Vector
}

var spareCursors memory.Pool[chunkCursor]

func (c *chunkCursor) open(p *storedPart, column types.Column) (err error) {
	pages := p.file.Pages(p.blocklet)
	c.final, c.pages = column.Type, vector.Zeroed(c.pages, vector.MaskWords(pages))
	c.pages.AddRange(0, pages)
	c.chunk, err = p.file.ChunkOf(p.blocklet, column)
	return err
}

func (c *chunkCursor) read(number int) (*vector.Vector, error) {
	page, err := c.chunk.Page(number, c.pages, &c.scratch)
	if err != nil {
		return nil, err
	}
	if page.Read(&c.stored, nil, &c.scratch); c.stored.Type.StoredAs(c.final) {
		return &c.stored, nil
	}
	return &c.cast, c.cast.Cast(&c.stored, c.final)
}

func (c *chunkCursor) release() {
	c.chunk = nil
	spareCursors.Put(c)
}

// scratchTarget holds the files that a sorted load first writes in the order of arrival. They are never synced,
// and as data files they have checksums of their own.
type scratchTarget struct {
	create scratch.Create
}

type scratchFile struct {
	disk.File
	io.Writer
}

func (t scratchTarget) Create() (DataFile, error) {
	file, err := t.create()
	if err != nil {
		return nil, err
	}
	return &scratchFile{file, io.NewOffsetWriter(file, 0)}, nil
}

func (scratchTarget) Remove(file DataFile) error { return file.(*scratchFile).Close() }

// inTwoSteps has write make unsorted files, and then arranges their rows if the request has an order.
// The order waits for the end because it is that of the final types.
func (r *Request) inTwoSteps(ctx context.Context, write func(Request) (*Result, error)) (*Result, error) {
	r.Options.BlockBytes = cmp.Or(r.Options.BlockBytes, blockBytesFor(r.Budget))
	if r.Scratch != nil {
		r.spill = &scratch.File{Create: r.Scratch}
		defer r.spill.Close()
	}
	if !r.Options.Order.movesRows() {
		return write(*r)
	}
	unsorted, files := *r, &ledger{Target: scratchTarget{r.Scratch}}
	defer func() { _ = files.removeAll() }() // they have no names, so nothing can be left behind
	unsorted.Target, unsorted.Options.Format.Codec = files, format.Uncompressed
	result, err := write(unsorted)
	if err != nil || result.Rows == 0 {
		return result, err
	}
	result.Files, err = r.arrange(ctx, result.Schema, result.Files)
	return result, err
}
