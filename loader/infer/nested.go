package infer

import (
	"maps"
	"slices"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// showsShape reports whether a page is evidence of a nested type: of one that
// may widen, or of a new column whose file marks these cells as arrays or objects.
func (c *Chunk) showsShape(cells *vector.Vector) bool {
	if typ := c.column.Type; typ.Kind != types.Null {
		return typ.IsNested() && !c.column.Declared
	}
	if !c.rules.Literal || c.strings {
		return false
	}
	i := slices.IndexFunc(cells.Spans, func(s vector.Span) bool { return s.Len() > 0 })
	return i >= 0 && (cells.Bytes(i)[0] == '[' || cells.Bytes(i)[0] == '{')
}

func (c *column) addShape(page *shape) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := &c.evidence
	if e.shape = e.shape.merge(page); e.shape.places() > mostPlaces {
		e.shape = &shape{forms: unfitForm}
	}
}

// inferNested keeps a new column as its JSON text unless one type holds all of it.
func (v *verdict) inferNested(e *evidence) {
	if typ, ok := e.shape.infer(); ok && typ.Valid() && e.values == 0 && !e.has(plainText) {
		v.reading.typ = typ
	} else {
		v.toText(nil)
	}
}

// infer returns the type that keeps every value, or false if there is none.
func (s *shape) infer() (types.Type, bool) {
	switch s.forms {
	case 0:
		return types.Of(types.Null), true
	case booleanForm:
		return types.Of(types.Boolean), true
	case numberForm:
		return numberType(s.numbers, &s.numbers.sizes[0])
	case stringForm:
		return types.Of(types.String), true
	case arrayForm:
		element, ok := s.element.infer()
		return types.ArrayOf(element), ok
	case objectForm:
		return s.inferObject()
	}
	return types.Type{}, false
}

func (s *shape) inferObject() (types.Type, bool) {
	if s.keysAreData() {
		value, ok := s.allValues().infer()
		return types.MapOf(types.Of(types.String), value), ok
	}
	var fields []types.Field
	for _, key := range s.keys() {
		typ, ok := s.fields[key].infer()
		if !ok {
			return typ, false
		}
		fields = append(fields, types.Field{Name: key, Type: typ})
	}
	return types.StructOf(fields...), true
}

// keysAreData reports whether the objects have very many keys, or many of which each has only a few.
func (s *shape) keysAreData() bool {
	const many, sparse = 100, 10
	keys := int64(len(s.fields))
	return s.values != nil || keys > many && sparse*s.entries < keys*s.objects
}

// keys are in order of first appearance.
func (s *shape) keys() []string {
	return slices.SortedFunc(maps.Keys(s.fields), func(a, b string) int { return s.fields[a].first.compare(s.fields[b].first) })
}

// widen returns the successor of an inferred type. Values of another form bear
// on nothing, and are bad records; a new field of several forms is text.
func (s *shape) widen(old types.Type) types.Type {
	wider := old
	switch {
	case s == nil:
	case old.Kind == types.Null:
		var ok bool
		if wider, ok = s.infer(); !ok {
			wider = types.Of(types.String)
		}
	case old.IsExact() && s.numbers != nil:
		wider, _ = widen(old, s.numbers, &s.numbers.sizes[0], func() bool { return old.Digits() <= cell.DoubleDigits })
	case old.Kind == types.Array:
		wider = types.ArrayOf(s.element.widen(old.Element()))
	case old.Kind == types.Map:
		wider = types.MapOf(old.Key(), s.allValues().widen(old.Element()))
	case old.Kind == types.Struct:
		wider = s.widenFields(old)
	}
	if !wider.Valid() {
		return old
	}
	return wider
}

func (s *shape) widenFields(old types.Type) types.Type {
	fields := slices.Clone(old.Fields())
	for _, key := range s.keys() {
		i := old.FieldIndex(key)
		if i < 0 {
			i, fields = len(fields), append(fields, types.Field{Name: key})
		}
		fields[i].Type = s.fields[key].widen(fields[i].Type)
	}
	return types.StructOf(fields...)
}
