package types

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
)

// Kind is a type without its parameters. The numbers are stored on disk.
type Kind uint8

const (
	Null Kind = iota // a column that has held only nulls so far
	Boolean
	SmallInt
	Int
	BigInt
	Decimal
	Double
	Date
	Timestamp
	TimestampTZ
	String
	Char
	Varchar
	Binary
	Array
	Struct
	Map
)

// MaxLength is the greatest length of a CHAR or VARCHAR.
const MaxLength = math.MaxInt32

// MaxPrecision is the most digits that a DECIMAL holds.
const MaxPrecision = 38

type kindInfo struct {
	name     string
	digits   uint8 // of an integer kind
	min, max int64
}

var kinds = [...]kindInfo{
	Null:        {name: "NULL"},
	Boolean:     {"BOOLEAN", 0, 0, 1},
	SmallInt:    {"SMALLINT", 5, math.MinInt16, math.MaxInt16},
	Int:         {"INT", 10, math.MinInt32, math.MaxInt32},
	BigInt:      {"BIGINT", 19, math.MinInt64, math.MaxInt64},
	Decimal:     {name: "DECIMAL"},
	Double:      {"DOUBLE", 0, FloatKey(math.Inf(-1)), nanKey},
	Date:        {"DATE", 0, MinDate, MaxDate},
	Timestamp:   {"TIMESTAMP", 0, MinTimestamp, MaxTimestamp},
	TimestampTZ: {"TIMESTAMPTZ", 0, MinTimestamp, MaxTimestamp},
	String:      {name: "STRING"},
	Char:        {name: "CHAR"},
	Varchar:     {name: "VARCHAR"},
	Binary:      {name: "BINARY"},
	Array:       {name: "ARRAY"},
	Struct:      {name: "STRUCT"},
	Map:         {name: "MAP"},
}

func (k Kind) String() string {
	if int(k) >= len(kinds) {
		return fmt.Sprintf("kind %d", uint8(k))
	}
	return kinds[k].name
}

// MarshalText names the kind, which keeps stored schemas readable.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (k *Kind) UnmarshalText(name []byte) error {
	i := slices.IndexFunc(kinds[:], func(info kindInfo) bool { return info.name == string(name) })
	if i < 0 {
		return fmt.Errorf("unknown type %q", name)
	}
	*k = Kind(i)
	return nil
}

// Type is the type of a column or an expression.
type Type struct {
	Kind      Kind
	Precision uint8  // of a DECIMAL
	Scale     uint8  // of a DECIMAL
	Length    uint32 // the most characters of a CHAR or VARCHAR
	shape     *shape // of a nested type
}

// Of returns the type of a kind that takes no parameters.
func Of(kind Kind) Type { return Type{Kind: kind} }

// DecimalOf returns DECIMAL(precision, scale).
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: uint8(precision), Scale: uint8(scale)}
}

// String spells the type in SQL.
func (t Type) String() string {
	switch {
	case t.Kind == Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case t.Length > 0:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Length)
	case t.shape != nil:
		return t.shape.spelling
	}
	return t.Kind.String()
}

// Valid reports whether t is a type that a column can have.
func (t Type) Valid() bool {
	switch t.Kind {
	case Decimal:
		return t.Precision >= 1 && t.Precision <= MaxPrecision && t.Scale <= t.Precision
	case Char, Varchar:
		return t.Length >= 1 && t.Length <= MaxLength && t == Type{Kind: t.Kind, Length: t.Length}
	case Array, Struct, Map:
		return t.shape != nil && t.shape.problem == nil
	}
	return int(t.Kind) < len(kinds) && t == Of(t.Kind)
}

// IsText reports whether values are bytes rather than integers.
func (t Type) IsText() bool { return t.Kind >= String }

// IsString reports whether t is STRING, CHAR or VARCHAR.
func (t Type) IsString() bool { return t.Kind >= String && t.Kind <= Varchar }

// IsNested reports whether t is an ARRAY, a STRUCT or a MAP. Such values have no order.
func (t Type) IsNested() bool { return t.Kind >= Array }

// IsInteger reports whether t is SMALLINT, INT or BIGINT.
func (t Type) IsInteger() bool { return t.Kind >= SmallInt && t.Kind <= BigInt }

// IsExact reports whether t is an integer or a DECIMAL.
func (t Type) IsExact() bool { return t.IsInteger() || t.Kind == Decimal }

// IsNumber reports whether t is exact or a DOUBLE.
func (t Type) IsNumber() bool { return t.IsExact() || t.Kind == Double }

// IsTime reports whether t is a DATE or either timestamp.
func (t Type) IsTime() bool { return t.Kind >= Date && t.Kind <= TimestampTZ }

// Digits is the precision of an exact type.
func (t Type) Digits() int { return int(max(t.Precision, kinds[t.Kind].digits)) }

// Bounds returns the least and greatest values of a type that is not text.
func (t Type) Bounds() (least, greatest Value) {
	if t.Kind == Decimal {
		nines, _ := Pow10(int(t.Precision)).Sub(Int128Of(1))
		return nines.Neg().Value(), nines.Value()
	}
	return Value{Int: kinds[t.Kind].min}, Value{Int: kinds[t.Kind].max}
}

// Holds reports whether v lies within the type's bounds.
func (t Type) Holds(v Value) bool {
	if v.Null || t.IsText() {
		return t.Length == 0 || utf8.RuneCountInString(v.Text) <= int(t.Length)
	}
	least, greatest := t.Bounds()
	return Compare(least, v) <= 0 && Compare(v, greatest) <= 0
}

// StoredAs reports whether a value is the same integer, or the same bytes, in
// both types, so that widening from one to the other has nothing to convert.
func (t Type) StoredAs(other Type) bool {
	if t.IsText() {
		return t == other || t.IsString() && other.Kind == String || t.Length > 0 && t.Length <= other.Length
	}
	return t.Scale == other.Scale && (t.Kind == other.Kind || t.IsExact() && other.IsExact())
}
