package segment

import (
	"encoding/json"
	"maps"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// definition is everything that decides how a load into a table is read. It is
// immutable, and stored as JSON so that columns can gain attributes.
type definition struct {
	Schema     types.Schema      `json:"schema,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
	Indexes    []Index           `json:"indexes,omitempty"`
	Settled    string            `json:"settled,omitempty"`
	LastColumn types.ColumnID    `json:"last_column,omitempty"` // the highest id ever used

	encoded string // equal for equal definitions
}

// with returns d with the parts replaced that are not nil or empty.
func (d *definition) with(schema types.Schema, properties map[string]string, settled string) (*definition, error) {
	if (schema == nil || slices.Equal(schema, d.Schema)) && properties == nil && settled == "" && d.encoded != "" {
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
	if err != nil || string(encoded) == d.encoded {
		return d, err
	}
	stored := &definition{encoded: string(encoded)}
	if err := json.Unmarshal(encoded, stored); err != nil {
		return nil, err
	}
	if !slices.Equal(stored.Schema.Names(), next.Schema.Names()) || !maps.Equal(stored.Properties, next.Properties) {
		return nil, fault.Invalid.Errorf("column names and properties must be valid UTF-8")
	}
	return stored, nil
}

// withIndexes returns d with other indexes, unless they are nil.
func (d *definition) withIndexes(indexes []Index) (*definition, error) {
	if indexes == nil || slices.Equal(indexes, d.Indexes) {
		return d, nil
	}
	next := *d
	next.Indexes, next.encoded = indexes, ""
	return next.with(nil, nil, "")
}

func (d *definition) equal(other *definition) bool { return d.encoded == other.encoded }

func (d *definition) code(c *coder) {
	text(c, &d.encoded)
	if c.reading {
		c.in.Require(json.Unmarshal([]byte(d.encoded), d) == nil)
	}
}
