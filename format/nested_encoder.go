package format

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"example.com/tablefs/format/nested"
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
	splitter nested.Splitter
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
			page = e.appendStream(page, s.splitter.Lengths)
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
	if err := s.splitter.Split(t, v); err != nil {
		return err
	}
	if s.splitter.Rearranged {
		return errors.New("a field is missing or out of place")
	}
	var reader nested.Reader
	for i, field := range t.Fields() {
		if err := reader.Read(&s.children[i].page, field.Type, s.splitter.Members[i], v.Data); err != nil {
			s.children[i].page.Reset(field.Type, 0)
			return err
		}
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
