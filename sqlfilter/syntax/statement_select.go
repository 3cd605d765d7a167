package syntax

// queryStatement has been chosen by the query's own first word, and so starts again.
func (p *parser) queryStatement() Statement {
	p.seek(0)
	return p.query()
}

func (p *parser) explain() Statement { return &Explain{p.query()} }

// OnlyQueries reports whether a whole text has statements, and none that could change a store.
func OnlyQueries(text string) bool {
	var splitter Splitter
	queries, all := 0, 0
	count := func(statement string) error {
		if first := scan(statement, 0); startsQuery(first) || first.is("EXPLAIN") {
			queries++
		}
		all++
		return nil
	}
	return splitter.Feed([]byte(text), count) == nil && splitter.End(count) == nil && all > 0 && queries == all
}

func startsQuery(t token) bool { return t.is("SELECT") || t.is("WITH") || t.is("VALUES") || t.is("(") }
