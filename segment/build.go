package segment

import (
	"context"
	"fmt"

	"example.com/tablefs/format/types"
)

// BuildTable makes a table that gets its name only once fill has succeeded, so
// nobody sees it empty. After a failure or a crash the next clean-up deletes it.
func (s *Store) BuildTable(ctx context.Context, name string, schema types.Schema, properties map[string]string, fill func(*Table) error) error {
	return s.build(ctx, name, name, schema, properties, fill)
}

func (s *Store) build(ctx context.Context, name, listed string, schema types.Schema, properties map[string]string, fill func(*Table) error) (err error) {
	t, err := s.newTable(ctx, name, "", schema, properties)
	if err != nil {
		return err
	}
	t.name.Store(&name)
	t.derived.Store(isMaterialized(listed))
	t.building.Store(true)
	defer func() {
		t.building.Store(false)
		t.abandoned.Store(err != nil)
	}()
	if err := fill(t); err != nil {
		return err
	}
	if err := s.bind(ctx, func() (binding, error) { return binding{table: t.id, name: listed}, s.RequireFreeName(name) }); err != nil {
		return fmt.Errorf("cannot create table %q: %w", name, err)
	}
	return nil
}
