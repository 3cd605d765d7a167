package syntax

// Insert is INSERT INTO|OVERWRITE [TABLE] Table [(Columns)] Query.
type Insert struct {
	Table     string
	Overwrite bool
	Columns   []string
	Query     *Query
}

func (*Insert) statement() {}

func readInsertInto(p *parser) Statement      { return readInsert(p, &Insert{}) }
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
