package types

import (
	"regexp"
	"slices"
	"strings"
)

var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// reservedWords is wider than tablefs needs, so that other SQL engines
// also read the statements that tablefs writes.
var reservedWords = strings.Fields(`
	all analyse analyze and anti any array as asc asof asymmetric at authorization between binary both by
	case cast check collate collation column columns concurrently constraint create cross current_date
	current_time current_timestamp default deferrable delete desc describe distinct do drop else end escape
	except exists false fetch for foreign freeze from full glob grant group having ilike in index initially
	inner insert intersect interval into is isnull join lambda lateral leading left like limit natural not
	notnull null offset on only or order outer overlaps pivot placing positional primary qualify references
	returning right select semi set show similar some summarize symmetric table tablesample then to trailing
	true try_cast union unique unpack unpivot update using values variadic verbose when where window with`)

// QuoteName spells the name of a column, field or table in SQL, in quotes if it needs them.
func QuoteName(name string) string {
	if plainName.MatchString(name) && !slices.Contains(reservedWords, strings.ToLower(name)) {
		return name
	}
	return QuoteExact(name)
}

// QuoteExact spells a name in double quotes, which match it exactly.
func QuoteExact(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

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
