package format

import (
	"fmt"
	"strings"

	"example.com/tablefs/format/types"
)

// DictionaryProperty lists the columns that have a table-wide dictionary.
const DictionaryProperty = "dictionary_include"

// Set sets an option from a table's property. It reports false if there is no such property.
func (o *Options) Set(name, value string) (known bool, err error) {
	switch name {
	case "compression":
		for codec := range Uncompressed + 1 {
			if strings.EqualFold(value, codec.String()) {
				o.Codec = codec
				return true, nil
			}
		}
		return true, fmt.Errorf("compression cannot be %q; use snappy, zstd or none", value)
	case DictionaryProperty:
		o.Included = types.ParseNameList(value).Has
		return true, nil
	case "local_dictionary":
		if o.NoDictionary = strings.EqualFold(value, "false"); o.NoDictionary || strings.EqualFold(value, "true") {
			return true, nil
		}
		return true, fmt.Errorf("local_dictionary cannot be %q; use true or false", value)
	}
	return false, nil
}
