package types

import (
	"math"
	"slices"
)

// ColumnID names a column for good, across renames and changes of type.
type ColumnID uint32

// Column describes one column of a table or a result.
type Column struct {
	ID       ColumnID `json:"id"`
	Name     string   `json:"name"`
	Type     Type     `json:"type"`
	NotNull  bool     `json:"not_null,omitempty"`
	Declared bool     `json:"declared,omitempty"` // the user chose the type, so no load widens it
	Unit     string   `json:"unit,omitempty"`     // the unit or currency sign that every value carried
	Odd      string   `json:"odd,omitempty"`      // one of the few values that kept the column from being a number or a date
	Path     Path     `json:"-"`                  // in a query, leads from the nested column with this ID to the part that is meant

	// Default is the text of the value that rows have if they were stored without the column.
	Default    string `json:"default,omitempty"`
	HasDefault bool   `json:"has_default,omitempty"`
	// Amended says that ALTER TABLE declared the type in a table that still takes new columns from its files.
	Amended bool `json:"amended,omitempty"`
	// Inherited says that the declared type is only that of a query's result, and nobody chose that it be text.
	Inherited bool `json:"inherited,omitempty"`
	// WasTyped says that ALTER TABLE made text of numbers or dates, which admits other values but chooses no order.
	WasTyped bool `json:"was_typed,omitempty"`
	// Former holds the names that the column has had, each followed by a zero byte, so that columns can be compared.
	Former string `json:"former,omitempty"`
}

// The hidden columns that every row has.
var (
	LoadColumn = Column{ID: math.MaxUint32, Name: "_load", Type: Of(BigInt)}
	FileColumn = Column{ID: math.MaxUint32 - 1, Name: "_file", Type: Of(String)}
)

// RowColumn is a row's ordinal within its load. Only compacted files store it, and no query can name it.
var RowColumn = Column{ID: math.MaxUint32 - 2, Name: "_row", Type: Of(BigInt)}

// Schema is an ordered list of columns.
type Schema []Column

// Names lists the columns' names.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, column := range s {
		names[i] = column.Name
	}
	return names
}

// Find returns the position of the column with this id, or -1.
func (s Schema) Find(id ColumnID) int {
	return slices.IndexFunc(s, func(c Column) bool { return c.ID == id })
}

// Hidden reports whether c is LoadColumn, FileColumn or RowColumn.
func (c Column) Hidden() bool { return c.ID >= RowColumn.ID }
