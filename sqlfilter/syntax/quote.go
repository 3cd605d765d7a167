package syntax

import (
	"strings"

	"example.com/tablefs/format/types"
)

// QuoteName spells the name of a column or table in SQL, in quotes if it needs them.
func QuoteName(name string) string { return types.QuoteName(name) }

// QuoteExact spells a name in double quotes, which match it exactly.
func QuoteExact(name string) string { return types.QuoteExact(name) }

// QuoteString spells text as a SQL literal.
func QuoteString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
