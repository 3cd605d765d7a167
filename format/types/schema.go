package types

import (
	"math"
	"slices"
	"strconv"
	"strings"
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

// DistinctNames is Names for a format that finds columns by name. A name that
// comes again gets the first of _1, _2 and so on that no column has.
func (s Schema) DistinctNames() []string {
	names, taken, suffixes := s.Names(), map[string]bool{}, map[string]int{}
	for _, name := range names {
		taken[name] = true
	}
	for i, name := range names {
		if _, seen := suffixes[name]; !seen {
			suffixes[name] = 0
			continue
		}
		for taken[names[i]] {
			suffixes[name]++
			names[i] = name + "_" + strconv.Itoa(suffixes[name])
		}
		taken[names[i]] = true
	}
	return names
}

// DefaultValue is the column's value in rows that were given none.
func (c Column) DefaultValue() (Value, error) {
	if !c.HasDefault {
		return NullValue, nil
	}
	return Convert(Value{Text: c.Default}, Of(String), c.Type)
}

// FormerNames lists the names that the column had before it was renamed.
func (c Column) FormerNames() NameList {
	return strings.FieldsFunc(c.Former, func(r rune) bool { return r == 0 })
}

// Rename changes the column's name, and remembers the old one.
func (c *Column) Rename(name string) {
	c.Former, c.Name = c.Former+c.Name+"\x00", name
	c.Forget(name)
}

// Forget takes a name from the column's former ones.
func (c *Column) Forget(name string) {
	kept := ""
	for _, former := range c.FormerNames() {
		if !strings.EqualFold(former, name) {
			kept += former + "\x00"
		}
	}
	c.Former = kept
}

// Chosen reports whether the user named the column's type for its own sake.
func (c Column) Chosen() bool { return c.Declared && !c.Inherited && !c.WasTyped }

// Closed reports whether the schema was declared as a whole, so that no file adds to it.
func (s Schema) Closed() bool {
	return slices.ContainsFunc(s, func(c Column) bool { return c.Declared && !c.Amended })
}
