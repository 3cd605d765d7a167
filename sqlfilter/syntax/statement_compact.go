package syntax

import "strings"

// Compact is ALTER TABLE Table COMPACT 'minor' or 'major'.
type Compact struct {
	Table string
	Major bool
}

func (*Compact) statement() {}

func (p *parser) compact(table string) Statement {
	kind := p.propertyText("'minor' or 'major'")
	major := strings.EqualFold(kind, "major")
	if !major && !strings.EqualFold(kind, "minor") {
		p.fail("COMPACT %.80q is not supported; use 'minor' or 'major'", kind)
	}
	return &Compact{table, major}
}
