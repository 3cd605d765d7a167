package syntax

import "strconv"

// UndoLoad is UNDO LOAD Load ON Table.
type UndoLoad struct {
	Load  uint64
	Table string
}

// RestoreTable is RESTORE TABLE Table TO VERSION Version.
type RestoreTable struct {
	Table   string
	Version uint64
}

// DropTable is DROP TABLE [IF EXISTS] Name.
type DropTable struct {
	Name     string
	IfExists bool
}

// UndropTable is UNDROP TABLE Name.
type UndropTable struct{ Name string }

func (*UndoLoad) statement()     {}
func (*RestoreTable) statement() {}
func (*DropTable) statement()    {}
func (*UndropTable) statement()  {}

func (p *parser) undoLoad() Statement {
	undo := &UndoLoad{Load: p.serialNumber("a load's number from loads.csv")}
	p.expect("ON")
	undo.Table = p.identifier("a table's name")
	return undo
}

func (p *parser) restoreTable() Statement {
	restore := &RestoreTable{Table: p.identifier("a table's name")}
	p.expect("TO")
	p.expect("VERSION")
	restore.Version = p.serialNumber("a version's number from history.csv")
	return restore
}

func (p *parser) dropTable() Statement {
	drop := &DropTable{IfExists: p.acceptAll("IF EXISTS")}
	drop.Name = p.identifier("a table's name")
	return drop
}

func (p *parser) undropTable() Statement { return &UndropTable{p.identifier("a table's name")} }

func (p *parser) serialNumber(what string) uint64 {
	number, err := strconv.ParseUint(p.token.text, 10, 64)
	if err != nil || p.token.kind != numberToken {
		p.expected(what)
	}
	p.next()
	return number
}
