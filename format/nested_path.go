package format

import (
	"fmt"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// InfoOf is Info for a column that may have a path. For one that does, it reads directories.
func (f *File) InfoOf(blocklet int, column types.Column) (ChunkInfo, error) {
	f, err := f.holderOf(column)
	if err != nil {
		return ChunkInfo{}, err
	}
	if column.Path == "" {
		return f.Info(blocklet, column.ID)
	}
	chunk, err := f.ChunkOf(blocklet, column)
	if err != nil {
		return ChunkInfo{}, err
	}
	return chunk.ChunkInfo, nil
}

// ChunkOf is Chunk for a column that may have a path, and reads only the children on it.
//
// A STRUCT's field is a chunk like any other. Past an ARRAY or a MAP the statistics
// are those of all the elements: the bounds are loose, the counts say only that there
// may be both nulls and values, and a page offers nothing but Read.
func (f *File) ChunkOf(blocklet int, column types.Column) (*ChunkReader, error) {
	f, err := f.holderOf(column)
	if err != nil {
		return nil, err
	}
	c, err := f.Chunk(blocklet, column.ID)
	if err != nil || column.Path == "" {
		return c, err
	}
	var hops []hop
	for _, step := range column.Path.Steps() {
		if c.HasValues() && c.Type.Kind != step.Into {
			return nil, fmt.Errorf("cannot read %s from %s, which stores it within a %.200s", column.Name, f.name, c.Type)
		}
		child, next := childFor(c, step)
		if child < 0 {
			return f.nullChunk(f.pageLens(blocklet)), nil
		}
		if step.Into != types.Struct {
			hops = append(hops, next)
		}
		if c, err = c.family.children[child](); err != nil {
			return nil, err
		}
	}
	if len(hops) == 0 {
		return c, nil
	}
	return newPickedChunk(&picker{hops, c, f.pageLens(blocklet)}), nil
}

// hop leads from rows of an ARRAY or a MAP to rows of its children.
type hop struct {
	from     *ChunkReader
	position int64
	key      types.Value
}

// childFor returns -1 if the chunk has nothing there, as when its type has since gained the field.
func childFor(c *ChunkReader, step types.Step) (int, hop) {
	switch {
	case !c.HasValues():
	case step.Into == types.Struct:
		return c.Type.FieldIndex(step.Text), hop{}
	case step.Into == types.Array:
		return 0, hop{from: c, position: step.Position()}
	default:
		if key, err := types.Parse(c.Type.Key(), step.Text); err == nil {
			return 1, hop{from: c, key: key}
		}
	}
	return -1, hop{}
}

// picker makes pages that hold one row of its target, or null, for each row of the table.
type picker struct {
	hops     []hop
	target   *ChunkReader
	pageLens []int
}

func newPickedChunk(p *picker) *ChunkReader {
	c := &ChunkReader{ChunkInfo: ChunkInfo{Type: p.target.Type}, picker: p, pages: make([]pageEntry, len(p.pageLens))}
	for i, rows := range p.pageLens {
		stats := NullStats(int64(rows))
		if all := p.target.PageStats(i); all.HasValues() {
			stats = Stats{Rows: max(int64(rows), 2), Nulls: 1, Min: all.Min, Max: all.Max, Loose: true}
		}
		c.pages[i].stats = stats
		c.Merge(&stats)
	}
	return c
}

func (p *picker) page(page int, upcoming vector.Mask, s *Scratch) (*Page, error) {
	picked := &Page{typ: p.target.Type, rows: p.pageLens[page]}
	if !p.target.PageStats(page).HasValues() {
		return picked, nil
	}
	values := &pickedValues{}
	for _, h := range p.hops {
		_, own, err := h.from.ownPage(page, upcoming, s)
		if own == nil {
			return picked, err
		}
		loaded := pageHop{hop: h, offsets: own.offsets}
		if h.from.Type.Kind == types.Map {
			keys, err := h.from.family.children[0]()
			if err == nil {
				loaded.keys, err = keys.Page(page, upcoming, s)
			}
			if err != nil {
				return nil, err
			}
		}
		values.hops = append(values.hops, loaded)
	}
	var err error
	values.target, err = p.target.Page(page, upcoming, s)
	picked.values = values
	return picked, err
}

type pickedValues struct {
	hops   []pageHop
	target *Page
}

type pageHop struct {
	hop
	offsets []uint32
	keys    *Page // of a MAP
}

func (p *pickedValues) name() string { return "picked" }

func (p *pickedValues) read(dst *vector.Vector, rows []uint32, s *Scratch) {
	// Row places[i] of dst has come as far as row at[i].
	places, at := make([]uint32, dst.Len()), make([]uint32, dst.Len())
	for i := range places {
		places[i], at[i] = uint32(i), uint32(i)
	}
	copy(at, rows)
	for _, h := range p.hops {
		places, at = h.follow(places, at, s)
	}
	if len(at) == 0 {
		dst.Fill(dst.Type, types.NullValue, dst.Len())
		return
	}
	var found vector.Vector
	p.target.Read(&found, at, s)
	sources, nulls := make([]uint32, dst.Len()), make([]bool, dst.Len())
	for i := range nulls {
		nulls[i] = true
	}
	for i, place := range places {
		sources[place], nulls[place] = uint32(i), found.IsNull(i)
	}
	dst.Take(&found, sources)
	dst.Nulls = nulls
}

// follow moves each row on to its element, and drops those that have none.
func (h *pageHop) follow(places, at []uint32, s *Scratch) (_, _ []uint32) {
	var keys vector.Vector
	if h.keys != nil {
		h.keys.Read(&keys, nil, s)
	}
	n := 0
	for i, row := range at {
		start, end := int(h.offsets[row]), int(h.offsets[row+1])
		offset, ok := types.ElementAt(h.position, end-start)
		if h.keys != nil {
			offset, ok = findKey(&keys, start, end, h.key)
		}
		if ok {
			places[n], at[n] = places[i], uint32(start+offset)
			n++
		}
	}
	return places[:n], at[:n]
}

func findKey(keys *vector.Vector, start, end int, key types.Value) (offset int, found bool) {
	isText := keys.Type.IsText()
	for row := start; row < end; row++ {
		if isText && string(keys.Bytes(row)) == key.Text || !isText && keys.Value(row) == key {
			return row - start, true
		}
	}
	return 0, false
}
