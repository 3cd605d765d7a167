package delta

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// Schema is a table's columns as Delta has them.
type Schema struct {
	// Stored gives the types that the data files are written with.
	Stored types.Schema
	// JSON is the schemaString of the metadata.
	JSON string

	zoneless bool // there is a TIMESTAMP at some depth
}

// MapSchema maps every column without loss, or names the one that it cannot.
func MapSchema(columns types.Schema) (*Schema, error) {
	s := &Schema{Stored: slices.Clone(columns)}
	fields := make([]types.Field, len(columns))
	for i, column := range columns {
		s.Stored[i].Type = withoutNull(column.Type)
		fields[i] = types.Field{Name: column.Name, Type: s.Stored[i].Type}
	}
	spelled, err := s.spellStruct("", fields)
	s.JSON = spelled
	return s, err
}

// Protocol is the lowest that can hold the columns.
func (s *Schema) Protocol() Protocol {
	if s.zoneless {
		features := []string{"timestampNtz"}
		return Protocol{MinReaderVersion: 3, MinWriterVersion: 7, ReaderFeatures: features, WriterFeatures: features}
	}
	return Protocol{MinReaderVersion: 1, MinWriterVersion: 1}
}

// withoutNull makes a STRING of what has held only nulls, since few readers know Delta's void.
func withoutNull(t types.Type) types.Type {
	switch t.Kind {
	case types.Null:
		return types.Of(types.String)
	case types.Array:
		return types.ArrayOf(withoutNull(t.Element()))
	case types.Map:
		return types.MapOf(withoutNull(t.Key()), withoutNull(t.Element()))
	case types.Struct:
		fields := slices.Clone(t.Fields())
		for i := range fields {
			fields[i].Type = withoutNull(fields[i].Type)
		}
		return types.StructOf(fields...)
	}
	return t
}

var primitives = [...]string{
	types.Boolean: "boolean", types.SmallInt: "short", types.Int: "integer", types.BigInt: "long", types.Double: "double",
	types.Date: "date", types.Timestamp: "timestamp_ntz", types.TimestampTZ: "timestamp",
	types.String: "string", types.Char: "string", types.Varchar: "string", types.Binary: "binary",
	types.Struct: "string", // one without fields, which Parquet holds as the text {}
}

// spell returns the JSON of a type. The path names its place in errors.
func (s *Schema) spell(path string, t types.Type) (string, error) {
	switch {
	case t.Kind == types.Decimal:
		return fmt.Sprintf(`"decimal(%d,%d)"`, t.Precision, t.Scale), nil
	case t.Kind == types.Array:
		element, err := s.spell(path, t.Element())
		return `{"type":"array","elementType":` + element + `,"containsNull":true}`, err
	case t.Kind == types.Map:
		key, err := s.spell(path, t.Key())
		if err != nil {
			return "", err
		}
		value, err := s.spell(path, t.Element())
		return `{"type":"map","keyType":` + key + `,"valueType":` + value + `,"valueContainsNull":true}`, err
	case len(t.Fields()) > 0:
		return s.spellStruct(path+".", t.Fields())
	case int(t.Kind) >= len(primitives) || primitives[t.Kind] == "":
		return "", fault.Invalid.Errorf("Delta Lake has no type for the column %q, a %s", path, t)
	}
	s.zoneless = s.zoneless || t.Kind == types.Timestamp
	return quote(primitives[t.Kind]), nil
}

func (s *Schema) spellStruct(prefix string, fields []types.Field) (string, error) {
	spelled, seen := make([]string, len(fields)), map[string]string{}
	for i, field := range fields {
		folded := strings.ToLower(field.Name)
		if other, taken := seen[folded]; taken {
			return "", fault.Invalid.Errorf("Delta Lake cannot tell %q from %q, since it ignores case; rename one", prefix+other, prefix+field.Name)
		}
		if seen[folded] = field.Name; folded == "" {
			return "", fault.Invalid.Errorf("%q has a field with no name, which engines cannot read; name it, or make the column a STRING", strings.TrimSuffix(prefix, "."))
		}
		typ, err := s.spell(prefix+field.Name, field.Type)
		if err != nil {
			return "", err
		}
		spelled[i] = `{"name":` + quote(field.Name) + `,"type":` + typ + `,"nullable":true,"metadata":{}}`
	}
	return `{"type":"struct","fields":[` + strings.Join(spelled, ",") + `]}`, nil
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // cannot fail for a string
	return string(quoted)
}
