package types

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"example.com/tablefs/internal/limits"
)

// Field is a child of a nested type. Only a STRUCT's children have names.
type Field struct {
	Name string `json:"name,omitempty"`
	Type Type   `json:"type"`
}

// shape holds the children of a nested type. Equal types share one, which keeps Type comparable.
type shape struct {
	spelling      string
	fields        []Field
	positions     map[string]int
	depth, leaves int
	problem       error
}

// ArrayOf returns the type of lists of an element.
func ArrayOf(element Type) Type { return nest(Array, []Field{{Type: element}}) }

// MapOf returns the type of maps, whose entries keep the order they came in.
func MapOf(key, value Type) Type { return nest(Map, []Field{{Type: key}, {Type: value}}) }

// StructOf returns the type of records of the given fields.
func StructOf(fields ...Field) Type { return nest(Struct, slices.Clone(fields)) }

// Fields lists an ARRAY's element, a MAP's key and value, or a STRUCT's fields. It must not be changed.
func (t Type) Fields() []Field {
	if t.shape == nil {
		return nil
	}
	return t.shape.fields
}

// Element is the type of an ARRAY's elements or a MAP's values.
func (t Type) Element() Type { return t.shape.fields[len(t.shape.fields)-1].Type }

// Key is the type of a MAP's keys.
func (t Type) Key() Type { return t.shape.fields[0].Type }

// FieldIndex finds the field of a STRUCT that has exactly this name, or returns -1.
func (t Type) FieldIndex(name string) int {
	if t.Kind != Struct {
		return -1
	}
	return t.shape.positions[name] - 1
}

// FindField is FieldIndex that falls back on the only field whose name differs just in case.
func (t Type) FindField(name string) int {
	if i := t.FieldIndex(name); i >= 0 || t.Kind != Struct {
		return i
	}
	similar := func(f Field) bool { return strings.EqualFold(f.Name, name) }
	i := slices.IndexFunc(t.Fields(), similar)
	if slices.ContainsFunc(t.Fields()[i+1:], similar) {
		return -1
	}
	return i
}

// Problem says why a nested type cannot be a column's, or returns nil.
func (t Type) Problem() error {
	if t.shape == nil {
		return nil
	}
	return t.shape.problem
}

// shapes is weak, since queries and files can make up any number of types.
var shapes sync.Map // spelling -> weak.Pointer[shape]

func nest(kind Kind, fields []Field) Type {
	spelling := spell(kind, fields)
	for {
		if known, ok := shapes.Load(spelling); ok {
			if s := known.(weak.Pointer[shape]).Value(); s != nil {
				return Type{Kind: kind, shape: s}
			}
			shapes.CompareAndDelete(spelling, known)
		}
		s := newShape(kind, spelling, fields)
		pointer := weak.Make(s)
		if _, raced := shapes.LoadOrStore(spelling, pointer); !raced {
			runtime.AddCleanup(s, func(key string) { shapes.CompareAndDelete(key, pointer) }, spelling)
			return Type{Kind: kind, shape: s}
		}
	}
}

func spell(kind Kind, fields []Field) string {
	if kind == Array {
		return fields[0].Type.String() + "[]"
	}
	parts := make([]string, len(fields))
	for i, field := range fields {
		if parts[i] = field.Type.String(); kind == Struct {
			parts[i] = QuoteName(field.Name) + " " + parts[i]
		}
	}
	return kind.String() + "(" + strings.Join(parts, ", ") + ")"
}

func newShape(kind Kind, spelling string, fields []Field) *shape {
	s := &shape{spelling: spelling, fields: fields, positions: map[string]int{}, depth: 1}
	for i, field := range fields {
		if child := field.Type.shape; child != nil {
			s.depth, s.leaves = max(s.depth, child.depth+1), s.leaves+child.leaves
		}
		switch s.leaves++; {
		case field.Type.Problem() != nil:
			s.problem = field.Type.Problem()
		case !field.Type.Valid():
			s.problem = fmt.Errorf("%s is not a type", field.Type)
		case kind == Struct && s.positions[field.Name] > 0:
			s.problem = fmt.Errorf("a STRUCT has two fields named %.80q; rename one", field.Name)
		}
		s.positions[field.Name] = i + 1
	}
	switch {
	case s.depth > limits.TypeDepth:
		s.problem = fmt.Errorf("a type is nested more than %d deep; keep the inner part as STRING", limits.TypeDepth)
	case s.leaves > limits.Columns:
		s.problem = fmt.Errorf("a type has more than %d fields; use a MAP", limits.Columns)
	case kind == Map && fields[0].Type.IsNested():
		s.problem = fmt.Errorf("the key of a MAP cannot be a nested value, as %s is", fields[0].Type)
	}
	return s
}

// Widen returns a type that holds every value of both types unchanged. A STRUCT
// keeps the fields of old and gains the others after them. It reports false if
// there is no such type, as for a number and text.
func Widen(old, other Type) (Type, bool) {
	switch {
	case old == other || other.Kind == Null:
		return old, true
	case old.Kind == Null:
		return other, true
	case old.IsNested() && old.Kind == other.Kind:
		return widenFields(old, other)
	case old.IsString() && other.IsString():
		return Of(String), true
	case old.IsInteger() && other.IsInteger(), old.IsTime() && other.IsTime() && max(old.Kind, other.Kind) == Timestamp:
		return Of(max(old.Kind, other.Kind)), true
	case old.IsExact() && other.IsExact():
		scale := int(max(old.Scale, other.Scale))
		digits := scale + max(old.Digits()-int(old.Scale), other.Digits()-int(other.Scale))
		return DecimalOf(digits, scale), digits <= MaxPrecision
	case old.IsNumber() && other.IsNumber():
		const doubleDigits = 15
		return Of(Double), max(old.Digits(), other.Digits()) <= doubleDigits
	}
	return old, false
}

func widenFields(old, other Type) (Type, bool) {
	fields := slices.Clone(old.Fields())
	for i, field := range other.Fields() {
		if old.Kind == Struct {
			i = old.FieldIndex(field.Name)
		}
		if i < 0 {
			fields = append(fields, field)
			continue
		}
		wider, ok := Widen(fields[i].Type, field.Type)
		if !ok {
			return old, false
		}
		fields[i].Type = wider
	}
	wider := nest(old.Kind, fields)
	return wider, wider.Valid()
}
