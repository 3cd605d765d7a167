package segment

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/tablefs/internal/fault"
)

// View is a saved query. Its text is opaque to the store.
type View struct {
	Name string
	Text string    // in an edit, empty drops the view
	Time time.Time // set by EditViews
}

func (v *View) code(c *coder) {
	text(c, &v.Name)
	text(c, &v.Text)
}

// Views is one version of a store's views. It never changes.
type Views struct {
	version uint64
	byName  map[string]View
}

// Find returns the view of a name.
func (v Views) Find(name string) (View, bool) {
	view, found := v.byName[name]
	return view, found
}

// List returns the views, sorted by name.
func (v Views) List() []View {
	return slices.SortedFunc(maps.Values(v.byName), func(a, b View) int { return strings.Compare(a.Name, b.Name) })
}

// With returns the views as they would be after some edits.
func (v Views) With(edits ...View) Views {
	next := Views{v.version + 1, make(map[string]View, len(v.byName)+len(edits))}
	maps.Copy(next.byName, v.byName)
	for _, edit := range edits {
		if next.byName[edit.Name] = edit; edit.Text == "" {
			delete(next.byName, edit.Name)
		}
	}
	return next
}

// Views returns the latest views, whichever process saved them.
func (s *Store) Views() (views Views, err error) {
	err = s.withCatalog(func() error {
		views = s.views
		return nil
	})
	return views, err
}

// EditViews saves and drops views, all or none, durably. It fails with ErrConflict
// unless the views are still those of base, against which the caller checked the edits.
func (s *Store) EditViews(ctx context.Context, base Views, edits ...View) error {
	return s.bind(ctx, func() (binding, error) {
		now, err := s.Views()
		if err != nil {
			return binding{}, err
		}
		if now.version != base.version {
			return binding{}, ErrConflict
		}
		for _, edit := range edits {
			if _, replaces := now.Find(edit.Name); replaces {
				continue
			}
			if err := s.RequireFreeName(edit.Name); err != nil {
				return binding{}, err
			}
		}
		if len(edits) == 0 {
			return binding{}, fault.Internal.Errorf("no view was edited")
		}
		return binding{views: edits}, nil
	})
}
