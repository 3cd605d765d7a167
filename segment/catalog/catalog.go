package catalog

import (
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

// Catalog is a store's tables and views, as the log of their names gives them. It is safe for concurrent use.
type Catalog struct {
	Journal *journal.Journal
	dir     *dirs.Store

	mu           sync.Mutex
	identity     string // random, and shared by the store's backups
	names        map[string]*Table
	tables       map[manifest.Key]*Table // dropped ones too
	erased       []*Table                // whose directories are deleted, or are to be
	undroppable  []*Table                // in the order they were dropped
	materialized atomic.Pointer[map[string]*Table]
	views        Views
}

// Open reads a store's catalog. The caller closes its Journal.
func Open(dir *dirs.Store) (c *Catalog, err error) {
	c = &Catalog{dir: dir, names: map[string]*Table{}, tables: map[manifest.Key]*Table{}}
	if c.Journal, err = journal.Open(dir.FS, dir.Logs, dir.Waiter, dir.Path(dirs.CatalogDir), dir.Mode()); err != nil {
		return nil, err
	}
	if err := c.Refresh(); err != nil {
		c.Journal.Close()
		return nil, err
	}
	return c, nil
}

// binding is the one kind of catalog record. It gives a table a name, which
// creates or renames it, or the empty name, which drops it. Or else it edits views.
type binding struct {
	table manifest.Key
	name  string
	time  time.Time
	views []View

	reversible bool // a drop that UndropTable may take back
}

func (b *binding) code(c *codec.Coder) {
	b.table.Code(c)
	codec.Text(c, &b.name)
	c.Time(&b.time)
	codec.List(c, &b.views, (*View).code)
	c.Flag(&b.reversible)
}

// adds reports whether the record does more than drop something.
func (b *binding) adds() bool {
	return b.name != "" && b.name != erasedName || slices.ContainsFunc(b.views, func(v View) bool { return v.Text != "" })
}

// withCatalog runs use with the names up to date and locked.
func (c *Catalog) withCatalog(use func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.Journal.Read(c.applyBinding); err != nil {
		return err
	}
	return use()
}

func (c *Catalog) Refresh() error { return c.withCatalog(func() error { return nil }) }

func (c *Catalog) applyBinding(record journal.Record) error {
	if record.Checkpoint {
		c.identity = hex.EncodeToString(record.Meta)
		return nil
	}
	var b binding
	if err := codec.Decode(journal.Path(c.dir.Path(dirs.CatalogDir), record.Generation), record.Meta, b.code); err != nil {
		return err
	}
	if len(b.views) > 0 {
		for i := range b.views {
			b.views[i].Time = b.time
		}
		c.views = c.views.With(b.views...)
		return nil
	}
	if b.name == erasedName {
		c.noteErased(b.table)
		return nil
	}
	t := c.tables[b.table]
	if t == nil {
		t = &Table{Dir: c.dir.Table(b.table), Created: b.time}
		c.tables[b.table] = t
	} else if c.noteDrop(t, &b); c.names[t.Name()] == t {
		delete(c.names, t.Name())
	}
	if b.name != "" {
		t.name.Store(&b.name)
		t.named.Store(&b.time)
		c.names[b.name] = t
	}
	if isMaterialized(t.Name()) {
		c.indexMaterialized()
	}
	return nil
}

// Names lists the names of the tables, sorted.
func (c *Catalog) Names() (names []string, err error) {
	err = c.withCatalog(func() error {
		names = slices.DeleteFunc(slices.Sorted(maps.Keys(c.names)), isMaterialized)
		return nil
	})
	return names, err
}

// noTable points to a table whose name differs only in letter case. The catalog is held.
func (c *Catalog) noTable(name string) error {
	for other := range c.names {
		if strings.EqualFold(other, name) && !isMaterialized(other) {
			return fault.NotFound.Errorf("there is no table %q; here the letter case counts, and there is %q", name, other)
		}
	}
	return fault.NotFound.Errorf("there is no table %q", name)
}

// RequireListed refuses a table that has been dropped.
func (c *Catalog) RequireListed(t *Table) error {
	return c.withCatalog(func() error {
		if c.names[t.Name()] != t && !t.building.Load() {
			return fault.NotFound.Errorf("table %q has been dropped", t.Name())
		}
		return nil
	})
}

// RequireFreeName refuses a name that is not valid, or that a table or a view has.
func (c *Catalog) RequireFreeName(name string) error {
	switch {
	case name == "" || name[0] == '_' || name[0] == '.' || strings.ContainsAny(name, "/\x00"):
		return fault.Invalid.Errorf("%q cannot name a table or view: a name does not start with _ or . and has no /", name)
	case len(name) > limits.NameBytes:
		return fault.TooLarge.Errorf("the name of a table or view has at most %d bytes", limits.NameBytes)
	}
	return c.withCatalog(func() error {
		if c.names[name] != nil {
			return fault.Exists.Errorf("table %q already exists", name)
		}
		if _, taken := c.views.Find(name); taken || c.names[materializedPrefix+name] != nil {
			return fault.Exists.Errorf("view %q already exists, and tables and views share their names", name)
		}
		return nil
	})
}

// Find finds a table by name. It reads nothing of the table itself, so a
// damaged one can still be listed and dropped.
func (c *Catalog) Find(name string) (t *Table, err error) {
	err = c.withCatalog(func() error {
		switch {
		case c.names[materializedPrefix+name] != nil:
			return fault.NotFound.Errorf("there is no table %q: that is a materialized view, which only its query can change", name)
		case c.names[name] == nil || isMaterialized(name):
			return c.noTable(name)
		}
		t = c.names[name]
		return nil
	})
	return t, err
}

// Stored lists the tables by name, with those that were dropped unless the
// user has deleted their directories.
func (c *Catalog) Stored() []*Table {
	tables := slices.DeleteFunc(c.All(), func(t *Table) bool { return t.Dir.Missing() && c.RequireListed(t) != nil })
	slices.SortFunc(tables, func(a, b *Table) int { return strings.Compare(a.Name(), b.Name()) })
	return tables
}

// All lists every table that has not been erased.
func (c *Catalog) All() []*Table {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.tables))
}

// ByKey returns a table that has not been erased, or nil.
func (c *Catalog) ByKey(id manifest.Key) *Table {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tables[id]
}

// Erased lists the tables whose directories are deleted, or are to be.
func (c *Catalog) Erased() []*Table {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.erased
}

// Materialized returns the tables of the materialized views by the views' names, as of the last look at the catalog.
func (c *Catalog) Materialized() map[string]*Table {
	if known := c.materialized.Load(); known != nil {
		return *known
	}
	return nil
}

// Identity is random, and shared by the store's backups.
func (c *Catalog) Identity() string { return c.identity }

// indexMaterialized is called with the catalog locked.
func (c *Catalog) indexMaterialized() {
	known := map[string]*Table{}
	for name, t := range c.names {
		if view, ok := strings.CutPrefix(name, materializedPrefix); ok {
			known[view] = t
		}
	}
	c.materialized.Store(&known)
}

// noteErased forgets a table, so that nothing brings it back. The catalog is locked.
func (c *Catalog) noteErased(id manifest.Key) {
	if t := c.tables[id]; t != nil {
		c.noteDrop(t, &binding{name: erasedName})
		delete(c.tables, id)
		c.erased = append(c.erased, t)
	}
}

// noteDrop follows a catalog record of a table that an earlier one made. The catalog is locked.
func (c *Catalog) noteDrop(t *Table, b *binding) {
	if t.dropped.Swap(nil) != nil {
		c.undroppable = slices.DeleteFunc(c.undroppable, func(other *Table) bool { return other == t })
	}
	if b.name == "" {
		t.dropped.Store(&b.time)
	}
	if b.reversible {
		c.undroppable = append(c.undroppable, t)
	}
}

// Views returns the latest views, whichever process saved them.
func (c *Catalog) Views() (views Views, err error) {
	err = c.withCatalog(func() error {
		views = c.views
		return nil
	})
	return views, err
}
