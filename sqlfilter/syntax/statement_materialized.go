package syntax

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

func (*CreateMaterialized) statement()  {}
func (*RefreshMaterialized) statement() {}
func (*DropMaterialized) statement()    {}

func (p *parser) createMaterialized() Statement {
	create := &CreateMaterialized{IfNotExists: p.acceptAll("IF NOT EXISTS"), Name: p.identifier("a view's name")}
	create.Deferred = p.acceptAll("WITH DEFERRED REFRESH")
	if !p.accept("AS") {
		p.expected("AS or WITH DEFERRED REFRESH")
	}
	create.Query = p.query()
	return create
}

func (p *parser) refreshMaterialized() Statement {
	return &RefreshMaterialized{Name: p.identifier("a view's name")}
}

func (p *parser) dropMaterialized() Statement {
	return &DropMaterialized{IfExists: p.acceptAll("IF EXISTS"), Name: p.identifier("a view's name")}
}
