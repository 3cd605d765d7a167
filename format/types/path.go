package types

import (
	"strconv"

	"example.com/tablefs/internal/wire"
)

// Step leads into a nested value of some kind. Its Text is the name of a STRUCT's
// field, the canonical text of a MAP's key, or a position in an ARRAY.
type Step struct {
	Into Kind
	Text string
}

// Path is a series of steps, packed so that it is comparable. The empty path leads to the value itself.
type Path string

// Then returns the path with one more step.
func (p Path) Then(step Step) Path {
	return p + Path(wire.AppendSized([]byte{byte(step.Into)}, step.Text))
}

// Steps unpacks the path.
func (p Path) Steps() (steps []Step) {
	for r := wire.NewReader([]byte(p)); r.Len() > 0 && r.OK(); {
		steps = append(steps, Step{Kind(r.Byte()), string(r.Sized())})
	}
	return steps
}

// Position is the element that a step into an ARRAY picks: 1 is the first, and -1 the last.
func (s Step) Position() int64 {
	position, _ := strconv.ParseInt(s.Text, 10, 64) // What is out of range picks nothing either way.
	return position
}

// ElementAt turns a Position into an offset among n elements, or reports false if there is no such element.
func ElementAt(position int64, n int) (int, bool) {
	if position < 0 {
		position += int64(n) + 1
	}
	return int(position - 1), position >= 1 && position <= int64(n)
}

// Pick returns the JSON of the member of a nested value that the step leads to, which is null if there is none.
func (s Step) Pick(value []byte) []byte {
	var elements [][]byte
	for key, member := range Members(value) {
		if s.Into == Array {
			elements = append(elements, member)
		} else if string(key) == s.Text {
			return member
		}
	}
	if i, ok := ElementAt(s.Position(), len(elements)); ok {
		return elements[i]
	}
	return []byte("null")
}
