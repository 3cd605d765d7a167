package drop

import (
	"maps"
	"slices"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/loader"
)

// Properties are the settings of a table or of one drop, by name.
type Properties map[string]string

// ParseProperties reads "name=value,name=value". A comma that no name= follows
// is part of the value, so that "decimal_mark=," needs no quoting.
func ParseProperties(text string) (Properties, error) {
	properties := Properties{}
	name := ""
	for part := range strings.SplitSeq(text, ",") {
		next, value, found := strings.Cut(part, "=")
		switch {
		case found:
			name = strings.ToLower(strings.TrimSpace(next))
			if _, twice := properties[name]; twice {
				return nil, fault.Invalid.Errorf("the property %q is set twice", name)
			}
			properties[name] = value
		case name != "":
			properties[name] += "," + part
		default:
			return nil, fault.Invalid.Errorf("cannot read the properties %q: write name=value,name=value", text)
		}
	}
	return properties, properties.Check()
}

// Check refuses a name or a value that no load understands.
func (p Properties) Check() error {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		known, err := new(settings).set(name, p[name])
		if err != nil {
			return fault.Invalid.Wrap(err)
		}
		if !known {
			return fault.Invalid.Errorf("%q is not a property of a load; docs/paths.md lists them", name)
		}
	}
	return nil
}

// settings is what the properties mean to a load.
type settings struct {
	reading loader.Options
	resend  resendPolicy
}

func settingsOf(table, drop Properties) (settings, error) {
	var s settings
	for _, properties := range []Properties{table, drop} {
		for name, value := range properties {
			if _, err := s.set(name, value); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

func (s *settings) set(name, value string) (known bool, err error) {
	if name != "resend" {
		return s.reading.Set(name, value)
	}
	if s.resend = resendPolicy(value); s.resend != resendAppend && s.resend != resendReplace {
		return true, fault.Invalid.Errorf("resend cannot be %q: use %s or %s", value, resendAppend, resendReplace)
	}
	return true, nil
}
