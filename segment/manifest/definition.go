package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/index/secondary"
	"example.com/tablefs/internal/duration"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/internal/codec"
)

// Retention is how long a removed file or an earlier version is kept unless the user says otherwise.
const Retention = 30 * 24 * time.Hour

// RetentionProperty says for how long a table can be read as it was, and brought back.
const RetentionProperty = "retention"

func (d *Definition) Retention() time.Duration {
	if retention, err := duration.Parse(RetentionProperty, d.Properties[RetentionProperty]); err == nil {
		return retention
	}
	return Retention
}

// Definition is everything that decides how a load into a table is read. It is
// immutable, and stored as JSON so that columns can gain attributes.
type Definition struct {
	Schema     types.Schema      `json:"schema,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
	Indexes    []Index           `json:"indexes,omitempty"`
	Settled    string            `json:"settled,omitempty"`
	LastColumn types.ColumnID    `json:"last_column,omitempty"` // the highest id ever used

	Encoded string `json:"-"` // equal for equal definitions
}

// With returns d with the parts replaced that are not nil or empty.
func (d *Definition) With(schema types.Schema, properties map[string]string, settled string) (*Definition, error) {
	if (schema == nil || slices.Equal(schema, d.Schema)) && properties == nil && settled == "" && d.Encoded != "" {
		return d, nil
	}
	next := *d
	if schema != nil {
		next.Schema = schema
	}
	if properties != nil {
		next.Properties = properties
	}
	if settled != "" {
		next.Settled = settled
	}
	for _, column := range schema {
		next.LastColumn = max(next.LastColumn, column.ID)
	}
	encoded, err := json.Marshal(next)
	if err != nil || string(encoded) == d.Encoded {
		return d, err
	}
	stored := &Definition{Encoded: string(encoded)}
	if err := json.Unmarshal(encoded, stored); err != nil {
		return nil, err
	}
	if !slices.Equal(stored.Schema.Names(), next.Schema.Names()) || !maps.Equal(stored.Properties, next.Properties) {
		return nil, fault.Invalid.Errorf("column names and properties must be valid UTF-8")
	}
	return stored, nil
}

// WithIndexes returns d with other indexes, unless they are nil.
func (d *Definition) WithIndexes(indexes []Index) (*Definition, error) {
	if indexes == nil || slices.Equal(indexes, d.Indexes) {
		return d, nil
	}
	next := *d
	next.Indexes, next.Encoded = indexes, ""
	return next.With(nil, nil, "")
}

// After returns d as it can follow a later definition, whose columns' ids stay used.
func (d *Definition) After(later *Definition) *Definition {
	next := *d
	next.LastColumn, next.Encoded = max(d.LastColumn, later.LastColumn), ""
	return &next
}

func (d *Definition) equal(other *Definition) bool { return d.Encoded == other.Encoded }

func (d *Definition) code(c *codec.Coder) {
	codec.Text(c, &d.Encoded)
	if c.Reading {
		c.In.Require(json.Unmarshal([]byte(d.Encoded), d) == nil)
	}
}

// Index is the definition of a secondary index.
type Index struct {
	Name   string         `json:"name"`
	Column types.ColumnID `json:"column"`
	Kind   string         `json:"kind"`
}

// sideName includes how values are stored. If widening changes that, the column
// loses the index data that was built for its old values, and can be indexed again.
func sideName(kind string, column types.Column) string {
	stored := column.Type.Kind
	if column.Type.IsExact() {
		stored = types.Decimal
	}
	return fmt.Sprintf("index:%s:%d:%d:%d", kind, column.ID, stored, column.Type.Scale)
}

func AutomaticName(column types.Column) string { return sideName("auto", column) }

// WantedIndex is an index with its column as that is now.
type WantedIndex struct {
	Kind   secondary.Kind
	Column types.Column
}

func (w WantedIndex) SideName() string { return sideName(w.Kind.String(), w.Column) }

func (d *Definition) WantedIndexes() (wanted []WantedIndex) {
	for _, index := range d.Indexes {
		kind, known := secondary.ParseKind(index.Kind)
		if i := d.Schema.Find(index.Column); known && i >= 0 && kind.Supports(d.Schema[i].Type) {
			wanted = append(wanted, WantedIndex{Kind: kind, Column: d.Schema[i]})
		}
	}
	return wanted
}

// wants reports whether a side file is of use under this definition.
func (d *Definition) wants(name string) bool {
	return slices.ContainsFunc(d.WantedIndexes(), func(w WantedIndex) bool { return w.SideName() == name }) ||
		slices.ContainsFunc(d.Schema, func(c types.Column) bool { return AutomaticName(c) == name })
}

// IndexSide returns the segment's side file for a kind of index on a column, or nil.
func (s *Segment) IndexSide(kind secondary.Kind, column types.Column) *SideFile {
	if len(s.Sides) == 0 {
		return nil
	}
	stored := FindSide(s.Sides, sideName(kind.String(), column))
	if stored == nil && kind == secondary.Bloom {
		stored = FindSide(s.Sides, AutomaticName(column))
	}
	return stored
}
