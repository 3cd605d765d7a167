package format

import (
	"example.com/tablefs/format/encoding"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
)

// ReadBuffer holds the buffers through which one goroutine reads a column's pages when the
// cache does not keep them. Reusing those costs far less than new memory for each page.
type ReadBuffer struct {
	file   *File
	start  int64  // of stored, in the file
	stored []byte // as yet unverified
	plain  []byte
	page   Page

	refused    chunkID        // the last that the cache had no place for
	dictionary *vector.Vector // of that chunk, once needed
}

type chunkID struct {
	file   *File
	offset int64
}

// A read buffer reads at least enough to make the call worth its cost, and at most what stays in the processor's cache.
const (
	leastBufferedRead = 16 << 10
	mostBufferedRead  = 256 << 10
)

// Borrow is Page for a query, which may read more than the cache should keep.
// The page, and any text read from it, is valid only until the read buffer's next use.
func (c *ChunkReader) Borrow(page int, upcoming vector.Mask, reader *memory.Reader, l *ReadBuffer, s *Scratch) (*Page, error) {
	if c.picker != nil || c.family != nil || c.slot == nil || c.pages[page].page.Load() != nil {
		return c.Page(page, upcoming, s)
	}
	if id := (chunkID{c.file, c.offset}); l.refused != id {
		if c.file.cache.Admits(&c.misses, reader, c.plainBytes(page, upcoming)) {
			return c.Page(page, upcoming, s)
		}
		l.refused, l.dictionary = id, nil
	}
	if page < c.codedPages && l.dictionary == nil {
		var err error
		if l.dictionary, err = c.lendDictionary(s); err != nil {
			return nil, err
		}
	}
	entry := &c.pages[page]
	plain, err := l.fetch(c, page, upcoming)
	if err != nil {
		return nil, err
	}
	if plain, err = c.unpack(entry.extent, plain, &l.plain); err != nil {
		return nil, err
	}
	if err := c.parse(&l.page, entry, plain, l.dictionary, s); err != nil {
		return nil, err
	}
	return &l.page, nil
}

// plainBytes is about the memory that a page and the upcoming ones after it would take.
func (c *ChunkReader) plainBytes(page int, upcoming vector.Mask) (bytes int64) {
	if page < c.codedPages {
		bytes = int64(c.dictionary.bytes())
	}
	for i := page; i < len(c.pages); i++ {
		if i == page || upcoming != nil && upcoming.Has(i) {
			bytes += int64(c.pages[i].extent.plain) + pageOverhead
		}
	}
	return bytes
}

// fetch returns a page as stored. A read takes in the upcoming pages too, and any small ones between them.
func (l *ReadBuffer) fetch(c *ChunkReader, page int, upcoming vector.Mask) ([]byte, error) {
	e := c.pages[page].extent
	start, size := c.offset+int64(e.start), int64(e.end-e.start)
	if l.file == c.file && start >= l.start && start+size <= l.start+int64(len(l.stored)) {
		return l.stored[start-l.start:][:size], nil
	}
	end := e.end
	for next := page + 1; next < len(c.pages); next++ {
		reach := c.pages[next].extent
		if reach.start-end > leastBufferedRead || reach.end-e.start > mostBufferedRead {
			break
		}
		if reach.end-e.start <= leastBufferedRead || upcoming != nil && upcoming.Has(next) {
			end = reach.end
		}
	}
	l.file, l.stored = nil, resizePadded(l.stored, int(end-e.start))
	if err := c.file.read(l.stored, start); err != nil {
		return nil, err
	}
	l.file, l.start = c.file, start
	return l.stored[:size], nil
}

// resizePadded is vector.Resize with padding. A buffer that is used again grows with room to spare.
func resizePadded(buffer []byte, n int) []byte {
	if n+encoding.Padding > cap(buffer) {
		buffer = padded(n + min(n, cap(buffer))/4)
	}
	return buffer[:n]
}
