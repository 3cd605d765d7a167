package segment

import (
	"context"
	"maps"
	"slices"
	"strings"

	"example.com/tablefs/internal/fault"
)

// materializedMark starts the catalog's name for the table that holds a materialized
// view's rows. No other table's name can, so nothing that takes a table's name finds it.
const materializedMark = "_"

func isMaterialized(name string) bool {
	return strings.HasPrefix(name, materializedMark)
}

// Materialized is the tables of the materialized views, by the views' names. It never changes.
type Materialized map[string]*Table

// Names lists the views, sorted.
func (m Materialized) Names() []string { return slices.Sorted(maps.Keys(m)) }

// Materialized returns the latest materialized views, whichever process created them.
func (s *Store) Materialized() (Materialized, error) {
	err := s.refreshCatalog()
	return s.KnownMaterialized(), err
}

// KnownMaterialized is Materialized as of the last look at the catalog. It costs nothing.
func (s *Store) KnownMaterialized() Materialized {
	if known := s.materialized.Load(); known != nil {
		return *known
	}
	return nil
}

// indexMaterialized is called with the catalog locked.
func (s *Store) indexMaterialized() {
	known := Materialized{}
	for name, t := range s.names {
		if view, ok := strings.CutPrefix(name, materializedMark); ok {
			known[view] = t
		}
	}
	s.materialized.Store(&known)
}

// BuildMaterialized makes the table of a materialized view, which exists only once fill has succeeded.
func (s *Store) BuildMaterialized(ctx context.Context, name string, fill func(*Table) error) error {
	return s.build(ctx, name, materializedMark+name, nil, nil, fill)
}

// DropMaterialized takes a materialized view out of the catalog.
func (s *Store) DropMaterialized(ctx context.Context, name string) error {
	views, err := s.Materialized()
	if err != nil {
		return err
	}
	if views[name] == nil {
		return fault.NotFound.Errorf("there is no materialized view %q", name)
	}
	return s.drop(ctx, views[name])
}
