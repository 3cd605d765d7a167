package syntax

import (
	"strconv"
)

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

func readUndoLoad(p *parser) Statement {
	undo := &UndoLoad{Load: readSerialNumber(p, "a load's number from loads.csv")}
	p.expect("ON")
	undo.Table = p.identifier("a table's name")
	return undo
}

func readRestoreTable(p *parser) Statement {
	restore := &RestoreTable{Table: p.identifier("a table's name")}
	p.expect("TO")
	p.expect("VERSION")
	restore.Version = readSerialNumber(p, "a version's number from history.csv")
	return restore
}

func readDropTable(p *parser) Statement {
	drop := &DropTable{IfExists: p.acceptAll("IF EXISTS")}
	drop.Name = p.identifier("a table's name")
	return drop
}

func readUndropTable(p *parser) Statement { return &UndropTable{p.identifier("a table's name")} }

func readSerialNumber(p *parser, what string) uint64 {
	number, err := strconv.ParseUint(p.token.text, 10, 64)
	if err != nil || p.token.kind != numberToken {
		p.expected(what)
	}
	p.next()
	return number
}
