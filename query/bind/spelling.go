package bind

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/spelling"
	"example.com/tablefs/sqlfilter/syntax"
)

// Lister is a Catalog whose tables and views may be named in any letter case.
type Lister interface {
	Names() ([]string, error)
}

// Respell returns the one name that differs only in letter case from a name that was not found.
// Without one it returns the failure, which names the nearest.
func Respell(catalog Lister, name string, failure error) (string, error) {
	if !errors.Is(failure, fault.NotFound) {
		return "", failure
	}
	names, err := catalog.Names()
	if err != nil || slices.Contains(names, name) {
		return "", failure
	}
	switch alike := slices.DeleteFunc(slices.Clone(names), func(n string) bool { return !strings.EqualFold(n, name) }); {
	case len(alike) == 1:
		return alike[0], nil
	case len(alike) > 1:
		return "", fault.Invalid.Errorf("%s fits more than one table; write %s or %s",
			syntax.QuoteName(name), syntax.QuoteName(alike[0]), syntax.QuoteName(alike[1]))
	}
	if i, found := spelling.Nearest(name, names); found {
		return "", fmt.Errorf("%w; the nearest is %s", failure, syntax.QuoteName(names[i]))
	}
	return "", failure
}
