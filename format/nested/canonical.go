package nested

import (
	"unicode/utf8"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
)

// Canon is types.AppendCanonical for a whole vector, several times as fast. It serves one goroutine.
type Canon struct {
	Reader

	joiner Joiner
	root   level
	room   int // for the names of fields, which can make a short text grow without bound
}

// level holds the buffers for one place in a type.
type level struct {
	splitter Splitter
	children []vector.Vector
	below    []level
	text     []byte
}

// Rewrite fills dst from JSON with no space around it, in which an empty span is null. The text lasts until the next call.
// It reports false, and explains nothing, if any value does not fit, if they are very long, or if the type has a MAP.
func (c *Canon) Rewrite(dst *vector.Vector, t types.Type, spans []vector.Span, data []byte) bool {
	c.room = limits.RowBytes
	for _, span := range spans {
		if !utf8.Valid(data[span.Start:span.End]) {
			return false
		}
	}
	return c.rewrite(&c.root, dst, t, spans, data)
}

func (c *Canon) rewrite(l *level, dst *vector.Vector, t types.Type, spans []vector.Span, data []byte) bool {
	if err := c.Read(dst, t, spans, data); err != nil || !t.IsNested() {
		return err == nil
	}
	fields := t.Fields()
	for i := 0; t.Kind == types.Struct && i < len(fields); i++ {
		c.room -= len(spans) * (len(fields[i].Name) + len(`"":null,`))
	}
	if c.room < 0 || t.Kind == types.Map || l.splitter.Split(t, dst) != nil {
		return false
	}
	l.children, l.below = vector.Resize(l.children, len(fields)), vector.Resize(l.below, len(fields))
	for i, field := range fields {
		if !c.rewrite(&l.below[i], &l.children[i], field.Type, l.splitter.Members[i], data) {
			return false
		}
	}
	c.joiner.Join(dst, l.text[:0], l.children, l.splitter.Lengths)
	l.text = dst.Data
	for row, null := range dst.Nulls {
		if null {
			dst.Spans[row] = vector.Span{}
		}
	}
	return len(l.text) <= limits.RowBytes
}
