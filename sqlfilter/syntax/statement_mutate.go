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

func readDeleteFrom(p *parser) Statement {
	d := &Delete{readTarget(p)}
	if p.at("USING") {
		p.fail("DELETE ... USING is not supported; use WHERE EXISTS or IN with a subquery")
	}
	readTargetRows(p, &d.Target)
	return d
}

func readUpdate(p *parser) Statement {
	u := &Update{Target: readTarget(p)}
	p.expect("SET")
	u.Set = list(p, readSetting)
	if p.at("FROM") {
		p.fail("UPDATE ... FROM is not supported; use a subquery for the value")
	}
	readTargetRows(p, &u.Target)
	return u
}

// readTarget takes a bare alias only where a clause follows it, so that a slip
// such as "DELETE FROM t WHER" cannot mean every row.
func readTarget(p *parser) Target {
	p.inQuery = true
	t := Target{Table: p.identifier("a table's name"), Text: p.text}
	if following := p.peek(); p.accept("AS") || !p.at("WHERE", "SET") && (following.is("WHERE") || following.is("SET")) {
		t.Alias = readAliasName(p)
	}
	return t
}

func readTargetRows(p *parser, t *Target) {
	if p.accept("WHERE") {
		t.Where = p.expr()
	}
	p.refuse("RETURNING", "ORDER", "LIMIT")
}

func readSetting(p *parser) Setting {
	s := Setting{Column: readColumnName(p)}
	p.expect("=")
	s.Value = p.expr()
	return s
}

// Insert is INSERT INTO|OVERWRITE [TABLE] Table [(Columns)] Query.
type Insert struct {
	Table     string
	Overwrite bool
	Columns   []string
	Query     *Query
}

func (*Insert) statement() {}

func readInsertInto(p *parser) Statement { return readInsert(p, &Insert{}) }

func readInsertOverwrite(p *parser) Statement { return readInsert(p, &Insert{Overwrite: true}) }

func readInsert(p *parser, insert *Insert) Statement {
	if !startsQuery(p.peek()) {
		p.accept("TABLE")
	}
	insert.Table = p.identifier("a table's name")
	if p.at("(") && !startsQuery(p.peek()) {
		insert.Columns = enclosed(p, func(*parser) string { return p.identifier("a column's name") })
	}
	if !startsQuery(p.token) {
		p.expected("VALUES or SELECT")
	}
	insert.Query = readQuery(p)
	return insert
}

// Rows returns the rows of a plain VALUES, and nil for any other query.
func (insert *Insert) Rows() [][]Node {
	q := insert.Query
	if values, ok := q.Body.(*Values); ok && q.With == nil && q.OrderBy == nil && q.Limit == NoLimit && q.Offset == 0 {
		return values.Rows
	}
	return nil
}
