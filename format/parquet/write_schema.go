package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/format/types"
)

// outNode is a column, or a part of a nested one.
type outNode struct {
	typ                types.Type
	children           []*outNode
	firstLeaf, endLeaf int
	// The levels at which the node is not null, and at which it repeats.
	definition, repetition int32
}

// outLeaf is a node that has a chunk in each row group.
type outLeaf struct {
	*outNode
	path     []string
	physical meta.Type
}

// position is where a node's parent lies in the schema.
type position struct {
	path                   []string
	definition, repetition int32
}

func (w *Writer) describe(schema types.Schema) {
	w.footer.Schema = append(w.footer.Schema, meta.SchemaElement{Name: "schema", NumChildren: thrift.New(int32(len(schema)))})
	for i, name := range schema.DistinctNames() {
		w.columns = append(w.columns, w.addNode(position{}, name, schema[i].Type, meta.Optional))
	}
}

func (w *Writer) addElement(at position, e meta.SchemaElement, name string, repeats meta.FieldRepetitionType) position {
	e.Name, e.RepetitionType = name, thrift.New(repeats)
	w.footer.Schema = append(w.footer.Schema, e)
	if at.path = append(slices.Clip(at.path), name); repeats != meta.Required {
		at.definition++
	}
	if repeats == meta.Repeated {
		at.repetition++
	}
	return at
}

func (w *Writer) addNode(at position, name string, t types.Type, repeats meta.FieldRepetitionType) *outNode {
	element := elementOf(t)
	at = w.addElement(at, element, name, repeats)
	n := &outNode{typ: t, firstLeaf: len(w.leaves), definition: at.definition, repetition: at.repetition}
	switch {
	case element.Type.Valid:
		w.leaves = append(w.leaves, &outLeaf{n, at.path, element.Type.V})
		w.footer.ColumnOrders = append(w.footer.ColumnOrders, meta.ColumnOrder{Value: &meta.TypeDefinedOrder{}})
	case t.Kind == types.Array:
		at = w.addElement(at, groupOf(1), "list", meta.Repeated)
		n.children = []*outNode{w.addNode(at, "element", t.Element(), meta.Optional)}
	case t.Kind == types.Map:
		at = w.addElement(at, groupOf(2), "key_value", meta.Repeated)
		n.children = []*outNode{w.addNode(at, "key", t.Key(), meta.Required), w.addNode(at, "value", t.Element(), meta.Optional)}
	default:
		for _, field := range t.Fields() {
			n.children = append(n.children, w.addNode(at, field.Name, field.Type, meta.Optional))
		}
	}
	n.endLeaf = len(w.leaves)
	return n
}

func groupOf(children int) meta.SchemaElement {
	return meta.SchemaElement{NumChildren: thrift.New(int32(children))}
}

func storedAs(physical meta.Type) meta.SchemaElement {
	return meta.SchemaElement{Type: thrift.New(physical)}
}

// annotated gives both the present annotation and the one that older readers know.
func annotated(e meta.SchemaElement, logical meta.LogicalTypeValue, converted deprecated.ConvertedType) meta.SchemaElement {
	e.LogicalType.Value, e.ConvertedType = logical, thrift.New(converted)
	return e
}

// elementOf is the table of types.
func elementOf(t types.Type) meta.SchemaElement {
	micros := meta.TimeUnit{Value: &meta.MicroSeconds{}}
	switch t.Kind {
	case types.Null:
		return meta.SchemaElement{Type: thrift.New(meta.Int32), LogicalType: meta.LogicalType{Value: &meta.NullType{}}}
	case types.Boolean:
		return storedAs(meta.Boolean)
	case types.SmallInt:
		return annotated(storedAs(meta.Int32), &meta.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16)
	case types.Int:
		return storedAs(meta.Int32)
	case types.BigInt:
		return storedAs(meta.Int64)
	case types.Decimal:
		return decimalElement(int32(t.Precision), int32(t.Scale))
	case types.Double:
		return storedAs(meta.Double)
	case types.Date:
		return annotated(storedAs(meta.Int32), &meta.DateType{}, deprecated.Date)
	case types.Timestamp, types.TimestampTZ:
		logical := &meta.TimestampType{IsAdjustedToUTC: t.Kind == types.TimestampTZ, Unit: micros}
		return annotated(storedAs(meta.Int64), logical, deprecated.TimestampMicros)
	case types.Binary:
		return storedAs(meta.ByteArray)
	case types.Array:
		return annotated(groupOf(1), &meta.ListType{}, deprecated.List)
	case types.Map:
		return annotated(groupOf(1), &meta.MapType{}, deprecated.Map)
	}
	if fields := len(t.Fields()); fields > 0 {
		return groupOf(fields)
	}
	// Parquet has no group without fields, so such a STRUCT is the text {}.
	return annotated(storedAs(meta.ByteArray), &meta.StringType{}, deprecated.UTF8)
}

func decimalElement(precision, scale int32) meta.SchemaElement {
	e := storedAs(meta.Int32)
	if precision > 18 {
		e.Type.V, e.TypeLength = meta.FixedLenByteArray, thrift.New[int32](wideDecimalBytes)
	} else if precision > 9 {
		e.Type.V = meta.Int64
	}
	e.Precision, e.Scale = thrift.New(precision), thrift.New(scale)
	return annotated(e, &meta.DecimalType{Precision: precision, Scale: scale}, deprecated.Decimal)
}
