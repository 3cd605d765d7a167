package drop

import (
	"maps"
	"strings"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/loader"
	"example.com/tablefs/table/property"
)

// Properties are the settings of a table or of one drop, by name.
type Properties map[string]string

// ParseProperties splits and checks the properties of a drop.
func ParseProperties(text string) (Properties, error) {
	properties, err := SplitProperties(text)
	if err != nil {
		return nil, err
	}
	return properties, properties.Check()
}

// SplitProperties reads "name=value,name=value". A comma that no name= follows
// is part of the value, so that "decimal_mark=," needs no quoting.
func SplitProperties(text string) (Properties, error) {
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
	return properties, nil
}

// Check refuses a name or a value that no load understands.
func (p Properties) Check() error { return property.CheckDrop(p) }

// reading leaves out the properties that do not bear on how a file is read.
func (p Properties) reading() Properties {
	reading := maps.Clone(p)
	maps.DeleteFunc(reading, func(name, _ string) bool {
		known, err := property.Find(name)
		return err != nil || !known.PerDrop || name == "resend"
	})
	return reading
}

// over returns the properties of both, and prefers those of p.
func (p Properties) over(base Properties) Properties {
	both := Properties{}
	maps.Copy(both, base)
	maps.Copy(both, p)
	return both
}

func (p Properties) digest() (sum uint32) {
	for name, value := range p {
		sum += uint32(xxh3.HashString(name + "=" + value))
	}
	return sum
}

func (p Properties) applyTo(options *loader.Options) error {
	for name, value := range p {
		if _, err := options.Set(name, value); err != nil {
			return err
		}
	}
	return nil
}

// settings is what the properties mean to a load.
type settings struct {
	reading loader.Options
	resend  resendPolicy
	digest  uint32 // of the reading properties, or 0 if none is set
}

func settingsOf(table, drop Properties) (settings, error) {
	s := settings{digest: drop.over(table).reading().digest()}
	for _, properties := range []Properties{table, drop} {
		for name, value := range properties {
			if err := s.set(name, value); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

// movesRows reports whether rows are stored in another order than the file's.
func (s settings) movesRows() bool {
	return len(s.reading.Order.SortColumns)+len(s.reading.Order.BucketColumns) > 0
}

// set ignores a table's properties that do not concern loads.
func (s *settings) set(name, value string) error {
	if name == "resend" {
		s.resend = resendPolicy(value)
		return nil
	}
	_, err := s.reading.Set(name, value)
	return err
}
