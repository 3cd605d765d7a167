package types

import (
	"encoding/json"
	"fmt"

	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/wire"
)

type storedType struct {
	Kind      Kind    `json:"kind"`
	Precision uint8   `json:"precision,omitempty"`
	Scale     uint8   `json:"scale,omitempty"`
	Length    uint32  `json:"length,omitempty"`
	Fields    []Field `json:"fields,omitempty"`
}

func (s storedType) build() (Type, bool) {
	switch {
	case s.Kind == Struct, s.Kind == Array && len(s.Fields) == 1, s.Kind == Map && len(s.Fields) == 2:
		return nest(s.Kind, s.Fields), true
	case s.Kind >= Array:
		return Type{}, false
	}
	return Type{Kind: s.Kind, Precision: s.Precision, Scale: s.Scale, Length: s.Length}, true
}

// MarshalJSON describes the type for a stored schema.
func (t Type) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedType{t.Kind, t.Precision, t.Scale, t.Length, t.Fields()})
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (t *Type) UnmarshalJSON(text []byte) error {
	var stored storedType
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	var ok bool
	if *t, ok = stored.build(); !ok {
		return fmt.Errorf("%.80q is not a type", text)
	}
	return nil
}

// AppendTo appends the type in the form that data files store.
func (t Type) AppendTo(dst []byte) []byte {
	dst = append(dst, byte(t.Kind), t.Precision, t.Scale)
	if t.Kind == Char || t.Kind == Varchar {
		return wire.AppendCount(dst, int(t.Length))
	}
	if t.IsNested() {
		dst = wire.AppendCount(dst, len(t.Fields()))
	}
	for _, field := range t.Fields() {
		dst = field.Type.AppendTo(wire.AppendSized(dst, field.Name))
	}
	return dst
}

// ReadType is the inverse of AppendTo. It fails the reader unless the type is valid.
func ReadType(r *wire.Reader) Type { return readType(r, 0) }

func readType(r *wire.Reader, depth int) Type {
	stored := storedType{Kind: Kind(r.Byte()), Precision: r.Byte(), Scale: r.Byte()}
	if stored.Kind == Char || stored.Kind == Varchar {
		stored.Length = uint32(r.Count(MaxLength))
	}
	if stored.Kind >= Array && r.Require(depth < limits.TypeDepth) {
		for n := r.Count(limits.Columns); n > 0 && r.OK(); n-- {
			stored.Fields = append(stored.Fields, Field{string(r.Sized()), readType(r, depth+1)})
		}
	}
	t, ok := stored.build()
	if !r.Require(ok && t.Valid()) {
		return Type{}
	}
	return t
}
