package syntax

// KillQuery is KILL QUERY id.
type KillQuery struct{ ID uint64 }

func (*KillQuery) statement() {}

func readKillQuery(p *parser) Statement {
	return &KillQuery{readSerialNumber(p, "an id from _running.csv")}
}
