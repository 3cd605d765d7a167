package format

import (
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
)

// Page returns a page. If that takes a read, the same read fetches the pages
// straight after it that are in upcoming, which may be nil.
func (c *ChunkReader) Page(page int, upcoming vector.Mask, s *Scratch) (*Page, error) {
	switch {
	case c.picker != nil:
		return c.picker.page(page, upcoming, s)
	case c.family != nil:
		return c.wholePage(page, upcoming, s)
	}
	return c.storedPage(page, upcoming, s)
}

func (c *ChunkReader) storedPage(page int, upcoming vector.Mask, s *Scratch) (*Page, error) {
	if p := c.pages[page].page.Load(); p != nil {
		return p, nil
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	end := page
	for end < len(c.pages) && c.pages[end].page.Load() == nil && (end == page || upcoming != nil && upcoming.Has(end)) {
		end++
	}
	if end > page {
		if page < c.codedPages {
			if err := c.keepDictionary(s); err != nil {
				return nil, err
			}
		}
		if err := c.load(c.pages[page:end], s); err != nil {
			return nil, err
		}
	}
	return c.pages[page].page.Load(), nil
}

// pageOverhead is about what the structures of a parsed page take.
const pageOverhead = 200

var readBuffers memory.Pool[[]byte]

func (c *ChunkReader) load(pages []pageEntry, s *Scratch) error {
	held := 0
	defer func() { c.grow(held) }()
	first, last := pages[0].extent, pages[len(pages)-1].extent
	// Uncompressed pages are used where they were read, so that buffer must be their own.
	inPlace := true
	for i := range pages {
		inPlace = inPlace && pages[i].extent.codec == Uncompressed
	}
	var stored []byte
	if size := int(last.end - first.start); inPlace {
		stored = padded(size)
	} else {
		buffer := readBuffers.Get()
		defer readBuffers.Put(buffer)
		*buffer = vector.Resize(*buffer, size)
		stored = *buffer
	}
	if err := c.file.read(stored, c.offset+int64(first.start)); err != nil {
		return err
	}
	for i := range pages {
		entry := &pages[i]
		plain, err := c.unpack(entry.extent, stored[entry.extent.start-first.start:entry.extent.end-first.start], new([]byte))
		if err != nil {
			return err
		}
		if entry.extent.codec == Uncompressed && !inPlace {
			plain = append(padded(len(plain))[:0], plain...)
		}
		page := new(Page)
		if err := c.parse(page, entry, plain, c.dictionary.kept, s); err != nil {
			return err
		}
		offsets, _ := page.Text()
		if nested, ok := page.values.(*nestedValues); ok {
			offsets = nested.offsets
		}
		held += len(plain) + 4*len(offsets) + pageOverhead
		entry.page.Store(page)
	}
	return nil
}

func (c *ChunkReader) parse(page *Page, entry *pageEntry, plain []byte, dictionary *vector.Vector, s *Scratch) error {
	if !page.parse(plain, c.Type, &entry.stats, dictionary, s) {
		return c.damaged(entry.extent, "is malformed")
	}
	return nil
}

func (c *ChunkReader) grow(bytes int) {
	if c.parent != nil {
		c.parent.grow(bytes)
	} else if c.slot != nil {
		c.slot.Grow(c.file.cache, c, int64(bytes))
	}
}

// unpack verifies a block and returns its plain bytes, which are the stored ones or else in the buffer.
func (c *ChunkReader) unpack(e extent, stored []byte, buffer *[]byte) ([]byte, error) {
	switch {
	case checksum(stored) != e.sum:
		return nil, c.damaged(e, "fails its checksum")
	case e.codec == Uncompressed:
		return stored, nil
	}
	if *buffer = resizePadded(*buffer, int(e.plain)); !e.codec.decompress(*buffer, stored) {
		return nil, c.damaged(e, "cannot be decompressed")
	}
	return *buffer, nil
}

func (c *ChunkReader) damaged(e extent, problem string) error {
	return c.file.damaged("the page at byte %d %s", c.offset+int64(e.start), problem)
}
