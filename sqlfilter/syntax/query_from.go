package syntax

func readSources(p *parser) Source {
	defer p.restore(p.depth)
	source := readJoined(p)
	for p.accept(",") {
		p.deepen()
		source = &Join{Kind: CrossJoin, Left: source, Right: readJoined(p)}
	}
	return source
}

func readJoined(p *parser) Source {
	defer p.restore(p.deepen())
	source := readTable(p)
	for {
		kind, found := readJoinKind(p)
		if !found {
			return source
		}
		p.deepen()
		join := &Join{Kind: kind, Left: source, Right: readTable(p)}
		switch source = join; {
		case kind == CrossJoin:
		case p.accept("ON"):
			join.On = p.expr()
		case p.accept("USING"):
			join.Using = enclosed(p, readColumnName)
		default:
			p.expected("ON or USING")
		}
	}
}

func readColumnName(p *parser) *Name {
	t := p.token
	return &Name{t.Span, p.identifier("a column's name"), t.kind == quotedNameToken}
}

func readJoinKind(p *parser) (JoinKind, bool) {
	p.refuse("TABLESAMPLE", "PIVOT", "UNPIVOT")
	if p.at("NATURAL", "SEMI", "ANTI", "ASOF", "POSITIONAL") {
		p.fail("%s JOIN is not supported; use JOIN with ON or USING, or EXISTS", p.token.text)
	}
	for _, kind := range []JoinKind{CrossJoin, InnerJoin, LeftJoin, RightJoin, FullJoin} {
		if p.accept(string(kind)) {
			if kind != CrossJoin && kind != InnerJoin {
				p.accept("OUTER")
			}
			p.expect("JOIN")
			return kind, true
		}
	}
	return InnerJoin, p.accept("JOIN")
}

func readTable(p *parser) Source {
	p.refuse("LATERAL")
	switch {
	case p.token.kind == stringToken:
		p.fail("reading a file by its path is not supported; load it into a table, and write a table's name in \"double quotes\"")
	case p.accept("("):
		return readEnclosedSource(p)
	}
	name := p.identifier("a table's name")
	if p.at("(") {
		p.fail("table functions such as %.80s() are not supported; load the data into a table", name)
	}
	if p.at("-") && p.token.Start == p.taken {
		p.fail("a table's name with punctuation in it needs \"double quotes\"")
	}
	return &TableName{Name: name, Alias: readTableAlias(p)}
}

// readEnclosedSource reads a subquery, or joins in parentheses.
func readEnclosedSource(p *parser) Source {
	if p.atQuery() {
		return &Derived{readSubquery(p), readTableAlias(p)}
	}
	start := p.token.Start
	source := readJoined(p)
	// Only now does ((SELECT ...) UNION ...) differ from ((SELECT ...) JOIN ...).
	if first, ok := source.(*Derived); ok && first.Alias.Name == "" {
		p.pending = first.Query
		q := readSubquery(p)
		q.Start = start
		return &Derived{q, readTableAlias(p)}
	}
	p.expect(")")
	return source
}

func readTableAlias(p *parser) Alias {
	if !acceptAlias(p) {
		return Alias{}
	}
	return readNamedColumns(p)
}

func readNamedColumns(p *parser) Alias {
	alias := Alias{Name: readAliasName(p)}
	if p.at("(") {
		alias.Columns = enclosed(p, readAliasName)
	}
	return alias
}
