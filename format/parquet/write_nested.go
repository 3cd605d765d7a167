package parquet

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// shredder takes nested values apart into the values and levels of their leaves.
type shredder struct {
	firstLeaf int
	leaves    []shreddedLeaf
}

type shreddedLeaf struct {
	present                  vector.Vector
	definitions, repetitions []int32
}

// append adds the rows of a nested column to the chunks of its leaves.
func (s *shredder) append(chunks []chunkWriter, column *outNode, v *vector.Vector) error {
	s.firstLeaf, s.leaves = column.firstLeaf, vector.Resize(s.leaves, len(chunks))
	for i := range s.leaves {
		leaf := &s.leaves[i]
		leaf.present.Reset(chunks[i].leaf.typ, 0)
		leaf.definitions, leaf.repetitions = leaf.definitions[:0], leaf.repetitions[:0]
	}
	for row := range v.Len() {
		if v.IsNull(row) {
			s.addLevels(column, 0, 0)
		} else if err := s.add(column, v.Bytes(row), 0); err != nil {
			return err
		}
	}
	for i := range s.leaves {
		leaf := &s.leaves[i]
		if err := chunks[i].appendNested(&leaf.present, leaf.definitions, leaf.repetitions); err != nil {
			return err
		}
	}
	return nil
}

func (s *shredder) addLevels(n *outNode, definition, repetition int32) {
	for i := n.firstLeaf; i < n.endLeaf; i++ {
		leaf := &s.leaves[i-s.firstLeaf]
		leaf.definitions, leaf.repetitions = append(leaf.definitions, definition), append(leaf.repetitions, repetition)
	}
}

func (s *shredder) addValue(n *outNode, value types.Value, repetition int32) {
	s.leaves[n.firstLeaf-s.firstLeaf].present.Append(value)
	s.addLevels(n, n.definition, repetition)
}

func (s *shredder) add(n *outNode, text []byte, repetition int32) error {
	switch {
	case types.IsJSONNull(text):
		s.addLevels(n, n.definition-1, repetition)
		return nil
	case len(n.children) == 0:
		value, err := types.FromJSON(n.typ, text)
		s.addValue(n, value, repetition)
		return err
	case n.typ.Kind != types.Struct:
		return s.addEntries(n, text, repetition)
	}
	fields := n.children
	for _, member := range types.Members(text) {
		if err := s.add(fields[0], member, repetition); err != nil {
			return err
		}
		fields = fields[1:]
	}
	return nil
}

func (s *shredder) addEntries(n *outNode, text []byte, repetition int32) error {
	empty := true
	for name, member := range types.Members(text) {
		if n.typ.Kind == types.Map {
			key, err := types.Parse(n.typ.Key(), string(name))
			if err != nil {
				return err
			}
			s.addValue(n.children[0], key, repetition)
		}
		if err := s.add(n.children[len(n.children)-1], member, repetition); err != nil {
			return err
		}
		empty, repetition = false, n.repetition+1
	}
	if empty {
		s.addLevels(n, n.definition, repetition)
	}
	return nil
}
