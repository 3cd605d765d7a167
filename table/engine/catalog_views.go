package engine

import (
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/materialized"
)

func (c *Catalog) rewrite(q *plan.Query) (*plan.Query, []string, error) {
	if c.store.noRewriting.Load() {
		return q, nil, nil
	}
	return c.store.Keeper.Rewrite(q, c.open.keep)
}

// materializedView finds a view without reading the store's catalog for a name that is known not to be one.
func (c *Catalog) materializedView(name string) (view materialized.View, found bool, err error) {
	if view, found = c.Materialized[name]; found {
		return view, true, nil
	}
	if _, err := c.savedViews(); err != nil || c.store.Stored.Catalog.Materialized()[name] == nil {
		return view, false, err
	}
	if view, err = c.store.Keeper.Find(name); err != nil {
		return view, false, err
	}
	c.open.keep(view.Rows)
	if c.Materialized == nil {
		c.Materialized = map[string]materialized.View{}
	}
	c.Materialized[name] = view
	return view, true, nil
}

// Planned implements bind.Planner: a deferred materialized view gives its stored rows.
func (c *Catalog) Planned(name string, slots *plan.Slots) (plan.Node, []plan.Assignment, bool, error) {
	view, found, err := c.materializedView(name)
	if !found || !view.Deferred {
		return nil, nil, false, err
	}
	if view.Unfit != nil {
		return nil, nil, false, view.Unfit
	}
	read, err := view.Read(*slots)
	if err != nil {
		return nil, nil, false, err
	}
	c.note(view.Rows.Changed())
	*slots = read.Slots
	return read.Root, read.Outputs, true, nil
}

// immediateView returns the query of a materialized view, whose stored rows then answer it unless they lag.
func (c *Catalog) immediateView(name string) (*syntax.Query, bool, error) {
	view, found, err := c.materializedView(name)
	if !found {
		return nil, false, err
	}
	c.note(view.Created)
	parsed, err := syntax.ParseQuery(view.SQL)
	return parsed, err == nil, err
}

// Advise implements bind.Adviser.
func (c *Catalog) Advise(name string, err error) error {
	if view, found := c.Materialized[name]; found {
		return view.Advise(err)
	}
	return err
}
