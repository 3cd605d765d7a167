package segment

import (
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/tablefs/internal/fault"
)

// Dropped says when the table left the catalog, as of the last look at that.
func (t *Table) Dropped() (at time.Time, dropped bool) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	at, dropped = t.store.dropped[t]
	return at, dropped
}

// noteDrop follows a catalog record of a table that an earlier one made. The catalog is locked.
func (s *Store) noteDrop(t *Table, b *binding) {
	if _, dropped := s.dropped[t]; dropped {
		s.undroppable = slices.DeleteFunc(s.undroppable, func(other *Table) bool { return other == t })
	}
	if delete(s.dropped, t); b.name == "" {
		s.dropped[t] = b.time
	}
	if b.reversible {
		s.undroppable = append(s.undroppable, t)
	}
}

// DropTable takes a table out of the catalog. UndropTable can bring it back within its retention.
func (s *Store) DropTable(ctx context.Context, name string) error {
	return s.bind(ctx, func() (binding, error) {
		t, err := s.Table(name)
		if err != nil {
			return binding{}, err
		}
		return binding{table: t.id, reversible: true}, nil
	})
}

// UndropTable brings back the last table that was dropped under a name.
func (s *Store) UndropTable(ctx context.Context, name string) error {
	return s.bind(ctx, func() (binding, error) {
		t := s.lastDropped(name)
		if t == nil {
			return binding{}, fault.NotFound.Errorf("there is no dropped table %q", name)
		}
		if err := s.RequireFreeName(name); err != nil {
			return binding{}, fmt.Errorf("cannot undrop %q: %w; rename that first", name, err)
		}
		return binding{table: t.id, name: name}, t.requireUndroppable()
	})
}

func (s *Store) lastDropped(name string) *Table {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range slices.Backward(s.undroppable) {
		if t.Name() == name {
			return t
		}
	}
	return nil
}

func (t *Table) requireUndroppable() error {
	at, _ := t.Dropped()
	gone := fault.NotFound.Errorf("cannot undrop %q: it was dropped at %s, and its retention has run out", t.Name(), at.UTC().Format(time.RFC3339))
	if !slices.Contains(t.store.storedTables(), t) {
		return gone
	}
	st, err := t.read()
	if err == nil && t.store.Now().Sub(at) >= st.definition.retention() {
		return gone
	}
	return err
}
