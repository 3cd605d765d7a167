package parquet

import (
	"fmt"
	"math"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// leaf is a run of plain values in the file: a flat column, or one end of a nested one.
type leaf struct {
	Name string // of its column
	Type types.Type

	physical meta.Type
	width    int // of a plain value in bytes; 0 for booleans and byte arrays
	meaning  meaning

	levels
	nested   bool
	keyBytes int // of the field names that are printed with each value
}

func (c *leaf) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("column %q: %w", c.Name, err)
}

// inBytes reports whether physical values are held as text is, rather than as integers.
func (c *leaf) inBytes() bool {
	return c.physical == meta.ByteArray || c.physical == meta.FixedLenByteArray || c.physical == meta.Int96
}

var plainWidths = map[meta.Type]int{meta.Int32: 4, meta.Int64: 8, meta.Int96: 12, meta.Float: 4, meta.Double: 8}

func readLeaf(e *meta.SchemaElement) (c leaf, err error) {
	c = leaf{physical: e.Type.V, width: plainWidths[e.Type.V]}
	if e.ConvertedType.Valid && e.ConvertedType.V == deprecated.Interval {
		return c, unsupported("intervals", "write it as text")
	}
	if c.physical == meta.FixedLenByteArray {
		if c.width = int(e.TypeLength.V); c.width <= 0 {
			return c, damaged("its values have no length")
		}
	}
	c.Type, c.meaning, err = c.interpret(logicalType(e))
	return c, err
}

func unsupported(what, remedy string) error {
	return fault.BadData.Errorf("it holds %s, which a table cannot; %s or leave it out", what, remedy)
}

// logicalType also understands the annotations of older writers.
func logicalType(e *meta.SchemaElement) meta.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	if e.ConvertedType.V == deprecated.Decimal {
		return &meta.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	}
	millis, micros := meta.TimeUnit{Value: &meta.MilliSeconds{}}, meta.TimeUnit{Value: &meta.MicroSeconds{}}
	switch converted := e.ConvertedType.V; converted {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &meta.StringType{}
	case deprecated.List:
		return &meta.ListType{}
	case deprecated.Map, deprecated.MapKeyValue:
		return &meta.MapType{}
	case deprecated.Date:
		return &meta.DateType{}
	case deprecated.TimeMillis:
		return &meta.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &meta.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &meta.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &meta.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &meta.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &meta.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	}
	return nil
}

// interpret is the table of types: each gives a column's type, and the way to its values.
func (c *leaf) interpret(logical meta.LogicalTypeValue) (types.Type, meaning, error) {
	integer := c.physical == meta.Int32 || c.physical == meta.Int64
	fixed := func(width int) bool { return c.physical == meta.FixedLenByteArray && c.width == width }
	switch logical := logical.(type) {
	case nil:
		return c.interpretBare()
	case *meta.NullType:
		return types.Of(types.Null), onlyNulls, nil
	case *meta.StringType, *meta.EnumType, *meta.JsonType:
		if c.inBytes() {
			return types.Of(types.String), validText, nil
		}
	case *meta.BsonType, *meta.GeometryType, *meta.GeographyType:
		return c.interpretBare()
	case *meta.UUIDType:
		if fixed(16) {
			return types.Of(types.String), uuids, nil
		}
	case *meta.Float16Type:
		if fixed(2) {
			return types.Of(types.Double), halfFloats, nil
		}
	case *meta.IntType:
		if integer {
			typ, meaning := c.interpretInteger(logical)
			return typ, meaning, nil
		}
	case *meta.DecimalType:
		if integer || c.inBytes() {
			return c.interpretDecimal(logical)
		}
	case *meta.DateType:
		if integer {
			return types.Of(types.Date), inRange, nil
		}
	case *meta.TimeType:
		if integer && logical.Unit.Value != nil {
			return types.Of(types.String), clocks(logical.Unit.Value.Duration()), nil
		}
	case *meta.TimestampType:
		if c.physical == meta.Int64 && logical.Unit.Value != nil {
			kind := types.Timestamp
			if logical.IsAdjustedToUTC {
				kind = types.TimestampTZ
			}
			return types.Of(kind), timestampsIn[logical.Unit.Value.Duration()], nil
		}
	}
	return types.Type{}, nil, unsupported(fmt.Sprintf("%s values stored as %s", logical, c.physical), "write it as text")
}

var timestampsIn = map[time.Duration]meaning{time.Millisecond: milliseconds, time.Microsecond: inRange, time.Nanosecond: nanoseconds}

func (c *leaf) interpretBare() (types.Type, meaning, error) {
	switch c.physical {
	case meta.Boolean:
		return types.Of(types.Boolean), asStored, nil
	case meta.Int32:
		return types.Of(types.Int), asStored, nil
	case meta.Int64:
		return types.Of(types.BigInt), asStored, nil
	case meta.Int96:
		return types.Of(types.Timestamp), julianTimestamps, nil
	case meta.Float:
		return types.Of(types.Double), singleFloats, nil
	case meta.Double:
		return types.Of(types.Double), doubleFloats, nil
	case meta.ByteArray, meta.FixedLenByteArray:
		return types.Of(types.Binary), rawBytes, nil
	}
	return types.Type{}, nil, damaged("its values have an unknown type")
}

func (c *leaf) interpretInteger(t *meta.IntType) (types.Type, meaning) {
	const unsignedDigits = 20
	switch {
	case c.physical == meta.Int64 && t.IsSigned:
		return types.Of(types.BigInt), asStored
	case c.physical == meta.Int64:
		return types.DecimalOf(unsignedDigits, 0), unsigned(math.MaxUint64)
	case t.BitWidth == 8 || t.BitWidth == 16 && t.IsSigned:
		return types.Of(types.SmallInt), inRange
	case t.BitWidth == 16 || t.IsSigned:
		return types.Of(types.Int), asStored
	}
	return types.Of(types.BigInt), unsigned(math.MaxUint32)
}

func (c *leaf) interpretDecimal(t *meta.DecimalType) (types.Type, meaning, error) {
	if t.Precision < 1 || t.Scale < 0 || t.Scale > min(t.Precision, types.MaxPrecision) {
		return types.Type{}, nil, unsupported(t.String()+" values", "round it")
	}
	// A wider type is often declared for values that are small, so only the values can refuse it.
	typ := types.DecimalOf(int(min(t.Precision, types.MaxPrecision)), int(t.Scale))
	if c.inBytes() {
		return typ, bigEndianDecimals, nil
	}
	return typ, inRange, nil
}
