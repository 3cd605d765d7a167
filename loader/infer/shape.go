package infer

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
)

// forms are the sorts of JSON value, as a set.
type forms uint8

const (
	booleanForm forms = 1 << iota
	numberForm
	stringForm
	arrayForm
	objectForm
	unfitForm // a value that no type keeps: too deep, with a key twice, or a number out of all range
)

const (
	mostFields = 1000    // objects with more keys than this between them cannot be a STRUCT
	mostPlaces = 100_000 // bounds the memory of one column's shape
)

// shape is the evidence of one place in a column's JSON values. Like all evidence, it merges in any order.
type shape struct {
	forms   forms
	first   place
	numbers *evidence
	seen    *[64]kernel.Shape // some of those that numbers has, by hash
	element *shape

	objects, entries int64
	fields           map[string]*shape
	values           *shape // of all keys together, in place of fields once they are too many
	lastObject       int    // the last in the page that had this field
}

// place orders the keys of a file.
type place struct{ row, key int64 }

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.row, other.row), cmp.Compare(p.key, other.key))
}

// merge takes in another shape, of which it keeps no part. Either may be nil.
func (s *shape) merge(other *shape) *shape {
	if other == nil {
		return s
	}
	if s == nil {
		s = &shape{first: other.first}
	}
	if other.first.compare(s.first) < 0 {
		s.first = other.first
	}
	s.forms, s.objects, s.entries = s.forms|other.forms, s.objects+other.objects, s.entries+other.entries
	if other.numbers != nil {
		s.numberEvidence().merge(other.numbers)
	}
	s.element, s.values = s.element.merge(other.element), s.values.merge(other.values)
	for key, field := range other.fields {
		s.setField(key, s.fields[key].merge(field))
	}
	if s.values != nil || len(s.fields) > mostFields {
		s.dropKeys()
	}
	return s
}

func (s *shape) numberEvidence() *evidence {
	if s.numbers == nil {
		s.numbers = new(evidence)
	}
	return s.numbers
}

func (s *shape) setField(key string, field *shape) {
	if s.fields == nil {
		s.fields = map[string]*shape{}
	}
	s.fields[key] = field
}

// allValues returns a new shape of the objects' values, whatever their keys.
func (s *shape) allValues() *shape {
	all := new(shape).merge(s.values)
	for _, field := range s.fields {
		all.merge(field)
	}
	return all
}

func (s *shape) dropKeys() { s.values, s.fields = s.allValues(), nil }

func (s *shape) places() int {
	if s == nil {
		return 0
	}
	n := 1 + s.element.places() + s.values.places()
	for _, field := range s.fields {
		n += field.places()
	}
	return n
}

// surveyor finds the shape of a page.
type surveyor struct {
	rules           *rules
	at              place
	objects, places int
	keys            [][]byte // of the objects that are open
	number          cell.Number
}

func shapeOf(r *rules, cells *vector.Vector, firstRow int64) *shape {
	v, root := surveyor{rules: r}, new(shape)
	for i := range cells.Len() {
		if text := bytes.TrimSpace(cells.Bytes(i)); len(text) > 0 && !r.IsNullWord(text) {
			v.at = place{row: firstRow + int64(i)}
			v.add(root, text, 0)
		}
	}
	return root
}

func (v *surveyor) add(s *shape, text []byte, depth int) {
	switch first := text[0]; {
	case first == 'n':
	case first == '"':
		s.forms |= stringForm
	case first == 't' || first == 'f':
		s.forms |= booleanForm
	case first != '[' && first != '{':
		v.addNumber(s, text)
	case depth == limits.TypeDepth || v.places > mostPlaces:
		s.forms |= unfitForm
	case first == '{':
		v.addObject(s, text, depth)
	default:
		if s.forms |= arrayForm; s.element == nil {
			s.element = v.newShape()
		}
		for _, member := range types.Members(text) {
			v.add(s.element, member, depth+1)
		}
	}
}

func (v *surveyor) newShape() *shape {
	v.places++
	return &shape{first: v.at}
}

func (v *surveyor) addNumber(s *shape, text []byte) {
	s.forms |= numberForm
	if s.hasSeenAlike(text) {
		return
	}
	if n := &v.number; n.Parse(text) && n.Valid[0] {
		s.numberEvidence().addNumber(n, witness{text, v.at.row}, "")
	} else {
		s.forms |= unfitForm
	}
}

// hasSeenAlike reports whether a number would show nothing new, and otherwise remembers it.
func (s *shape) hasSeenAlike(text []byte) bool {
	const fractional = kernel.Declined << 1
	key, _, look := kernel.ParseNumber(text, cell.Marks[0])
	if look&(kernel.Declined|doubts) != 0 {
		return false
	}
	if f := types.KeyFloat(key); f != math.Trunc(f) {
		look |= fractional
	}
	if s.seen == nil {
		s.seen = new([64]kernel.Shape)
	}
	slot := &s.seen[look*0x9E3779B1>>26]
	seen := *slot == look
	*slot = look
	return seen
}

func (v *surveyor) addObject(s *shape, text []byte, depth int) {
	s.forms |= objectForm
	s.objects++
	v.objects++
	object, open := v.objects, len(v.keys)
	for key, member := range types.Members(text) {
		s.entries++
		v.at.key++
		v.keys = append(v.keys, key)
		field := v.field(s, key)
		if field != s.values && field.lastObject == object {
			s.forms |= unfitForm
		}
		field.lastObject = object
		v.add(field, member, depth+1)
	}
	if keys := v.keys[open:]; s.values != nil {
		if slices.SortFunc(keys, bytes.Compare); len(slices.CompactFunc(keys, bytes.Equal)) < len(keys) {
			s.forms |= unfitForm
		}
	}
	v.keys = v.keys[:open]
}

func (v *surveyor) field(s *shape, key []byte) *shape {
	field := cmp.Or(s.values, s.fields[string(key)])
	switch {
	case field != nil:
		return field
	case len(s.fields) == mostFields || len(key) > limits.NameBytes:
		s.dropKeys()
		return s.values
	}
	field = v.newShape()
	s.setField(string(key), field)
	return field
}
