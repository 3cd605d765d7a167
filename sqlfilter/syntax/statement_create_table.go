package syntax

import (
	"maps"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
)

// CreateTable is CREATE TABLE [IF NOT EXISTS] Table [(Columns)] [TBLPROPERTIES (Properties)] [AS Query].
type CreateTable struct {
	Table       string
	IfNotExists bool
	Columns     types.Schema // with only Name, Type, NotNull and the default as it was written
	Properties  map[string]string
	Query       *Query
}

func (*CreateTable) statement() {}

func readCreateTable(p *parser) Statement {
	create := &CreateTable{IfNotExists: p.acceptAll("IF NOT EXISTS")}
	create.Table = p.identifier("a table's name")
	if p.at("(") {
		create.Columns = enclosed(p, readColumnDefinition)
	}
	if p.accept("TBLPROPERTIES") {
		create.Properties = readProperties(p)
	}
	if p.accept("AS") {
		create.Query = readQuery(p)
	} else if p.at("LIKE", "PARTITIONED", "STORED", "USING", "LOCATION") {
		p.fail("CREATE TABLE ... %s is not supported; give only columns, TBLPROPERTIES and AS SELECT", strings.ToUpper(p.token.text))
	}
	return create
}

func readColumnDefinition(p *parser) types.Column {
	refuseConstraint(p, "PRIMARY KEY", "FOREIGN KEY", "UNIQUE (", "CHECK (")
	column := types.Column{Name: p.identifier("a column's name")}
	// NULL is the type of a column in which no load has yet had a value.
	if p.peek().is("[") || !p.accept("NULL") {
		column.Type = p.typeName()
	}
	defaultFirst := readColumnDefault(p, &column)
	if column.NotNull = p.acceptAll("NOT NULL"); !column.NotNull {
		p.accept("NULL")
	}
	if !defaultFirst {
		readColumnDefault(p, &column)
	}
	refuseConstraint(p, "PRIMARY KEY", "UNIQUE", "CHECK", "REFERENCES", "COLLATE", "CONSTRAINT")
	return column
}

func refuseConstraint(p *parser, constraints ...string) {
	if i := slices.IndexFunc(constraints, p.acceptAll); i >= 0 {
		p.fail("%s is not supported; a column has a name, a type and perhaps DEFAULT and NOT NULL", strings.TrimSuffix(constraints[i], " ("))
	}
}

// String spells the statement, an item to a line, so that it parses back to itself.
func (c *CreateTable) String() string {
	var columns, settings []string
	for _, column := range c.Columns {
		definition := QuoteName(column.Name) + " " + column.Type.String()
		if column.HasDefault {
			definition += " DEFAULT " + spellDefault(column)
		}
		if column.NotNull {
			definition += " NOT NULL"
		}
		columns = append(columns, definition)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Properties)) {
		settings = append(settings, QuoteString(name)+"="+QuoteString(c.Properties[name]))
	}
	start := "CREATE TABLE "
	if c.IfNotExists {
		start += "IF NOT EXISTS "
	}
	return start + QuoteName(c.Table) + block("", columns) + block(" TBLPROPERTIES", settings) + ";\n"
}

// block puts items in parentheses, one to a line. No items give no text.
func block(keyword string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return keyword + " (\n  " + strings.Join(items, ",\n  ") + "\n)"
}
