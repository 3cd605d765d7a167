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

func readCreateView(p *parser) Statement {
	return readViewDefinition(p, &CreateView{IfNotExists: p.acceptAll("IF NOT EXISTS")})
}

func readReplaceView(p *parser) Statement { return readViewDefinition(p, &CreateView{Replace: true}) }

func readViewDefinition(p *parser, create *CreateView) Statement {
	if create.Name = p.identifier("a view's name"); p.at("(") {
		p.fail("a list of a view's columns is not supported; name them with AS in its SELECT")
	}
	p.expect("AS")
	create.Text = p.text[p.token.Start:]
	readQuery(p)
	return create
}

func readDropView(p *parser) Statement {
	drop := &DropView{IfExists: p.acceptAll("IF EXISTS")}
	drop.Name = p.identifier("a view's name")
	return drop
}

// CreateMaterialized is CREATE MATERIALIZED VIEW [IF NOT EXISTS] name [WITH DEFERRED REFRESH] AS query.
type CreateMaterialized struct {
	Name                  string
	IfNotExists, Deferred bool
	Query                 *Query
}

// RefreshMaterialized is REFRESH MATERIALIZED VIEW name.
type RefreshMaterialized struct{ Name string }

// DropMaterialized is DROP MATERIALIZED VIEW [IF EXISTS] name.
type DropMaterialized struct {
	Name     string
	IfExists bool
}

func (*CreateMaterialized) statement() {}

func (*RefreshMaterialized) statement() {}

func (*DropMaterialized) statement() {}

func readCreateMaterialized(p *parser) Statement {
	create := &CreateMaterialized{IfNotExists: p.acceptAll("IF NOT EXISTS"), Name: p.identifier("a view's name")}
	create.Deferred = p.acceptAll("WITH DEFERRED REFRESH")
	if !p.accept("AS") {
		p.expected("AS or WITH DEFERRED REFRESH")
	}
	create.Query = readQuery(p)
	return create
}

func readRefreshMaterialized(p *parser) Statement {
	return &RefreshMaterialized{Name: p.identifier("a view's name")}
}

func readDropMaterialized(p *parser) Statement {
	return &DropMaterialized{IfExists: p.acceptAll("IF EXISTS"), Name: p.identifier("a view's name")}
}
