package format

import (
	"bytes"
	"sync"
	"sync/atomic"
	"unsafe"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/metrics"
	"example.com/tablefs/internal/wire"
)

// ChunkReader fetches the pages of one chunk as they are needed and keeps them.
// It is what the cache holds, and is safe for concurrent use.
type ChunkReader struct {
	ChunkInfo
	file  *File
	slot  *memory.Slot[ChunkReader]
	pages []pageEntry

	parent *ChunkReader // the nested chunk that keeps this one, and is charged for it
	family *family      // of a nested chunk
	picker *picker      // makes the pages of a chunk that is not stored

	loading          sync.Mutex
	codedPages       int // the first ones
	dictionaryLen    int
	dictionaryExtent extent
	dictionary       *vector.Vector
}

type pageEntry struct {
	stats  Stats
	extent extent
	page   atomic.Pointer[Page]
}

// extent locates a checksummed block within its chunk.
type extent struct {
	start, end int32
	plain      int32 // the size once decompressed
	sum        uint32
	codec      Codec
}

// Chunk opens a column's chunk in one blocklet, reading only its directory.
func (f *File) Chunk(blocklet int, id types.ColumnID) (*ChunkReader, error) {
	c := f.column(id)
	if c == nil {
		return f.readDirectory(blocklet, id)
	}
	c.once.Do(func() { c.chunks = make([]memory.Slot[ChunkReader], f.Blocklets()) })
	slot := &c.chunks[blocklet]
	if chunk := slot.Get(); chunk != nil {
		metrics.CacheHits.Add(1)
		return chunk, nil
	}
	metrics.CacheMisses.Add(1)
	chunk, err := f.readDirectory(blocklet, id)
	if err != nil {
		return nil, err
	}
	chunk.slot = slot
	return slot.Put(f.cache, chunk, int64(chunk.footprint())), nil
}

func (c *ChunkReader) footprint() int {
	return int(unsafe.Sizeof(*c)) + c.directory + len(c.pages)*int(unsafe.Sizeof(pageEntry{}))
}

func (f *File) readDirectory(blocklet int, id types.ColumnID) (*ChunkReader, error) {
	info, err := f.Info(blocklet, id)
	if err != nil {
		return nil, err
	}
	return f.openChunk(info, f.pageLens(blocklet))
}

func (f *File) nullChunk(pageLens []int) *ChunkReader {
	c := &ChunkReader{file: f, pages: make([]pageEntry, len(pageLens))}
	for i, rows := range pageLens {
		c.pages[i].stats = NullStats(int64(rows))
		c.pages[i].page.Store(&Page{rows: rows})
		c.Merge(&c.pages[i].stats)
	}
	return c
}

func (f *File) openChunk(info ChunkInfo, pageLens []int) (*ChunkReader, error) {
	if !info.HasValues() {
		return f.nullChunk(pageLens), nil
	}
	c := &ChunkReader{ChunkInfo: info, file: f}
	directory := make([]byte, info.directory)
	if err := f.read(directory, info.offset); err != nil {
		return nil, err
	}
	if checksum(directory) != info.directorySum || len(pageLens) > len(directory) {
		return nil, f.damaged("the page directory at byte %d fails its checksum", info.offset)
	}
	r, next := wire.NewReader(directory), info.directory
	if c.dictionaryLen = r.Count(int(info.Rows)); c.dictionaryLen > 0 {
		c.codedPages = r.Count(len(pageLens))
		c.dictionaryExtent = c.parseExtent(&r, &next)
	}
	c.pages = make([]pageEntry, len(pageLens))
	for i := range c.pages {
		c.pages[i].extent, c.pages[i].stats = c.parseExtent(&r, &next), parseStats(&r, info.Type, pageLens[i])
	}
	if info.Type.IsNested() {
		c.parseFamily(&r, &next)
	}
	if !r.Done() || next != info.size {
		return nil, f.damaged("the page directory at byte %d is malformed", info.offset)
	}
	return c, nil
}

func (c *ChunkReader) parseExtent(r *wire.Reader, next *int) extent {
	size := r.Count(c.size - *next)
	e := extent{start: int32(*next), end: int32(*next + size), plain: int32(size), codec: Codec(r.Byte())}
	if r.Require(e.codec <= Uncompressed) && e.codec != Uncompressed {
		e.plain = int32(r.Count(maxChunkBytes))
	}
	*next += size
	e.sum = r.Uint32()
	return e
}

// PageStats describes a page without reading it.
func (c *ChunkReader) PageStats(page int) *Stats { return &c.pages[page].stats }

// Dictionary is the sorted text that codes refer to. It is there once a page has been read.
func (c *ChunkReader) Dictionary() *vector.Vector { return c.dictionary }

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
	if err := c.loadDictionary(s); err != nil {
		return err
	}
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
		plain, err := c.unpack(entry.extent, stored[entry.extent.start-first.start:entry.extent.end-first.start], inPlace)
		if err != nil {
			return err
		}
		page, ok := parsePage(plain, c.Type, &entry.stats, c.dictionary, s)
		if !ok {
			return c.damaged(entry.extent, "is malformed")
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

func (c *ChunkReader) grow(bytes int) {
	if c.parent != nil {
		c.parent.grow(bytes)
	} else if c.slot != nil {
		c.slot.Grow(c.file.cache, c, int64(bytes))
	}
}

// WholeDictionary returns the dictionary if it has every value of the chunk, or else nil.
func (c *ChunkReader) WholeDictionary() (*vector.Vector, error) {
	if c.codedPages < len(c.pages) {
		return nil, nil
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	s := spareScratch.Get()
	defer spareScratch.Put(s)
	err := c.loadDictionary(s)
	return c.dictionary, err
}

func (c *ChunkReader) loadDictionary(s *Scratch) error {
	if c.dictionaryLen == 0 || c.dictionary != nil {
		return nil
	}
	e := c.dictionaryExtent
	stored := padded(int(e.end - e.start))
	if err := c.file.read(stored, c.offset+int64(e.start)); err != nil {
		return err
	}
	plain, err := c.unpack(e, stored, true)
	if err != nil {
		return err
	}
	r, dictionary := wire.NewReader(plain), new(vector.Vector)
	text := parseText(&r, c.dictionaryLen, nil, s)
	if !r.Done() {
		return c.damaged(e, "is a malformed dictionary")
	}
	dictionary.Reset(types.Of(types.String), c.dictionaryLen)
	text.read(dictionary, nil, s)
	for i := 1; i < c.dictionaryLen; i++ {
		if bytes.Compare(dictionary.Bytes(i-1), dictionary.Bytes(i)) >= 0 {
			return c.damaged(e, "is a dictionary out of order")
		}
	}
	c.dictionary = dictionary
	c.grow(len(plain) + 8*c.dictionaryLen)
	return nil
}

// unpack verifies a block and returns its plain bytes, which may be the stored ones only if inPlace.
func (c *ChunkReader) unpack(e extent, stored []byte, inPlace bool) ([]byte, error) {
	switch {
	case checksum(stored) != e.sum:
		return nil, c.damaged(e, "fails its checksum")
	case e.codec == Uncompressed && inPlace:
		return stored, nil
	case e.codec == Uncompressed:
		return append(padded(len(stored))[:0], stored...), nil
	}
	plain, ok := e.codec.decompress(stored, int(e.plain))
	if !ok {
		return nil, c.damaged(e, "cannot be decompressed")
	}
	return plain, nil
}

func (c *ChunkReader) damaged(e extent, problem string) error {
	return c.file.damaged("the page at byte %d %s", c.offset+int64(e.start), problem)
}
