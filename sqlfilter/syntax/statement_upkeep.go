package syntax

import (
	"strings"
)

// CleanFiles is CLEAN FILES FOR TABLE Table.
type CleanFiles struct{ Table string }

// PurgeTable is PURGE TABLE Table.
type PurgeTable struct{ Table string }

func (*CleanFiles) statement() {}
func (*PurgeTable) statement() {}

func readCleanFiles(p *parser) Statement {
	p.expect("FOR")
	p.expect("TABLE")
	return &CleanFiles{p.identifier("a table's name")}
}

func readPurgeTable(p *parser) Statement { return &PurgeTable{p.identifier("a table's name")} }

// Compact is ALTER TABLE Table COMPACT 'minor' or 'major'.
type Compact struct {
	Table string
	Major bool
}

func (*Compact) statement() {}

func readCompact(p *parser, table string) Statement {
	kind := readPropertyText(p, "'minor' or 'major'")
	major := strings.EqualFold(kind, "major")
	if !major && !strings.EqualFold(kind, "minor") {
		p.fail("COMPACT %.80q is not supported; use 'minor' or 'major'", kind)
	}
	return &Compact{table, major}
}
