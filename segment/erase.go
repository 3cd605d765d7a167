package segment

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"example.com/tablefs/internal/disk"
)

// erasedName in a catalog record gives a table up for good. No table can have it.
const erasedName = "/"

var errStillWanted = errors.New("the table cannot be erased yet")

// noteErased forgets a table, so that nothing brings it back. The catalog is locked.
func (s *Store) noteErased(id key) {
	if t := s.tables[id]; t != nil {
		s.noteDrop(t, &binding{name: erasedName})
		delete(s.tables, id)
		s.erased = append(s.erased, t)
	}
}

// eraseTables deletes the tables that nothing can bring back and nobody reads.
func (s *Store) eraseTables(ctx context.Context, c *Cleaned) error {
	var errs []error
	for _, t := range s.storedTables() {
		if !t.erasable() {
			continue
		}
		err := s.bind(ctx, func() (binding, error) {
			if !t.erasable() { // UNDROP came first
				return binding{}, errStillWanted
			}
			return binding{table: t.id, name: erasedName}, nil
		})
		if !errors.Is(err, errStillWanted) {
			errs = append(errs, err)
		}
	}
	return errors.Join(append(errs, s.removeErased(ctx, c))...)
}

// erasable says no when in doubt, as for a table whose log cannot be read.
func (t *Table) erasable() bool {
	s := t.store
	// The builder is seen gone before the catalog is read, so that has all that it wrote.
	abandoned := t.abandoned.Load() || !s.alive(t.id)
	var named bool
	if err := s.withCatalog(func() error {
		if named = t.everNamed; s.names[t.Name()] == t || s.tables[t.id] != t {
			return errStillWanted
		}
		return nil
	}); err != nil || !named && !abandoned {
		return false
	}
	st, err := t.refresh()
	if err != nil || len(st.pending) > 0 || t.loading() {
		return false
	}
	if at, dropped := t.Dropped(); named && !isMaterialized(t.Name()) && (!dropped || s.Now().Sub(at) < st.definition.retention()) {
		return false
	}
	held, err := t.log.HeldIn(allPoints.from, allPoints.to)
	return !held && err == nil
}

// loading reports whether a living process may have a file in staging.
func (t *Table) loading() bool {
	names, err := t.store.fsys.List(t.path(stagingDir))
	for _, name := range names {
		if k, _, ok := parseKey(name); ok && t.store.alive(k) {
			return true
		}
	}
	return err != nil
}

// removeErased deletes the directories of erased tables, whoever began to.
func (s *Store) removeErased(ctx context.Context, c *Cleaned) error {
	s.mu.Lock()
	erased := s.erased
	s.mu.Unlock()
	if len(erased) == 0 {
		return nil
	}
	names, err := s.fsys.List(s.path(tablesDir))
	if err != nil {
		return err
	}
	for _, t := range erased {
		_ = t.close() // what it could not record is of no more use
		if _, present := slices.BinarySearch(names, filepath.Base(t.dir)); !present {
			continue
		}
		if err := s.catalog.Sync(ctx); err != nil {
			return err
		}
		if err := disk.RemoveTree(s.fsys, t.dir); err != nil {
			return err
		}
		c.Tables++
	}
	return nil
}

// EraseTables deletes the tables that nothing can bring back and nobody reads,
// and names those that are out of the catalog but must stay for now.
func (s *Store) EraseTables(ctx context.Context) (left []string, err error) {
	err = s.eraseTables(ctx, new(Cleaned))
	for _, t := range s.storedTables() {
		if s.requireListed(t) != nil {
			left = append(left, cmp.Or(strings.TrimPrefix(t.Name(), materializedMark), t.id.String()))
		}
	}
	return left, err
}
