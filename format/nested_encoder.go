package format

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/wire"
)

// shredder splits the values of a nested column among child columns, one for each
// of the type's fields. The parent's own pages keep only nulls and lengths. Page i
// of a child belongs to page i of its parent: a STRUCT's child has a row for each
// of the parent's, and the others a row for each element or entry.
type shredder struct {
	children []childEncoder
	elements []byte // the rows in each page of an ARRAY's or a MAP's children
	lengths  []int64
}

type childEncoder struct {
	ChunkEncoder
	page vector.Vector
}

func (s *shredder) reset(t types.Type, options Options) {
	s.children, s.elements = vector.Resize(s.children, len(t.Fields())), s.elements[:0]
	for i, field := range t.Fields() {
		s.children[i].Reset(0, field.Type, options)
	}
}

func (e *ChunkEncoder) appendNested(v *vector.Vector) {
	s, t := &e.nested, e.chunk.Type
	if err := s.shred(t, v); err != nil && e.chunk.err == nil {
		e.chunk.err = fmt.Errorf("cannot store a %.200s: %w", t, err)
	}
	for i := range s.children {
		s.children[i].AppendPage(&s.children[i].page)
	}
	e.borrowBuffers()
	defer e.returnBuffers()
	stats := Stats{Rows: int64(v.Len()), Nulls: int64(v.CountNulls())}
	page := e.startPage(v.Nulls, &stats)
	if t.Kind != types.Struct {
		s.elements = wire.AppendCount(s.elements, s.children[0].page.Len())
	}
	if stats.HasValues() {
		stats.setNestedBounds()
		if stats.Width = int64(e.ruler.Values(v)); t.Kind != types.Struct {
			page = e.appendStream(page, s.lengths)
		}
	}
	e.finishPage(page, nestedLayout, &stats)
}

// setNestedBounds brackets all JSON, since nested values have no order to prune by.
func (s *Stats) setNestedBounds() {
	s.Min, s.Max, s.Loose = types.Value{}, types.Value{Text: "~"}, true
}

func (s *shredder) shred(t types.Type, v *vector.Vector) error {
	for i, field := range t.Fields() {
		s.children[i].page.Reset(field.Type, 0)
	}
	s.lengths = vector.Zeroed(s.lengths, v.Len())
	for row := range v.Len() {
		if !v.IsNull(row) {
			if err := s.shredValue(t, v.Bytes(row), row); err != nil {
				return err
			}
		} else if t.Kind == types.Struct {
			for i := range s.children {
				s.children[i].page.Append(types.NullValue)
			}
		}
	}
	return nil
}

func (s *shredder) shredValue(t types.Type, value []byte, row int) error {
	n := 0
	for name, member := range types.Members(value) {
		child := len(s.children) - 1
		switch t.Kind {
		case types.Struct:
			if child = n; n >= len(s.children) || t.Fields()[n].Name != string(name) {
				return fmt.Errorf("the field %.80q is out of place", name)
			}
		case types.Map:
			key, err := types.Parse(t.Key(), string(name))
			if err != nil {
				return err
			}
			s.children[0].page.Append(key)
		}
		part, err := types.FromJSON(t.Fields()[child].Type, member)
		if err != nil {
			return err
		}
		s.children[child].page.Append(part)
		n++
	}
	if s.lengths[row] = int64(n); t.Kind == types.Struct && n < len(s.children) {
		return fmt.Errorf("%.80q lacks a field", value)
	}
	return nil
}

// finish puts the children's chunks after the parent's pages, and their entries
// after its directory's, so that the whole tree can be copied as one chunk.
func (s *shredder) finish(parent *Chunk) {
	parent.head = append(parent.head, s.elements...)
	for i := range s.children {
		child := s.children[i].Finish()
		if parent.err = cmp.Or(parent.err, child.err); !child.HasValues() {
			parent.head = wire.AppendCount(parent.head, 0)
			continue
		}
		head := wire.AppendCount(wire.AppendCount(parent.head, child.size), child.directory)
		parent.head = child.Stats.appendTo(binary.LittleEndian.AppendUint32(head, child.directorySum), child.Type)
		parent.body = append(append(parent.body, child.head...), child.body...)
	}
}
