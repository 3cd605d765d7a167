package format

import (
	"bytes"
	"math"
	"strconv"
	"sync"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/wire"
)

// family is what the directory of a nested chunk says of its children.
type family struct {
	pageRows []int // of every child
	children []func() (*ChunkReader, error)
}

func (c *ChunkReader) parseFamily(r *wire.Reader, next *int) {
	f, rows := &family{pageRows: make([]int, len(c.pages))}, 0
	for i := range c.pages {
		if f.pageRows[i] = int(c.pages[i].stats.Rows); c.Type.Kind != types.Struct {
			f.pageRows[i] = r.Count(math.MaxInt32)
		}
		rows += f.pageRows[i]
	}
	for _, field := range c.Type.Fields() {
		info := ChunkInfo{Stats: NullStats(int64(rows))}
		if info.size = r.Count(c.size - *next); info.size > 0 {
			info.Type, info.renderer, info.offset = field.Type, c.renderer, c.offset+int64(*next)
			info.directory, info.directorySum = r.Count(info.size), r.Uint32()
			info.Stats = parseStats(r, info.Type, rows)
			*next += info.size
		}
		f.children = append(f.children, keptOnSuccess(func() (*ChunkReader, error) { return c.openChild(info) }))
	}
	c.family = f
}

// keptOnSuccess is sync.OnceValues, except that a read that failed is tried again.
func keptOnSuccess(open func() (*ChunkReader, error)) func() (*ChunkReader, error) {
	var mu sync.Mutex
	var kept *ChunkReader
	return func() (_ *ChunkReader, err error) {
		mu.Lock()
		defer mu.Unlock()
		if kept == nil {
			kept, err = open()
		}
		return kept, err
	}
}

func (c *ChunkReader) openChild(info ChunkInfo) (*ChunkReader, error) {
	child, err := c.file.openChunk(info, c.family.pageRows)
	if err != nil {
		return nil, err
	}
	child.parent = c
	c.grow(child.footprint())
	return child, nil
}

// nestedValues is a page of a nested column. Unless it is a STRUCT's, row i has
// the rows of its children from offsets[i] up to offsets[i+1].
type nestedValues struct {
	offsets  []uint32
	children []*Page // only in a page that wholePage returned
}

func parseNested(r *wire.Reader, rows int, _ *vector.Vector, _ pageValues, s *Scratch) pageValues {
	if r.Len() == 0 {
		return &nestedValues{}
	}
	p := &nestedValues{offsets: make([]uint32, rows+1)}
	if s.more = readStream(r, s.more, rows, s); !r.OK() {
		return p
	}
	shortest, longest := kernel.MinMax(s.more)
	total := int64(0)
	for i, length := range s.more {
		total += length
		p.offsets[i+1] = uint32(total)
	}
	r.Require(shortest >= 0 && longest <= math.MaxInt32 && total <= math.MaxInt32)
	return p
}

// ownPage returns a nested chunk's page without its children. The values are nil if every row is null.
func (c *ChunkReader) ownPage(page int, upcoming vector.Mask, s *Scratch) (*Page, *nestedValues, error) {
	own, err := c.storedPage(page, upcoming, s)
	if err != nil || own.values == nil {
		return own, nil, err
	}
	values, ok := own.values.(*nestedValues)
	if !ok || (values.offsets == nil) != (c.Type.Kind == types.Struct) ||
		values.offsets != nil && int(values.offsets[own.rows]) != c.family.pageRows[page] {
		return nil, nil, c.damaged(c.pages[page].extent, "does not match its children")
	}
	return own, values, nil
}

// wholePage returns a page that reads as JSON.
func (c *ChunkReader) wholePage(page int, upcoming vector.Mask, s *Scratch) (*Page, error) {
	own, values, err := c.ownPage(page, upcoming, s)
	if values == nil {
		return own, err
	}
	whole := &nestedValues{values.offsets, make([]*Page, len(c.family.children))}
	for i, open := range c.family.children {
		child, err := open()
		if err == nil {
			whole.children[i], err = child.Page(page, upcoming, s)
		}
		if err != nil {
			return nil, err
		}
	}
	return &Page{typ: own.typ, rows: own.rows, nulls: own.nulls, values: whole}, nil
}

func (p *nestedValues) name() string {
	if p.offsets == nil {
		return "nulls only"
	}
	return "lengths"
}

func (p *nestedValues) read(dst *vector.Vector, rows []uint32, s *Scratch) {
	parts, wanted := make([]vector.Vector, len(p.children)), p.childRows(rows)
	for i, child := range p.children {
		child.Read(&parts[i], wanted, s)
	}
	s.more = vector.Resize(s.more, len(dst.Spans))
	for i := 0; p.offsets != nil && i < len(s.more); i++ {
		row := i
		if rows != nil {
			row = int(rows[i])
		}
		s.more[i] = int64(p.offsets[row+1] - p.offsets[row])
	}
	// The text is copied because callers may keep it for as long as they keep its page.
	s.joiner.Join(dst, s.json[:0], parts, s.more)
	s.json, dst.Data = dst.Data, bytes.Clone(dst.Data)
}

func (p *nestedValues) childRows(rows []uint32) []uint32 {
	if rows == nil || p.offsets == nil {
		return rows
	}
	wanted := []uint32{}
	for _, row := range rows {
		for element := p.offsets[row]; element < p.offsets[row+1]; element++ {
			wanted = append(wanted, element)
		}
	}
	return wanted
}

// walk visits a chunk and then its descendants, each named after its parent.
func (c *ChunkReader) walk(name string, visit func(name string, c *ChunkReader) error) error {
	if err := visit(name, c); err != nil {
		return err
	}
	for i, field := range c.Type.Fields() {
		suffix := "[]"
		if c.Type.Kind == types.Struct {
			suffix = "." + strconv.Quote(field.Name)
		} else if c.Type.Kind == types.Map && i == 0 {
			suffix = " keys"
		}
		child, err := c.family.children[i]()
		if err == nil {
			err = child.walk(name+suffix, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
