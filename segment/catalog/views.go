package catalog

import (
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/tablefs/segment/internal/codec"
)

// View is a saved query. Its text is opaque to the store.
type View struct {
	Name string
	Text string    // in an edit, empty drops the view
	Time time.Time // set by EditViews
}

func (v *View) code(c *codec.Coder) {
	codec.Text(c, &v.Name)
	codec.Text(c, &v.Text)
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
