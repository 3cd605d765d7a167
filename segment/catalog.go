package segment

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/segment/journal"
)

// binding is the one kind of catalog record. It gives a table a name, which
// creates or renames it, or the empty name, which drops it. Or else it edits views.
type binding struct {
	table key
	name  string
	time  time.Time
	views []View

	reversible bool // a drop that UndropTable may take back
}

func (b *binding) code(c *coder) {
	b.table.code(c)
	text(c, &b.name)
	c.time(&b.time)
	list(c, &b.views, (*View).code)
	c.flag(&b.reversible)
}

// adds reports whether the record does more than drop something.
func (b *binding) adds() bool {
	return b.name != "" && b.name != erasedName || slices.ContainsFunc(b.views, func(v View) bool { return v.Text != "" })
}

// withCatalog runs use with the names up to date and locked.
func (s *Store) withCatalog(use func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.catalog.Read(s.applyBinding); err != nil {
		return err
	}
	return use()
}

func (s *Store) refreshCatalog() error { return s.withCatalog(func() error { return nil }) }

func (s *Store) applyBinding(record journal.Record) error {
	if record.Checkpoint {
		s.identity = hex.EncodeToString(record.Meta)
		return nil
	}
	var b binding
	if err := decode(journal.Path(s.path(catalogDir), record.Generation), record.Meta, b.code); err != nil {
		return err
	}
	if len(b.views) > 0 {
		for i := range b.views {
			b.views[i].Time = b.time
		}
		s.views = s.views.With(b.views...)
		return nil
	}
	if b.name == erasedName {
		s.noteErased(b.table)
		return nil
	}
	t := s.tables[b.table]
	if t == nil {
		t = &Table{store: s, id: b.table, dir: s.tableDir(b.table), created: b.time}
		s.tables[b.table] = t
	} else if s.noteDrop(t, &b); s.names[t.Name()] == t {
		delete(s.names, t.Name())
	}
	if b.name != "" {
		t.name.Store(&b.name)
		t.named.Store(&b.time)
		s.names[b.name], t.everNamed = t, true
	}
	if isMaterialized(t.Name()) {
		s.indexMaterialized()
	}
	return nil
}

// bind appends the record that plan returns, with every other change to the
// catalog shut out.
func (s *Store) bind(ctx context.Context, plan func() (binding, error)) error {
	if err := s.requireWritable(); err != nil {
		return err
	}
	return s.catalog.Exclusively(ctx, func() error {
		if err := s.refreshCatalog(); err != nil {
			return err
		}
		b, err := plan()
		if err != nil {
			return err
		}
		b.time = s.Now()
		var spare int64
		if b.adds() { // so that tables can be dropped on a full disk
			spare = s.tuning.headroom / 4
		}
		if err := s.catalog.Append(ctx, encode(b.code), nil, spare); err != nil {
			return err
		}
		if err := s.refreshCatalog(); err != nil {
			return err
		}
		return s.catalog.Sync(ctx)
	})
}

// Tables lists the names of the tables, sorted.
func (s *Store) Tables() (names []string, err error) {
	err = s.withCatalog(func() error {
		names = slices.DeleteFunc(slices.Sorted(maps.Keys(s.names)), isMaterialized)
		return nil
	})
	return names, err
}

// Table finds a table by name. It reads nothing of the table itself, so a
// damaged one can still be listed and dropped.
func (s *Store) Table(name string) (t *Table, err error) {
	err = s.withCatalog(func() error {
		switch {
		case s.names[materializedMark+name] != nil:
			return fault.NotFound.Errorf("there is no table %q: that is a materialized view, which only its query can change", name)
		case s.names[name] == nil || isMaterialized(name):
			return s.noTable(name)
		}
		t = s.names[name]
		return nil
	})
	return t, err
}

// noTable points to a table whose name differs only in letter case. The catalog is held.
func (s *Store) noTable(name string) error {
	for other := range s.names {
		if strings.EqualFold(other, name) && !isMaterialized(other) {
			return fault.NotFound.Errorf("there is no table %q; here the letter case counts, and there is %q", name, other)
		}
	}
	return fault.NotFound.Errorf("there is no table %q", name)
}

// CreateTable makes a table. Its schema may be left to its first load.
func (s *Store) CreateTable(ctx context.Context, name string, schema types.Schema, properties map[string]string) (*Table, error) {
	return s.newTable(ctx, name, name, schema, properties)
}

// newTable makes a table that is meant to have a name, and lists it under that or under none.
func (s *Store) newTable(ctx context.Context, name, listed string, schema types.Schema, properties map[string]string) (*Table, error) {
	id := s.newKey()
	err := s.bind(ctx, func() (binding, error) {
		if err := s.RequireFreeName(name); err != nil {
			return binding{}, err
		}
		first, err := (&definition{}).with(schema, properties, "")
		if err != nil {
			return binding{}, err
		}
		return binding{table: id, name: listed}, s.buildTable(s.tableDir(id), first)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot create table %q: %w", name, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tables[id], nil
}

func (s *Store) buildTable(dir string, first *definition) error {
	for _, sub := range []string{"", logDir, segmentsDir, stagingDir, keptDir} {
		if err := s.fsys.Mkdir(filepath.Join(dir, sub)); err != nil {
			return err
		}
	}
	start := checkpoint{summary: summary{time: s.Now(), nextID: 1, definition: first}}
	if err := journal.Create(s.fsys, filepath.Join(dir, logDir), encode(start.code)); err != nil {
		return err
	}
	// The store's own directory too, since its creator may have died before syncing it.
	return errors.Join(s.fsys.SyncDir(dir), s.fsys.SyncDir(s.path(tablesDir)), s.fsys.SyncDir(s.dir))
}

// RenameTable gives a table a name that no other has.
func (s *Store) RenameTable(ctx context.Context, from, to string) error {
	return s.bind(ctx, func() (binding, error) {
		t, err := s.Table(from)
		if err != nil {
			return binding{}, err
		}
		return binding{table: t.id, name: to}, s.RequireFreeName(to)
	})
}

// DropEmptyTable drops a table that has never had rows and keeps no waiting or
// rejected file. Any other is refused with fault.NotEmpty.
func (s *Store) DropEmptyTable(ctx context.Context, name string) error {
	t, err := s.Table(name)
	if err != nil {
		return err
	}
	return t.write(ctx, func(st *state) error {
		if st.hadRows || len(st.pending) > 0 || len(st.keptIn(AreaWaiting))+len(st.keptIn(AreaRejected)) > 0 {
			return fault.NotEmpty.Errorf("table %q has had rows or keeps files, so it cannot be removed like an empty directory", name)
		}
		return s.drop(ctx, t)
	})
}

func (s *Store) drop(ctx context.Context, t *Table) error {
	return s.bind(ctx, func() (binding, error) { return binding{table: t.id}, s.requireListed(t) })
}

// requireListed refuses a table that has been dropped.
func (s *Store) requireListed(t *Table) error {
	return s.withCatalog(func() error {
		if s.names[t.Name()] != t && !t.building.Load() {
			return fault.NotFound.Errorf("table %q has been dropped", t.Name())
		}
		return nil
	})
}

// RequireFreeName refuses a name that is not valid, or that a table or a view has.
func (s *Store) RequireFreeName(name string) error {
	switch {
	case name == "" || name[0] == '_' || name[0] == '.' || strings.ContainsAny(name, "/\x00"):
		return fault.Invalid.Errorf("%q cannot name a table or view: a name does not start with _ or . and has no /", name)
	case len(name) > limits.NameBytes:
		return fault.TooLarge.Errorf("the name of a table or view has at most %d bytes", limits.NameBytes)
	}
	return s.withCatalog(func() error {
		if s.names[name] != nil {
			return fault.Exists.Errorf("table %q already exists", name)
		}
		if _, taken := s.views.Find(name); taken || s.names[materializedMark+name] != nil {
			return fault.Exists.Errorf("view %q already exists, and tables and views share their names", name)
		}
		return nil
	})
}

func (s *Store) tableDir(id key) string { return filepath.Join(s.dir, tablesDir, id.String()) }

// storedTables lists the tables by name, with those that were dropped unless the
// user has deleted their directories.
func (s *Store) storedTables() []*Table {
	tables := slices.DeleteFunc(s.allTables(), func(t *Table) bool {
		_, err := s.fsys.List(t.dir)
		return errors.Is(err, fs.ErrNotExist) && s.requireListed(t) != nil
	})
	slices.SortFunc(tables, func(a, b *Table) int { return strings.Compare(a.Name(), b.Name()) })
	return tables
}

func (s *Store) allTables() []*Table {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.tables))
}
