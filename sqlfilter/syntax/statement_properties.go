package syntax

import (
	"strings"
)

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

func (*SetProperties) statement()   {}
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
