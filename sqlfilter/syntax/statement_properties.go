package syntax

import "strings"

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

func (p *parser) setProperties(table string) Statement { return &SetProperties{table, p.properties()} }

func (p *parser) unsetProperties(table string) Statement {
	p.acceptAll("IF EXISTS") // unsetting what is not set does nothing either way
	return &UnsetProperties{table, enclosed(p, p.propertyName)}
}

func (p *parser) properties() map[string]string {
	values := map[string]string{}
	enclosed(p, func() string {
		name := p.propertyName()
		if _, twice := values[name]; twice {
			p.fail("the property %.80q is set twice", name)
		}
		p.expect("=")
		values[name] = p.propertyText("a value in single quotes")
		return name
	})
	return values
}

func (p *parser) propertyName() string { return strings.ToLower(p.propertyText("a property's name")) }

// propertyText reads text in either kind of quotes, a word or a number.
func (p *parser) propertyText(what string) string {
	if p.token.kind == stringToken || p.token.kind == numberToken {
		return p.next().text
	}
	return p.identifier(what)
}
