package property

import (
	"maps"
	"slices"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/spelling"
)

// Property describes one setting of a table.
type Property struct {
	Name string
	// Default is the value in force when none is set. It is empty if no one value is.
	Default string
	// PerDrop lets one drop override the table's value.
	PerDrop bool

	check func(name, value string) error
}

// Find returns the property of a name in lower case, or an error that gives the nearest name.
func Find(name string) (Property, error) {
	if i := slices.IndexFunc(registry, func(p Property) bool { return p.Name == name }); i >= 0 {
		return registry[i], nil
	}
	names := make([]string, len(registry))
	for i, property := range registry {
		names[i] = property.Name
	}
	const compared = 64 // a longer name resembles none
	if i, found := spelling.Nearest(name[:min(len(name), compared)], names); found {
		return Property{}, fault.Invalid.Errorf("%.80q is not a property; the nearest is %s, and docs/sql.md lists them all", name, names[i])
	}
	return Property{}, fault.Invalid.Errorf("%.80q is not a property; docs/sql.md lists them all", name)
}

// CheckTable refuses a name or a value that a table cannot have.
func CheckTable(values map[string]string) error { return check(values, false) }

// CheckDrop refuses a name or a value that one drop cannot have.
func CheckDrop(values map[string]string) error { return check(values, true) }

func check(values map[string]string, forDrop bool) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		p, err := Find(name)
		if err != nil {
			return err
		}
		if forDrop && !p.PerDrop {
			return fault.Invalid.Errorf("%s holds for a whole table, not for one drop; set it with ALTER TABLE", name)
		}
		if err := p.check(name, values[name]); err != nil {
			return err
		}
	}
	return nil
}
