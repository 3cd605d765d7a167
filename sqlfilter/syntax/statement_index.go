package syntax

import (
	"strings"
)

// CreateIndex is CREATE INDEX [IF NOT EXISTS] Name ON Table (Column) USING Kind.
type CreateIndex struct {
	Name, Table, Column string
	Kind                string // in lower case
	IfNotExists         bool
}

// DropIndex is DROP INDEX [IF EXISTS] Name ON Table.
type DropIndex struct {
	Name, Table string
	IfExists    bool
}

func (*CreateIndex) statement() {}
func (*DropIndex) statement()   {}

func readCreateIndex(p *parser) Statement {
	create := &CreateIndex{IfNotExists: p.acceptAll("IF NOT EXISTS")}
	create.Name, create.Table = readIndexOnTable(p)
	create.Kind = readIndexKind(p) // where PostgreSQL has it
	columns := enclosed(p, func(*parser) string { return p.identifier("a column's name") })
	if len(columns) == 1 {
		create.Column = columns[0]
	} else {
		p.fail("an index has one column; create one for each, and a filter uses them together")
	}
	if create.Kind == "" {
		create.Kind = readIndexKind(p)
	}
	if create.Kind == "" {
		p.expected("USING bloom, USING btree or USING ngram")
	}
	return create
}

func readDropIndex(p *parser) Statement {
	drop := &DropIndex{IfExists: p.acceptAll("IF EXISTS")}
	drop.Name, drop.Table = readIndexOnTable(p)
	return drop
}

func readIndexOnTable(p *parser) (index, table string) {
	index = p.identifier("an index's name")
	p.expect("ON")
	return index, p.identifier("a table's name")
}

func readIndexKind(p *parser) string {
	if !p.accept("USING") {
		return ""
	}
	return strings.ToLower(readPropertyText(p, "bloom, btree or ngram"))
}

// String spells the statement so that it parses back to itself.
func (c *CreateIndex) String() string {
	start := "CREATE INDEX "
	if c.IfNotExists {
		start += "IF NOT EXISTS "
	}
	return start + QuoteName(c.Name) + " ON " + QuoteName(c.Table) + " (" + QuoteName(c.Column) + ") USING " + c.Kind + ";\n"
}
