package syntax

func (p *parser) sources() Source {
	defer p.restore(p.depth)
	source := p.joined()
	for p.accept(",") {
		p.deepen()
		source = &Join{Kind: CrossJoin, Left: source, Right: p.joined()}
	}
	return source
}

func (p *parser) joined() Source {
	defer p.restore(p.deepen())
	source := p.table()
	for {
		kind, found := p.joinKind()
		if !found {
			return source
		}
		p.deepen()
		join := &Join{Kind: kind, Left: source, Right: p.table()}
		switch source = join; {
		case kind == CrossJoin:
		case p.accept("ON"):
			join.On = p.expr()
		case p.accept("USING"):
			join.Using = enclosed(p, p.columnName)
		default:
			p.expected("ON or USING")
		}
	}
}

func (p *parser) columnName() *Name {
	t := p.token
	return &Name{t.Span, p.identifier("a column's name"), t.kind == quotedNameToken}
}

func (p *parser) joinKind() (JoinKind, bool) {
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

func (p *parser) table() Source {
	p.refuse("LATERAL")
	switch {
	case p.token.kind == stringToken:
		p.fail("reading a file by its path is not supported; load it into a table, and write a table's name in \"double quotes\"")
	case p.accept("("):
		return p.enclosedSource()
	}
	name := p.identifier("a table's name")
	if p.at("(") {
		p.fail("table functions such as %.80s() are not supported; load the data into a table", name)
	}
	if p.at("-") && p.token.Start == p.taken {
		p.fail("a table's name with punctuation in it needs \"double quotes\"")
	}
	return &TableName{Name: name, Alias: p.tableAlias()}
}

// enclosedSource reads a subquery, or joins in parentheses.
func (p *parser) enclosedSource() Source {
	if p.atQuery() {
		return &Derived{p.subquery(), p.tableAlias()}
	}
	start := p.token.Start
	source := p.joined()
	// Only now does ((SELECT ...) UNION ...) differ from ((SELECT ...) JOIN ...).
	if first, ok := source.(*Derived); ok && first.Alias.Name == "" {
		p.pending = first.Query
		q := p.subquery()
		q.Start = start
		return &Derived{q, p.tableAlias()}
	}
	p.expect(")")
	return source
}

func (p *parser) tableAlias() Alias {
	if !p.acceptAlias() {
		return Alias{}
	}
	return p.namedColumns()
}

func (p *parser) namedColumns() Alias {
	alias := Alias{Name: p.aliasName()}
	if p.at("(") {
		alias.Columns = enclosed(p, p.aliasName)
	}
	return alias
}
