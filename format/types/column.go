package types

import (
	"slices"
	"strings"
)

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
