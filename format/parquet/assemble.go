package parquet

import (
	"fmt"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
)

// Cursor decodes one column of a slice. It keeps its buffers from slice to slice.
type Cursor struct {
	column  *Column
	streams []stream // one for each of its leaves

	row    int
	start  int // of the row in text
	text   []byte
	values vector.Vector
	bad    []BadValue // of the nested rows so far
}

// Reset starts on a column of a slice.
func (c *Cursor) Reset(s *Slice, column int) {
	c.column = &s.file.Columns[column]
	root := c.column.root
	if c.streams = vector.Resize(c.streams, root.end-root.first); cap(c.text) > mostKept {
		c.text, c.values = nil, vector.Vector{}
	}
	for i := range c.streams {
		stream, part := &c.streams[i], &s.columns[root.first+i]
		stream.reset(part)
		stream.unread, stream.at, stream.size = part.entries, 0, 0
	}
}

// Next returns the next n rows, which the slice must have. They are valid until
// the next call. A value that the column's type cannot hold is a *BadValue.
func (c *Cursor) Next(n int) (*vector.Vector, error) {
	values, bad, err := c.NextTolerant(n)
	if err == nil && len(bad) > 0 {
		return nil, &bad[0]
	}
	return values, err
}

// NextTolerant is like Next, but gives null for such values and lists them. A value
// that is past a limit, or a map with a null key, is still an error.
func (c *Cursor) NextTolerant(n int) (*vector.Vector, []BadValue, error) {
	first := &c.streams[0]
	if c.column.Type.IsNested() {
		err := c.assemble(n)
		return &c.values, c.bad, first.column.wrap(err)
	}
	values, bad, err := first.next(n)
	if i := slices.IndexFunc(bad, BadValue.pastLimit); i >= 0 {
		return nil, nil, &bad[i]
	}
	return values, bad, first.column.wrap(err)
}

func (v BadValue) pastLimit() bool { return v.Cause == tooLong() }

// stream hands out the entries of a nested leaf one by one.
type stream struct {
	leafCursor
	unread   int // entries of the slice after this batch
	at, size int // in the batch
	values   *vector.Vector
	bad      []BadValue // from s.at on
}

// more reports whether there is an entry at s.at. A batch stays within one page, so its text need not be copied.
func (s *stream) more() (_ bool, err error) {
	if s.at < s.size || s.unread == 0 {
		return s.at < s.size, nil
	}
	if err := s.turnPage(); err != nil {
		return false, err
	}
	s.at, s.size = 0, min(s.unread, s.left, levelBatch)
	s.unread -= s.size
	s.values, s.bad, err = s.next(s.size)
	return err == nil, err
}

// expect checks that the next entry repeats at the level that the column's other leaves do.
func (s *stream) expect(repetition int64) error {
	more, err := s.more()
	if err == nil && (!more || s.repetitions[s.at] != repetition) {
		return errLevels
	}
	return err
}

func (c *Cursor) stream(leaf int) *stream { return &c.streams[leaf-c.column.root.first] }

// assemble writes n rows as canonical JSON.
func (c *Cursor) assemble(n int) error {
	c.values.Reset(c.column.Type, n)
	c.bad = c.bad[:0]
	for c.row, c.text = 0, c.text[:0]; c.row < n; c.row++ {
		if c.start = len(c.text); c.start > vector.BatchBytes && c.start > limits.RowText.Bytes() {
			return errLongText()
		}
		if err := c.write(c.column.root, 0); err != nil {
			return err
		}
		refused := c.refused()
		if refused {
			c.bad[len(c.bad)-1].Text = string(c.text[c.start:])
		}
		if refused || types.IsJSONNull(c.text[c.start:]) {
			c.text = c.text[:c.start]
			c.values.SetNull(c.row)
		}
		c.values.Spans[c.row] = vector.Span{Start: uint32(c.start), End: uint32(len(c.text))}
	}
	c.values.Data = c.text
	for i := range c.streams {
		if s := &c.streams[i]; s.unread > 0 || s.at < s.size {
			if err := s.expect(0); err != nil {
				return err
			}
		}
	}
	return nil
}

// write appends one value of a node. Each of its leaves starts with an entry of the given repetition level.
func (c *Cursor) write(n *node, repetition int64) error {
	s := c.stream(n.first)
	if err := s.expect(repetition); err != nil {
		return err
	}
	switch level := s.levels[s.at]; {
	case len(c.text)-c.start > vector.BatchBytes && len(c.text)-c.start > limits.Row.Bytes():
		return &BadValue{Row: c.row, Cause: tooLong()}
	case level < n.defined:
		c.text = append(c.text, "null"...)
		return c.passOver(n, repetition, level)
	case n.children == nil:
		return c.writeLeaf(s)
	case n.typ.Kind == types.Struct:
		return c.writeFields(n, repetition)
	case level > n.defined:
		return c.writeMembers(n, repetition)
	}
	c.text = append(c.text, brackets(n)...)
	return c.passOver(n, repetition, n.defined)
}

func brackets(n *node) string {
	if n.typ.Kind == types.Array {
		return "[]"
	}
	return "{}"
}

// passOver takes the one entry that a null or an empty value has in each leaf below it.
func (c *Cursor) passOver(n *node, repetition, level int64) error {
	for leaf := n.first; leaf < n.end; leaf++ {
		s := c.stream(leaf)
		if err := s.expect(repetition); err != nil {
			return err
		}
		if s.levels[s.at] != level {
			return errLevels
		}
		s.at++
	}
	return nil
}

func (c *Cursor) refused() bool { return len(c.bad) > 0 && c.bad[len(c.bad)-1].Row == c.row }

// refuse notes the row's first fault. The rest of it is still written, to be its Text.
func (c *Cursor) refuse(cause string) {
	if !c.refused() {
		c.bad = append(c.bad, BadValue{Row: c.row, Cause: cause})
	}
}

// take moves past an entry that holds a value, and returns its place in the batch.
// A value that its type cannot hold is written here, as a string.
func (c *Cursor) take(s *stream) (at int, written bool, err error) {
	if s.levels[s.at] != s.column.defined {
		return 0, false, errLevels
	}
	if written = len(s.bad) > 0 && s.bad[0].Row == s.at; written {
		if s.bad[0].pastLimit() {
			return 0, false, &BadValue{Row: c.row, Cause: tooLong()}
		}
		c.refuse(s.bad[0].Cause)
		c.text, s.bad = types.AppendJSONString(c.text, s.bad[0].Text), s.bad[1:]
	}
	s.at++
	return s.at - 1, written, nil
}

func (c *Cursor) writeLeaf(s *stream) error {
	switch at, written, err := c.take(s); {
	case err != nil || written:
		return err
	case s.column.Type.IsString():
		c.text = types.AppendJSONString(c.text, s.values.Bytes(at))
	default:
		c.text = types.AppendJSON(c.text, s.column.Type, s.values.Value(at))
	}
	return nil
}

func (c *Cursor) writeFields(n *node, repetition int64) error {
	separator := byte('{')
	for i, child := range n.children {
		c.text, separator = append(append(c.text, separator), n.keys[i]...), ','
		if err := c.write(child, repetition); err != nil {
			return err
		}
	}
	c.text = append(c.text, '}')
	return nil
}

// writeMembers writes a list or a map that is not empty.
func (c *Cursor) writeMembers(n *node, repetition int64) error {
	s, separator, seen := c.stream(n.first), brackets(n)[0], map[types.Value]bool{}
	for {
		if c.text = append(c.text, separator); n.typ.Kind == types.Map {
			if err := c.writeKey(s, seen); err != nil {
				return err
			}
		}
		if err := c.write(n.children[len(n.children)-1], repetition); err != nil {
			return err
		}
		separator, repetition = ',', n.repeated+1
		if more, err := s.more(); !more || s.repetitions[s.at] != repetition {
			c.text = append(c.text, brackets(n)[1])
			return err
		}
	}
}

func (c *Cursor) writeKey(s *stream, seen map[types.Value]bool) error {
	if s.levels[s.at] < s.column.defined {
		return &BadValue{Row: c.row, Cause: "a map has a null key; remove that entry"}
	}
	at, written, err := c.take(s)
	if err != nil || written {
		c.text = append(c.text, ':')
		return err
	}
	key := s.values.Value(at)
	if seen[key] {
		c.refuse(fmt.Sprintf("a map has the key %.80q twice; keep one of its values", types.Text(s.column.Type, key)))
	}
	c.text, seen[key] = types.AppendJSONKey(c.text, s.column.Type, key), true
	return nil
}
