package table

import (
	"context"
	"errors"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/materialized"
)

// MaterializedViews lists the names of the materialized views.
func (s *Store) MaterializedViews() ([]string, error) {
	views, err := s.stored.Materialized()
	return views.Names(), err
}

// MaterializedView describes a materialized view. Only a query may read its rows.
func (s *Store) MaterializedView(name string) (materialized.View, error) {
	view, err := s.keeper.Find(name)
	if err == nil {
		view.Rows.Close()
	}
	return view, err
}

// RefreshViews brings the immediate materialized views up to date, and joins the errors
// of those that fail. Until a program calls it or FollowViews, its queries read the tables.
func (s *Store) RefreshViews(ctx context.Context) error {
	if s.readOnly {
		return nil
	}
	return s.keeper.CatchUp(ctx)
}

// FollowViews refreshes the immediate materialized views after each commit of any process, until ctx ends.
func (s *Store) FollowViews(ctx context.Context) {
	if !s.readOnly {
		s.keeper.Follow(ctx)
	}
}

// SetRewriting says whether materialized views may answer queries that do not name them. At first they may.
func (s *Store) SetRewriting(on bool) { s.noRewriting.Store(!on) }

func (c *queryCatalog) rewrite(q *plan.Query) (*plan.Query, []string, error) {
	if c.store.noRewriting.Load() {
		return q, nil, nil
	}
	return c.store.keeper.Rewrite(q, c.held.keep)
}

func (s *Store) writeView(ctx context.Context, to *segment.Table, rows *plan.Query, tx segment.Write) error {
	return (&Table{store: s, stored: to}).writePlan(ctx, rowWrite{
		User: access.UserOf(ctx),
		Base: tx.Base, Schema: tx.Schema, File: tx.Operation, Overwrite: tx.Overwrite,
		Plan: query.New(rows, query.Options{Budget: tx.Base.Budget(), Scratch: s.stored.Scratch}),
		Amend: func(load *segment.Write) {
			tx.Loads = load.Loads
			*load = tx
		},
	})
}

// materializedView finds a view without reading the store's catalog for a name that is known not to be one.
func (c *queryCatalog) materializedView(name string) (view materialized.View, found bool, err error) {
	if view, found = c.materialized[name]; found {
		return view, true, nil
	}
	if _, err := c.savedViews(); err != nil || c.store.stored.Catalog.Materialized()[name] == nil {
		return view, false, err
	}
	if view, err = c.store.keeper.Find(name); err != nil {
		return view, false, err
	}
	c.held.keep(view.Rows)
	if c.materialized == nil {
		c.materialized = map[string]materialized.View{}
	}
	c.materialized[name] = view
	return view, true, nil
}

// Planned implements bind.Planner: a deferred materialized view gives its stored rows.
func (c *queryCatalog) Planned(name string, slots *plan.Slots) (plan.Node, []plan.Assignment, bool, error) {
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
func (c *queryCatalog) immediateView(name string) (*syntax.Query, bool, error) {
	view, found, err := c.materializedView(name)
	if !found {
		return nil, false, err
	}
	c.note(view.Created)
	parsed, err := syntax.ParseQuery(view.SQL)
	return parsed, err == nil, err
}

// Advise implements bind.Adviser.
func (c *queryCatalog) Advise(name string, err error) error {
	if view, found := c.materialized[name]; found {
		return view.Advise(err)
	}
	return err
}

func (s *Store) runCreateMaterialized(ctx context.Context, create *syntax.CreateMaterialized) error {
	err := s.CheckViewName(create.Name)
	if err == nil {
		err = s.keeper.Create(ctx, create.Name, create.Query, create.Deferred)
	}
	if create.IfNotExists && errors.Is(err, fault.Exists) {
		return nil
	}
	return err
}

func (s *Store) runRefreshMaterialized(ctx context.Context, refresh *syntax.RefreshMaterialized) error {
	return s.keeper.Refresh(ctx, refresh.Name)
}

func (s *Store) runDropMaterialized(ctx context.Context, drop *syntax.DropMaterialized) error {
	err := s.stored.Catalog.DropMaterialized(ctx, drop.Name)
	if drop.IfExists && errors.Is(err, fault.NotFound) {
		return nil
	}
	return err
}
