package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"example.com/tablefs/format/render"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
)

// Verify reads the whole file on every core, past the cache, and checks every checksum,
// that no byte lies outside one, and that the statistics describe the values.
func (f *File) Verify() error {
	if err := f.verifyEnds(); err != nil {
		return err
	}
	verifiers, stored := make([]verifier, work.Cores()), make([][]byteRange, f.Blocklets())
	err := work.Each(context.Background(), len(stored), func(worker, blocklet int) (err error) {
		stored[blocklet], err = f.verifyBlocklet(blocklet, &verifiers[worker])
		return err
	})
	if err != nil {
		return err
	}
	next := int64(headerSize)
	for _, chunks := range stored {
		for _, chunk := range chunks {
			if chunk.start == next {
				next = chunk.end
			}
		}
	}
	next, err = f.verifyLeaves(next)
	if err != nil {
		return err
	}
	if next != f.dataEnd {
		return f.damaged("no chunk starts at byte %d", next)
	}
	return f.verifyTotals()
}

// verifier holds the buffers of one goroutine.
type verifier struct {
	ruler  render.Ruler
	filled []int64
}

type byteRange struct{ start, end int64 }

// verifyBlocklet returns where its chunks lie, in the order of the file.
func (f *File) verifyBlocklet(blocklet int, buffers *verifier) (stored []byteRange, err error) {
	for _, id := range f.ids {
		chunk, err := f.readDirectory(blocklet, id)
		if err == nil {
			err = chunk.walk("", func(_ string, c *ChunkReader) error { return c.verify(buffers) })
		}
		if err != nil {
			return nil, err
		}
		if chunk.HasValues() {
			stored = append(stored, byteRange{chunk.offset, chunk.offset + int64(chunk.size)})
		}
	}
	slices.SortFunc(stored, func(a, b byteRange) int { return cmp.Compare(a.start, b.start) })
	return stored, nil
}

// verifyEnds compares the header, footer and trailer with what they must be.
func (f *File) verifyEnds() error {
	header, tail := make([]byte, headerSize), make([]byte, len(f.footer)+trailerSize)
	if err := errors.Join(f.read(header, 0), f.read(tail, f.dataEnd)); err != nil {
		return err
	}
	if !bytes.Equal(header, appendHeader(nil)) {
		return f.damaged("its header is not that of a tablefs data file")
	}
	if !bytes.Equal(tail, appendTrailer(slices.Clip(f.footer), len(f.footer))) {
		return f.damaged("its footer differs from the copy in the segment's index")
	}
	if n, err := f.in.ReadAt(header, f.Size()); n > 0 {
		return f.damaged("it has bytes after its end")
	} else if !errors.Is(err, io.EOF) {
		return f.read(header, f.Size())
	}
	_, err := f.Schema()
	return err
}

func (c *ChunkReader) verify(buffers *verifier) error {
	var total Stats
	err := c.eachPage(func(i int, page *Page, s *Scratch) error {
		total.Merge(c.PageStats(i))
		if page.Read(&s.vector, nil, s); !c.describes(c.PageStats(i), &s.vector, buffers) {
			return c.damaged(c.pages[i].extent, "does not match its statistics")
		}
		return nil
	})
	if err == nil && total != c.Stats {
		return c.file.damaged("the chunk at byte %d does not match its statistics", c.offset)
	}
	return err
}

// eachPage visits the pages of a chunk.
func (c *ChunkReader) eachPage(visit func(i int, page *Page, s *Scratch) error) error {
	s := spareScratch.Get()
	defer spareScratch.Put(s)
	all := make(vector.Mask, vector.MaskWords(len(c.pages)))
	all.AddRange(0, len(c.pages))
	for i := range c.pages {
		page, err := c.Page(i, all, s)
		if err == nil {
			err = visit(i, page, s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var spareScratch memory.Pool[Scratch]

func (c *ChunkReader) describes(stats *Stats, v *vector.Vector, buffers *verifier) bool {
	found := statsOf(v, &buffers.filled)
	if !found.HasValues() {
		return found == *stats
	}
	if v.Type.IsNested() {
		found.setNestedBounds()
	} else if v.Type.IsText() {
		found.setTextBounds([]byte(found.Min.Text), []byte(found.Max.Text))
	}
	if found.Width = stats.Width; c.WidthHolds(c.Type) {
		found.Width = int64(buffers.ruler.Values(v))
	}
	return found == *stats
}
