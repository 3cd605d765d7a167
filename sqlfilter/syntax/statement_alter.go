package syntax

import (
	"regexp"
	"strings"

	"example.com/tablefs/format/types"
)

// AddColumn is ALTER TABLE Table ADD [COLUMN] [IF NOT EXISTS] Column.
type AddColumn struct {
	Table       string
	IfNotExists bool
	Column      types.Column
}

// DropColumn is ALTER TABLE Table DROP [COLUMN] [IF EXISTS] Column.
type DropColumn struct {
	Table    string
	IfExists bool
	Column   string
}

// RenameColumn is ALTER TABLE Table RENAME [COLUMN] Column TO NewName.
type RenameColumn struct{ Table, Column, NewName string }

// RetypeColumn is ALTER TABLE Table ALTER [COLUMN] Column [SET DATA] TYPE Type.
type RetypeColumn struct {
	Table, Column string
	Type          types.Type
}

// RenameTable is ALTER TABLE Table RENAME TO NewName.
type RenameTable struct{ Table, NewName string }

func (*AddColumn) statement()    {}
func (*DropColumn) statement()   {}
func (*RenameColumn) statement() {}
func (*RetypeColumn) statement() {}
func (*RenameTable) statement()  {}

func readAddColumn(p *parser, table string) Statement {
	p.accept("COLUMN")
	return &AddColumn{table, p.acceptAll("IF NOT EXISTS"), readColumnDefinition(p)}
}

func readDropColumn(p *parser, table string) Statement {
	p.accept("COLUMN")
	return &DropColumn{table, p.acceptAll("IF EXISTS"), p.identifier("a column's name")}
}

func readRenameColumn(p *parser, table string) Statement {
	p.accept("COLUMN")
	column := p.identifier("a column's name")
	p.expect("TO")
	return &RenameColumn{table, column, p.identifier("the column's new name")}
}

func readRetypeColumn(p *parser, table string) Statement {
	p.accept("COLUMN")
	column := p.identifier("a column's name")
	p.acceptAll("SET DATA")
	p.expect("TYPE")
	return &RetypeColumn{table, column, p.typeName()}
}

func readRenameTable(p *parser, table string) Statement {
	return &RenameTable{table, p.identifier("the table's new name")}
}

// readColumnDefault reads DEFAULT and a constant, if they come next.
func readColumnDefault(p *parser, column *types.Column) bool {
	if !p.accept("DEFAULT") {
		return false
	}
	if p.accept("NULL") {
		return true
	}
	if p.at("DATE", "TIMESTAMP", "TIMESTAMPTZ") && p.peek().kind == stringToken {
		p.next()
	}
	sign := ""
	if p.accept("-") {
		sign = "-"
	}
	switch {
	case p.token.kind == numberToken, sign == "" && p.token.kind == stringToken:
		column.Default, column.HasDefault = sign+p.next().text, true
	case sign == "" && p.at("TRUE", "FALSE"):
		column.Default, column.HasDefault = strings.ToLower(p.next().text), true
	default:
		p.expected("a constant after DEFAULT: a number, text in single quotes, TRUE, FALSE or NULL")
	}
	return true
}

var plainDefault = regexp.MustCompile(`^(-?\d+(\.\d+)?|true|false)$`)

func spellDefault(column types.Column) string {
	if !column.Type.IsText() && plainDefault.MatchString(column.Default) {
		return column.Default
	}
	return QuoteString(column.Default)
}

// SetProperties is ALTER TABLE Table SET TBLPROPERTIES (Properties).
type SetProperties struct {
	Table      string
	Properties map[string]string
}

// UnsetProperties is ALTER TABLE Table UNSET TBLPROPERTIES [IF EXISTS] (Names).
type UnsetProperties struct {
	Table string
	Names []string
}

func (*SetProperties) statement() {}

func (*UnsetProperties) statement() {}

func readSetProperties(p *parser, table string) Statement {
	return &SetProperties{table, readProperties(p)}
}

func readUnsetProperties(p *parser, table string) Statement {
	p.acceptAll("IF EXISTS") // unsetting what is not set does nothing either way
	return &UnsetProperties{table, enclosed(p, readPropertyName)}
}

func readProperties(p *parser) map[string]string {
	values := map[string]string{}
	enclosed(p, func(*parser) string {
		name := readPropertyName(p)
		if _, twice := values[name]; twice {
			p.fail("the property %.80q is set twice", name)
		}
		p.expect("=")
		values[name] = readPropertyText(p, "a value in single quotes")
		return name
	})
	return values
}

func readPropertyName(p *parser) string {
	return strings.ToLower(readPropertyText(p, "a property's name"))
}

// readPropertyText reads text in either kind of quotes, a word or a number.
func readPropertyText(p *parser, what string) string {
	if p.token.kind == stringToken || p.token.kind == numberToken {
		return p.next().text
	}
	return p.identifier(what)
}
