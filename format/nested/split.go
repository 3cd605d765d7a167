package nested

import (
	"encoding/json"
	"fmt"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Splitter finds the members of nested values. It checks the punctuation around them, and leaves the members to Read.
type Splitter struct {
	// Members has, for each of the type's fields, spans of JSON in the values' Data. An empty one is null.
	// A STRUCT's field has one for each value, and other children one for each element or entry.
	Members [][]vector.Span
	Lengths []int64
	// Rearranged reports that some STRUCT lacked a field or had one out of place.
	Rearranged bool
}

// Split takes values with no space around them.
func (s *Splitter) Split(t types.Type, values *vector.Vector) error {
	s.Members, s.Lengths, s.Rearranged = vector.Resize(s.Members, len(t.Fields())), vector.Zeroed(s.Lengths, values.Len()), false
	for i := range s.Members {
		if s.Members[i] = s.Members[i][:0]; t.Kind == types.Struct {
			s.Members[i] = vector.Zeroed(s.Members[i], values.Len())
		}
	}
	for row, span := range values.Spans {
		if !values.IsNull(row) && !s.splitValue(t, values.Data[:span.End], int(span.Start), row) {
			return fmt.Errorf("%.80q does not have its form", values.Bytes(row))
		}
	}
	return nil
}

// splitValue reads from at to the end of text.
func (s *Splitter) splitValue(t types.Type, text []byte, at, row int) bool {
	brackets, n := "{}", 0
	if t.Kind == types.Array {
		brackets = "[]"
	}
	last := len(text) - 1
	if at >= last || text[at] != brackets[0] || text[last] != brackets[1] {
		return false
	}
	text = text[:last]
	for at = skipSpace(text, at+1); at < last; n++ {
		var key, member vector.Span
		if n > 0 {
			at = after(text, at, ',')
		}
		if t.Kind != types.Array {
			if key, at = memberAt(text, at); key.Len() == 0 || text[key.Start] != '"' {
				return false
			}
			at = after(text, at, ':')
		}
		if member, at = memberAt(text, at); member.Len() == 0 {
			return false
		}
		switch t.Kind {
		case types.Array:
			s.Members[0] = append(s.Members[0], member)
		case types.Map:
			s.Members[0], s.Members[1] = append(s.Members[0], key), append(s.Members[1], member)
		default:
			if !s.setField(t, text[key.Start:key.End], n, row, member) {
				return false
			}
		}
	}
	s.Lengths[row], s.Rearranged = int64(n), s.Rearranged || t.Kind == types.Struct && n < len(s.Members)
	return true
}

func (s *Splitter) setField(t types.Type, key []byte, usual, row int, member vector.Span) bool {
	name, plain := plainString(key)
	if !plain {
		if !json.Valid(key) {
			return false
		}
		name = types.UnquoteJSON(key)
	}
	field := usual
	if field >= len(s.Members) || t.Fields()[field].Name != string(name) {
		field, s.Rearranged = t.FindField(string(name)), true
	}
	if field < 0 || s.Members[field][row].Len() > 0 {
		return false
	}
	s.Members[field][row] = member
	return true
}

// plainString returns what is between the quotes of a JSON string that has no escapes.
func plainString(member []byte) (text []byte, ok bool) {
	if last := len(member) - 1; last > 0 && member[0] == '"' && member[last] == '"' {
		return member[1:last], !kernel.HasEscapes(member[1:last])
	}
	return nil, false
}

// memberAt returns a member, which is empty at the end of the text, and where the next token starts.
func memberAt(text []byte, at int) (_ vector.Span, next int) {
	end := types.JSONValueEnd(text, at)
	return vector.Span{Start: uint32(at), End: uint32(end)}, skipSpace(text, end)
}

// after skips a separator, or to the end of the text if it is missing.
func after(text []byte, at int, separator byte) int {
	if at == len(text) || text[at] != separator {
		return len(text)
	}
	return skipSpace(text, at+1)
}

func skipSpace(text []byte, at int) int {
	for at < len(text) && text[at] <= ' ' && (text[at] == ' ' || text[at] == '\n' || text[at] == '\t' || text[at] == '\r') {
		at++
	}
	return at
}
