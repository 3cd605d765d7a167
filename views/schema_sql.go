package views

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
)

func (d *tableDir) schemaSQL(ctx context.Context) (Node, error) {
	return d.describe(ctx, func(_ context.Context, snapshot *segment.Snapshot) ([]byte, error) {
		return createStatement(d.table.Name(), snapshot.Schema(), snapshot.Properties()), nil
	})
}

func createStatement(name string, schema types.Schema, properties map[string]string) []byte {
	var columns, settings []string
	for _, column := range schema {
		definition := syntax.QuoteName(column.Name) + " " + column.Type.String()
		if column.NotNull {
			definition += " NOT NULL"
		}
		columns = append(columns, definition)
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		settings = append(settings, syntax.QuoteString(name)+"="+syntax.QuoteString(properties[name]))
	}
	return fmt.Appendf(nil, "CREATE TABLE %s%s%s;\n", syntax.QuoteName(name), block("", columns), block(" TBLPROPERTIES", settings))
}

// block puts items in parentheses, one to a line. No items give no text.
func block(keyword string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return keyword + " (\n  " + strings.Join(items, ",\n  ") + "\n)"
}
