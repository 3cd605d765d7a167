package syntax

// Target is the rows that a statement changes.
type Target struct {
	Table, Alias string
	Where        Node   // nil for every row
	Text         string // the statement, which every span refers to
}

// Delete is DELETE FROM Table [Alias] [WHERE ...].
type Delete struct{ Target }

// Update is UPDATE Table [Alias] SET column = value, ... [WHERE ...].
type Update struct {
	Target
	Set []Setting
}

// Setting is one column's new value.
type Setting struct {
	Column *Name
	Value  Node
}

func (*Delete) statement() {}
func (*Update) statement() {}

func (p *parser) deleteFrom() Statement {
	d := &Delete{p.target()}
	if p.at("USING") {
		p.fail("DELETE ... USING is not supported; use WHERE EXISTS or IN with a subquery")
	}
	p.targetRows(&d.Target)
	return d
}

func (p *parser) update() Statement {
	u := &Update{Target: p.target()}
	p.expect("SET")
	u.Set = list(p, p.setting)
	if p.at("FROM") {
		p.fail("UPDATE ... FROM is not supported; use a subquery for the value")
	}
	p.targetRows(&u.Target)
	return u
}

// target takes a bare alias only where a clause follows it, so that a slip
// such as "DELETE FROM t WHER" cannot mean every row.
func (p *parser) target() Target {
	p.inQuery = true
	t := Target{Table: p.identifier("a table's name"), Text: p.text}
	if following := p.peek(); p.accept("AS") || !p.at("WHERE", "SET") && (following.is("WHERE") || following.is("SET")) {
		t.Alias = p.aliasName()
	}
	return t
}

func (p *parser) targetRows(t *Target) {
	if p.accept("WHERE") {
		t.Where = p.expr()
	}
	p.refuse("RETURNING", "ORDER", "LIMIT")
}

func (p *parser) setting() Setting {
	s := Setting{Column: p.columnName()}
	p.expect("=")
	s.Value = p.expr()
	return s
}
