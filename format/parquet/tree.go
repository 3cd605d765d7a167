package parquet

import (
	"fmt"
	"unicode/utf8"

	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// Column is a column of the file, with the type that holds all of its values.
type Column struct {
	Name string
	Type types.Type

	root *node
}

// levels count, on the way down to a value, the elements that may be absent and those that repeat.
type levels struct{ defined, repeated int64 }

// node is a type within a column, with the levels at which its value is not null.
// The members of a list or a map are there from the next level of each sort.
type node struct {
	typ types.Type
	levels
	children   []*node
	keys       []string // a STRUCT's names as JSON, each with its colon
	first, end int      // among the file's leaves
}

// element is an entry of the file's schema, with those below it.
type element struct {
	*meta.SchemaElement
	children []element
}

func (e element) repeats() bool { return e.RepetitionType.V == meta.Repeated }

var errSchema = damaged("its schema does not hold the columns that it lists")

// cutElement takes one tree from the front of the flattened schema.
func cutElement(flat []meta.SchemaElement, depth int) (e element, rest []meta.SchemaElement, err error) {
	switch {
	case len(flat) == 0:
		return e, nil, errSchema
	case depth > 2*limits.TypeDepth+1: // a list takes two elements
		return e, nil, fault.TooLarge.Errorf("a column is nested more than %d deep; write its inner part as JSON text", limits.TypeDepth)
	case flat[0].NumChildren.V > limits.Columns:
		return e, nil, fault.TooLarge.Errorf("the file has more than the limit of %d columns", limits.Columns)
	}
	e, rest = element{SchemaElement: &flat[0]}, flat[1:]
	for i := range e.NumChildren.V {
		var child element
		switch child, rest, err = cutElement(rest, depth+1); {
		case err != nil:
			return e, nil, err
		case len(child.Name) > limits.NameBytes:
			return e, nil, fault.TooLarge.Errorf("the name of column or field %d is past the limit of %d bytes; shorten it", i+1, limits.NameBytes)
		case !utf8.ValidString(child.Name):
			return e, nil, damaged("the name of column or field %d is not UTF-8", i+1)
		}
		e.children = append(e.children, child)
	}
	return e, rest, nil
}

func readSchema(flat []meta.SchemaElement) (columns []Column, leaves []leaf, err error) {
	root, rest, err := cutElement(flat, 0)
	if err != nil {
		return nil, nil, err
	}
	if len(rest) > 0 {
		return nil, nil, errSchema
	}
	var t tree
	for _, e := range root.children {
		n, err := t.field(e, levels{})
		if err == nil && n.typ.Problem() != nil {
			err = fault.BadData.Errorf("%v", n.typ.Problem())
		}
		if err != nil {
			return nil, nil, fmt.Errorf("column %q: %w", e.Name, err)
		}
		for i := n.first; i < n.end; i++ {
			t.leaves[i].Name, t.leaves[i].nested = e.Name, n.typ.IsNested()
		}
		columns = append(columns, Column{e.Name, n.typ, n})
	}
	return columns, t.leaves, nil
}

// tree turns elements into nodes, and collects their leaves.
type tree struct{ leaves []leaf }

// field reads an element below the given levels. One that repeats outside a LIST is a list of itself.
func (t *tree) field(e element, above levels) (*node, error) {
	switch e.RepetitionType.V {
	case meta.Repeated:
		member, err := t.value(e, above.member())
		return listOf(member, above, err)
	case meta.Optional:
		above.defined++
	}
	return t.value(e, above)
}

func (l levels) member() levels { return levels{l.defined + 1, l.repeated + 1} }

func listOf(member *node, at levels, err error) (*node, error) {
	if err != nil {
		return nil, err
	}
	return parentOf(types.ArrayOf(member.typ), at, member), nil
}

func parentOf(typ types.Type, at levels, children ...*node) *node {
	return &node{typ: typ, levels: at, children: children, first: children[0].first, end: children[len(children)-1].end}
}

// value reads an element whose own repetition is already counted.
func (t *tree) value(e element, at levels) (*node, error) {
	if len(e.children) == 0 {
		return t.leaf(e, at)
	}
	wraps := len(e.children) == 1 && e.children[0].repeats()
	switch logicalType(e.SchemaElement).(type) {
	case *meta.ListType:
		if wraps {
			return t.list(e, at)
		}
	case *meta.MapType:
		if wraps {
			return t.entries(e.children[0], at)
		}
	case *meta.VariantType:
		return nil, unsupported("VARIANT values", "write it as JSON text")
	}
	return t.record(e, at)
}

func (t *tree) leaf(e element, at levels) (*node, error) {
	if !e.Type.Valid {
		return nil, unsupported("a struct without fields", "give it one")
	}
	if len(t.leaves) == limits.Columns {
		return nil, fault.TooLarge.Errorf("the file has more than the limit of %d columns and fields", limits.Columns)
	}
	l, err := readLeaf(e.SchemaElement)
	l.levels = at
	t.leaves = append(t.leaves, l)
	return &node{typ: l.Type, levels: at, first: len(t.leaves) - 1, end: len(t.leaves)}, err
}

// list follows the format's rules for older layouts, in which the repeated element is itself the member.
func (t *tree) list(e element, at levels) (*node, error) {
	inner := e.children[0]
	if len(inner.children) != 1 || inner.children[0].repeats() || inner.Name == "array" || inner.Name == e.Name+"_tuple" {
		member, err := t.value(inner, at.member())
		return listOf(member, at, err)
	}
	member, err := t.field(inner.children[0], at.member())
	return listOf(member, at, err)
}

// entries reads a map. Without values it is a list of its keys, and with nested keys a list of pairs.
func (t *tree) entries(pair element, at levels) (*node, error) {
	if len(pair.children) == 0 || len(pair.children) > 2 {
		return nil, damaged("a map does not have a key and a value")
	}
	both, err := t.record(pair, at.member())
	switch {
	case err != nil:
		return nil, err
	case len(both.children) == 1:
		return listOf(both.children[0], at, nil)
	case both.children[0].typ.IsNested():
		return listOf(both, at, nil)
	}
	return parentOf(types.MapOf(both.children[0].typ, both.children[1].typ), at, both.children...), nil
}

func (t *tree) record(e element, at levels) (*node, error) {
	var children []*node
	var fields []types.Field
	var keys []string
	for _, below := range e.children {
		child, err := t.field(below, at)
		if err != nil {
			return nil, err
		}
		t.leaves[child.first].keyBytes += len(below.Name)
		children, fields = append(children, child), append(fields, types.Field{Name: below.Name, Type: child.typ})
		keys = append(keys, string(types.AppendJSONString(nil, below.Name))+":")
	}
	n := parentOf(types.StructOf(fields...), at, children...)
	n.keys = keys
	return n, nil
}
