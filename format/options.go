package format

import (
	"fmt"
	"strings"

	"example.com/tablefs/format/types"
)

// PageRows is the default length of a page: small enough that decoding one for a
// point lookup is cheap, and that a page of every column stays in the processor's cache.
const PageRows = 2048

// What a reader accepts, so that no stored count can make it allocate without bound.
const (
	maxPageRows = 1 << 16
	// MaxBlockletRows bounds the rows of a blocklet.
	MaxBlockletRows = 1 << 24
	maxChunkBytes   = 1<<31 - 1
)

// Options steer the writer. The zero value is the default.
type Options struct {
	PageRows     int
	Codec        Codec
	NoDictionary bool
	// Included tells whether a column is in the table-wide dictionary. It may be nil.
	Included func(column string) bool

	keepDictionary bool // however little of the text repeats
}

// For returns the options for the chunks of one column.
func (o Options) For(column string) Options {
	if o.Included != nil && o.Included(column) {
		o.NoDictionary, o.keepDictionary = false, true
	}
	return o
}

// RowsPerPage is the length of every page of a chunk but its last.
func (o Options) RowsPerPage() int {
	if o.PageRows == 0 {
		return PageRows
	}
	return o.PageRows
}

func pagesFor(rows, pageRows int) int { return (rows + pageRows - 1) / pageRows }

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
