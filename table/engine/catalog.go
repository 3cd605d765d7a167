package engine

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/query"
	"example.com/tablefs/query/bind"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/catalog"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/materialized"
)

func (c *Catalog) Bind(parsed *syntax.Query) (*query.Plan, error) {
	bound, err := bind.Select(parsed, c)
	if err != nil {
		return nil, err
	}
	return c.Plan(bound), nil
}

// Plan makes a query that was bound to the catalog ready to run.
func (c *Catalog) Plan(bound *plan.Query) *query.Plan { return query.New(bound, c.options()) }

// options are what every query of the store runs with.
func (c *Catalog) options() query.Options {
	return query.Options{Budget: c.store.Stored.Budget(), Jobs: c.store.Stored.Jobs(), Origin: c.Origin, Rewrite: c.rewrite}
}

// Writable returns the table that a statement changes.
func (c *Catalog) Writable(name string) (*Table, error) {
	if _, isView, _ := c.View(name); isView {
		return nil, fault.Invalid.Errorf("it is a view; name a table")
	}
	if listings[strings.ToLower(name)] != nil {
		return nil, fault.Invalid.Errorf("it is a listing; name a table")
	}
	return c.store.Table(name)
}

// openSnapshots keeps snapshots open for a query, whose plans may run side by side.
type openSnapshots struct {
	mu     sync.Mutex
	open   []*segment.Snapshot
	closed bool
}

func (h *openSnapshots) keep(snapshot *segment.Snapshot) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed || slices.ContainsFunc(h.open, snapshot.Is) {
		snapshot.Close()
		return
	}
	h.open = append(h.open, snapshot)
}

func (h *openSnapshots) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, snapshot := range h.open {
		snapshot.Close()
	}
	h.open, h.closed = nil, true
}

// Catalog is the store as one query sees it: one version of the views, and one
// snapshot of each table however often it is named. One goroutine uses it at a time.
type Catalog struct {
	ctx        context.Context
	job.Origin // who is asking
	store      *Store
	Views      *catalog.Views           // nil until they are first needed
	Queries    map[string]*syntax.Query // of the views that have been used
	Snapshots  map[string]*segment.Snapshot
	modified   time.Time // the last change to anything that has been used
	// Materialized holds the materialized views that have been named.
	Materialized map[string]materialized.View
	open         openSnapshots              // of materialized views
	Outlines     map[string]*relation.Empty // stand in for tables, while a change to those is checked
	// Defining is a view that must not be used, since it is the one being checked.
	Defining string
}

// Pin makes a name stand for a snapshot, which the catalog will close.
func (c *Catalog) Pin(name string, snapshot *segment.Snapshot) {
	c.Snapshots[name] = snapshot
	c.note(snapshot.Changed())
}

func (c *Catalog) note(change time.Time) {
	if change.After(c.modified) {
		c.modified = change
	}
}

// Now is the time at which a query takes place, by the store's clock.
func (c *Catalog) Now() time.Time { return c.store.Stored.Now() }

// Table implements bind.Catalog.
func (c *Catalog) Table(name string) (relation.Relation, error) {
	if outline := c.Outlines[name]; outline != nil {
		return outline, nil
	}
	if list := listings[strings.ToLower(name)]; list != nil {
		c.note(c.Now())
		return new(list(c.store, c.User)), nil
	}
	snapshot, err := c.Snapshot(name)
	return scan.Table(snapshot), err
}

// Snapshot returns that of a table, taken as Table.Snapshot does when it is first asked for.
func (c *Catalog) Snapshot(name string) (*segment.Snapshot, error) {
	if snapshot := c.Snapshots[name]; snapshot != nil {
		return snapshot, nil
	}
	t, err := c.store.Table(name)
	if err != nil {
		return nil, err
	}
	snapshot, err := t.Snapshot(c.ctx)
	if err == nil {
		c.Pin(name, snapshot)
	}
	return snapshot, err
}

func (c *Catalog) savedViews() (catalog.Views, error) {
	if c.Views == nil {
		views, err := c.store.Stored.Catalog.Views()
		if err != nil {
			return views, err
		}
		c.Views = &views
	}
	return *c.Views, nil
}

// View returns the query of a saved or materialized view, if there is one.
func (c *Catalog) View(name string) (*syntax.Query, bool, error) {
	views, err := c.savedViews()
	if err != nil {
		return nil, false, err
	}
	view, found := views.Find(name)
	switch {
	case !found:
		return c.immediateView(name)
	case name == c.Defining:
		return nil, false, fault.Invalid.Errorf("the view %q would use itself, directly or through another view", name)
	case c.Queries[name] == nil:
		query, err := syntax.ParseQuery(view.Text)
		if err != nil {
			return nil, false, err
		}
		c.Queries[name] = query
		c.note(view.Time)
	}
	return c.Queries[name], true, nil
}

// Names implements bind.Lister.
func (c *Catalog) Names() ([]string, error) {
	views, err := c.savedViews()
	if err != nil {
		return nil, err
	}
	names, err := c.store.Tables()
	for _, view := range views.List() {
		names = append(names, view.Name)
	}
	return append(names, slices.Sorted(maps.Keys(c.store.Stored.Catalog.Materialized()))...), err
}

// Close releases the snapshots.
func (c *Catalog) Close() {
	c.open.close()
	for _, snapshot := range c.Snapshots {
		snapshot.Close()
	}
}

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
