package types

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"unicode/utf8"

	"example.com/tablefs/internal/limits"
)

// AppendCanonical checks any JSON text against a type and appends its canonical
// form: no spaces, every field of a STRUCT in order, each value as AppendJSON
// spells it. Nothing is rounded or dropped, so an unknown field or a repeated key
// is an error. A string may hold a number, and any JSON is kept as text in a STRING.
func AppendCanonical(dst []byte, t Type, text []byte) ([]byte, error) {
	if !json.Valid(text) || !utf8.Valid(text) {
		return dst, errors.New("it is not JSON")
	}
	extended, err := appendCanonical(dst, t, bytes.TrimSpace(text))
	if err != nil {
		return dst, err
	}
	return extended, nil
}

// FromJSON reads a member of a nested value, which has the member's type.
func FromJSON(t Type, member []byte) (Value, error) {
	switch {
	case IsJSONNull(member):
		return NullValue, nil
	case t.IsNested():
		return Value{Text: string(member)}, nil
	}
	return parseMember(t, string(UnquoteJSON(member)))
}

var scientific = regexp.MustCompile(`^-?\d{1,80}(\.\d{1,80})?[eE][-+]?\d{1,3}$`)

func parseMember(t Type, text string) (Value, error) {
	v, err := Parse(t, text)
	if err == nil || !t.IsExact() || !scientific.MatchString(text) {
		return v, err
	}
	number, _ := new(big.Rat).SetString(text)
	if digits, _ := number.FloatPrec(); digits > int(t.Scale) {
		return v, err
	}
	return Parse(t, number.FloatString(int(t.Scale)))
}

func parseNested(t Type, text string) (Value, error) {
	canonical, err := AppendCanonical(nil, t, []byte(text))
	switch {
	case err != nil:
		return Value{}, fmt.Errorf("%.80q is not a valid %.200s: %w", text, t, err)
	case IsJSONNull(canonical):
		return NullValue, nil
	}
	return Value{Text: string(canonical)}, nil
}

func appendCanonical(dst []byte, t Type, text []byte) ([]byte, error) {
	switch {
	case IsJSONNull(text) || !t.IsNested():
		v, err := FromJSON(t, text)
		return AppendJSON(dst, t, v), err
	case t.Kind == Array && text[0] != '[':
		return dst, fmt.Errorf("%.40q is not a JSON array", text)
	case t.Kind != Array && text[0] != '{':
		return dst, fmt.Errorf("%.40q is not a JSON object", text)
	case t.Kind == Struct:
		return appendStruct(dst, t, text)
	}
	return appendEntries(dst, t, text)
}

func appendEntries(dst []byte, t Type, text []byte) (_ []byte, err error) {
	dst = append(dst, text[0])
	start, seen := len(dst), map[Value]bool{}
	for name, member := range Members(text) {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if t.Kind == Map {
			key, err := parseMember(t.Key(), string(name))
			if err != nil {
				return dst, err
			}
			if seen[key] {
				return dst, fmt.Errorf("the key %.80q comes twice", name)
			}
			dst, seen[key] = AppendJSONKey(dst, t.Key(), key), true
		}
		if dst, err = appendCanonical(dst, t.Element(), member); err != nil {
			return dst, err
		}
		// Every element is given all its fields, so a short text can grow without bound.
		if len(dst)-start > limits.RowBytes {
			return dst, fmt.Errorf("with every field written out it is over %d MiB", limits.RowBytes>>20)
		}
	}
	return append(dst, text[len(text)-1]), nil
}

func appendStruct(dst []byte, t Type, text []byte) (_ []byte, err error) {
	members := make([][]byte, len(t.Fields()))
	for name, member := range Members(text) {
		i := t.FindField(string(name))
		switch {
		case i < 0:
			return dst, fmt.Errorf("the type has no field %.80q", name)
		case members[i] != nil:
			return dst, fmt.Errorf("the field %.80q comes twice", name)
		}
		members[i] = member
	}
	dst = append(dst, '{')
	for i, field := range t.Fields() {
		if i > 0 {
			dst = append(dst, ',')
		}
		if dst = append(AppendJSONString(dst, field.Name), ':'); members[i] == nil {
			dst = append(dst, "null"...)
		} else if dst, err = appendCanonical(dst, field.Type, members[i]); err != nil {
			return dst, err
		}
	}
	return append(dst, '}'), nil
}
