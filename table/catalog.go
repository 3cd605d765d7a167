package table

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/catalog"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/materialized"
)

// queryCatalog is the store as one query sees it: one version of the views, and one
// snapshot of each table however often it is named. One goroutine uses it at a time.
type queryCatalog struct {
	ctx       context.Context
	user      uint32 // who is asking
	store     *Store
	views     *catalog.Views           // nil until they are first needed
	queries   map[string]*syntax.Query // of the views that have been used
	snapshots map[string]*segment.Snapshot
	modified  time.Time // the last change to anything that has been used
	// materialized holds the materialized views that have been named.
	materialized map[string]materialized.View
	held         heldSnapshots              // of materialized views
	outlines     map[string]*relation.Empty // stand in for tables, while a change to those is checked
	// defining is a view that must not be used, since it is the one being checked.
	defining string
}

// newCatalog starts a query's catalog, which the caller closes.
func (s *Store) newCatalog(ctx context.Context) *queryCatalog {
	return &queryCatalog{ctx: ctx, user: access.UserOf(ctx), store: s, queries: map[string]*syntax.Query{}, snapshots: map[string]*segment.Snapshot{}}
}

// Pin makes a name stand for a snapshot, which the catalog will close.
func (c *queryCatalog) Pin(name string, snapshot *segment.Snapshot) {
	c.snapshots[name] = snapshot
	c.note(snapshot.Changed())
}

func (c *queryCatalog) note(change time.Time) {
	if change.After(c.modified) {
		c.modified = change
	}
}

// Table implements bind.Catalog.
func (c *queryCatalog) Table(name string) (relation.Relation, error) {
	if outline := c.outlines[name]; outline != nil {
		return outline, nil
	}
	snapshot, err := c.snapshot(name)
	return scan.Table(snapshot), err
}

// snapshot returns that of a table, taken as Table.Snapshot does when it is first asked for.
func (c *queryCatalog) snapshot(name string) (*segment.Snapshot, error) {
	if snapshot := c.snapshots[name]; snapshot != nil {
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

func (c *queryCatalog) savedViews() (catalog.Views, error) {
	if c.views == nil {
		views, err := c.store.stored.Catalog.Views()
		if err != nil {
			return views, err
		}
		c.views = &views
	}
	return *c.views, nil
}

// View returns the query of a saved or materialized view, if there is one.
func (c *queryCatalog) View(name string) (*syntax.Query, bool, error) {
	views, err := c.savedViews()
	if err != nil {
		return nil, false, err
	}
	view, found := views.Find(name)
	switch {
	case !found:
		return c.immediateView(name)
	case name == c.defining:
		return nil, false, fault.Invalid.Errorf("the view %q would use itself, directly or through another view", name)
	case c.queries[name] == nil:
		query, err := syntax.ParseQuery(view.Text)
		if err != nil {
			return nil, false, err
		}
		c.queries[name] = query
		c.note(view.Time)
	}
	return c.queries[name], true, nil
}

// Names implements bind.Lister.
func (c *queryCatalog) Names() ([]string, error) {
	views, err := c.savedViews()
	if err != nil {
		return nil, err
	}
	names, err := c.store.Tables()
	for _, view := range views.List() {
		names = append(names, view.Name)
	}
	return append(names, slices.Sorted(maps.Keys(c.store.stored.Catalog.Materialized()))...), err
}

// Close releases the snapshots.
func (c *queryCatalog) Close() {
	c.held.close()
	for _, snapshot := range c.snapshots {
		snapshot.Close()
	}
}
