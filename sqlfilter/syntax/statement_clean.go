package syntax

// CleanFiles is CLEAN FILES FOR TABLE Table.
type CleanFiles struct{ Table string }

// PurgeTable is PURGE TABLE Table.
type PurgeTable struct{ Table string }

func (*CleanFiles) statement() {}
func (*PurgeTable) statement() {}

func (p *parser) cleanFiles() Statement {
	p.expect("FOR")
	p.expect("TABLE")
	return &CleanFiles{p.identifier("a table's name")}
}

func (p *parser) purgeTable() Statement { return &PurgeTable{p.identifier("a table's name")} }
