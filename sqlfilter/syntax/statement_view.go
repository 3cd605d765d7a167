package syntax

// CreateView is CREATE [OR REPLACE] VIEW [IF NOT EXISTS] Name AS Text.
type CreateView struct {
	Name, Text           string
	Replace, IfNotExists bool
}

// DropView is DROP VIEW [IF EXISTS] Name.
type DropView struct {
	Name     string
	IfExists bool
}

func (*CreateView) statement() {}
func (*DropView) statement()   {}

func (p *parser) createView() Statement {
	return p.viewDefinition(&CreateView{IfNotExists: p.acceptAll("IF NOT EXISTS")})
}

func (p *parser) replaceView() Statement { return p.viewDefinition(&CreateView{Replace: true}) }

func (p *parser) viewDefinition(create *CreateView) Statement {
	if create.Name = p.identifier("a view's name"); p.at("(") {
		p.fail("a list of a view's columns is not supported; name them with AS in its SELECT")
	}
	p.expect("AS")
	create.Text = p.text[p.token.Start:]
	p.query()
	return create
}

func (p *parser) dropView() Statement {
	drop := &DropView{IfExists: p.acceptAll("IF EXISTS")}
	drop.Name = p.identifier("a view's name")
	return drop
}
