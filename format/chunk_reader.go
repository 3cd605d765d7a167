package format

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"example.com/tablefs/format/types"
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

	misses memory.Misses

	parent *ChunkReader // the nested chunk that keeps this one, and is charged for it
	family *family      // of a nested chunk
	picker *picker      // makes the pages of a chunk that is not stored

	loading    sync.Mutex
	codedPages int // the first ones
	dictionary storedDictionary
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
	c.once.Do(func() { c.chunks = make([]memory.Slot[chunkSlots], leavesFor(f.Blocklets())) })
	slots := c.chunks[blocklet/leafBlocklets].Get()
	if slots == nil {
		slots = c.chunks[blocklet/leafBlocklets].Put(f.cache, new(chunkSlots), int64(unsafe.Sizeof(*slots))+pageOverhead)
	}
	slot := &slots[blocklet%leafBlocklets]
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
	return int(unsafe.Sizeof(*c)) + pageOverhead + c.directory + len(c.pages)*int(unsafe.Sizeof(pageEntry{}))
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
	if c.dictionary.length = r.Count(int(info.Rows)); c.dictionary.length > 0 {
		c.codedPages = r.Count(len(pageLens))
		c.dictionary.extent = c.parseExtent(&r, &next)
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

// PageBytes is about the memory that holds a page, with its dictionary.
func (c *ChunkReader) PageBytes(page int) int {
	entry := &c.pages[page]
	switch {
	case c.picker != nil:
		return c.picker.target.PageBytes(page)
	case c.family != nil:
		return int(entry.stats.Width)
	case page < c.codedPages:
		return int(entry.extent.plain) + c.dictionary.bytes()
	}
	return int(entry.extent.plain)
}
