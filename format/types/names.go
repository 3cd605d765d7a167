package types

import (
	"slices"
	"strings"
)

// NameList is the columns that a property names.
type NameList []string

// ParseNameList splits a property's value at its commas. It is nil if there are no names.
func ParseNameList(text string) (names NameList) {
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// Has reports whether a column is listed, in any letter case.
func (l NameList) Has(column string) bool {
	return slices.ContainsFunc(l, func(name string) bool { return strings.EqualFold(name, column) })
}
