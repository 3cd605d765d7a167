package record

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"example.com/tablefs/format/types"
)

// member converts the children of a nested value, which is stored as JSON.
type member struct {
	codec
	typ types.Type
}

func memberFor(g reflect.Type, t types.Type) (member, error) {
	c, err := codecFor(g, t)
	return member{c, t}, err
}

func (m *member) append(dst []byte, src reflect.Value) ([]byte, error) {
	v, err := m.encode(src)
	if err != nil {
		return nil, err
	}
	return types.AppendJSON(dst, m.typ, v), nil
}

func (m *member) read(dst reflect.Value, json []byte) error {
	v, err := types.FromJSON(m.typ, json)
	if err != nil {
		return err
	}
	return m.set(dst, v)
}

// enclose spells n members between two brackets.
func enclose(brackets string, n int, appendMember func(dst []byte, i int) ([]byte, error)) (v types.Value, err error) {
	json := []byte{brackets[0]}
	for i := range n {
		if i > 0 {
			json = append(json, ',')
		}
		if json, err = appendMember(json, i); err != nil {
			return v, err
		}
	}
	return types.Value{Text: string(append(json, brackets[1]))}, nil
}

func sliceCodec(g reflect.Type, t types.Type) (codec, error) {
	element, err := memberFor(g.Elem(), t.Element())
	return codec{
		nullable: true,
		encode: func(src reflect.Value) (types.Value, error) {
			if src.IsNil() {
				return types.NullValue, nil
			}
			return enclose("[]", src.Len(), func(dst []byte, i int) ([]byte, error) { return element.append(dst, src.Index(i)) })
		},
		decode: func(dst reflect.Value, v types.Value) error {
			dst.Set(reflect.MakeSlice(g, 0, 0))
			for _, json := range types.Members([]byte(v.Text)) {
				dst.Grow(1)
				dst.SetLen(dst.Len() + 1)
				if err := element.read(dst.Index(dst.Len()-1), json); err != nil {
					return err
				}
			}
			return nil
		},
	}, err
}

func mapCodec(g reflect.Type, t types.Type) (codec, error) {
	key, keyErr := memberFor(g.Key(), t.Key())
	element, err := memberFor(g.Elem(), t.Element())
	return codec{
		nullable: true,
		encode:   func(src reflect.Value) (types.Value, error) { return encodeMap(src, &key, &element) },
		decode: func(dst reflect.Value, v types.Value) error {
			dst.Set(reflect.MakeMap(g))
			for name, json := range types.Members([]byte(v.Text)) {
				k, e, before := reflect.New(g.Key()).Elem(), reflect.New(g.Elem()).Elem(), dst.Len()
				parsed, err := types.Parse(key.typ, string(name))
				if err != nil {
					return err
				}
				if err := errors.Join(key.set(k, parsed), element.read(e, json)); err != nil {
					return err
				}
				if !k.Comparable() {
					return fmt.Errorf("a %s cannot be the key of a Go %s; use string keys", key.typ, g)
				}
				if dst.SetMapIndex(k, e); dst.Len() == before {
					return fmt.Errorf("two keys are both %v in a Go %s; use string keys", k, g)
				}
			}
			return nil
		},
	}, errors.Join(keyErr, err)
}

// encodeMap sorts the keys, so that equal maps are stored alike.
func encodeMap(src reflect.Value, key, element *member) (types.Value, error) {
	if src.IsNil() {
		return types.NullValue, nil
	}
	type entry struct {
		key   types.Value
		value reflect.Value
	}
	entries := make([]entry, 0, src.Len())
	for k, value := range src.Seq2() {
		encoded, err := key.encode(k)
		if err != nil {
			return encoded, err
		}
		entries = append(entries, entry{encoded, value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return types.Compare(a.key, b.key) })
	return enclose("{}", len(entries), func(dst []byte, i int) ([]byte, error) {
		if entries[i].key.Null || i > 0 && entries[i].key == entries[i-1].key {
			return nil, errors.New("a MAP cannot have a NULL key, or one key twice")
		}
		return element.append(types.AppendJSONKey(dst, key.typ, entries[i].key), entries[i].value)
	})
}

func structCodec(g reflect.Type, t types.Type) (codec, error) {
	children := t.Fields()
	names := make([]string, len(children))
	for i, child := range children {
		names[i] = child.Name
	}
	fields, err := matchFields(g, names)
	members := make([]member, len(children))
	for i := 0; i < len(fields) && err == nil; i++ {
		if fields[i] != nil {
			members[i], err = memberFor(fields[i].Type, children[i].Type)
		}
	}
	return codec{
		encode: func(src reflect.Value) (types.Value, error) {
			return enclose("{}", len(names), func(dst []byte, i int) ([]byte, error) {
				if dst = append(types.AppendJSONString(dst, names[i]), ':'); fields[i] == nil {
					return append(dst, "null"...), nil
				}
				return members[i].append(dst, src.FieldByIndex(fields[i].Index))
			})
		},
		decode: func(dst reflect.Value, v types.Value) error {
			i := 0
			for _, json := range types.Members([]byte(v.Text)) {
				if i < len(fields) && fields[i] != nil {
					if err := members[i].read(dst.FieldByIndex(fields[i].Index), json); err != nil {
						return fmt.Errorf("the field %q: %w", names[i], err)
					}
				}
				i++
			}
			return nil
		},
	}, err
}
