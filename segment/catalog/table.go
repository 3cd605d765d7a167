package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/internal/dirs"
)

const (
	// materializedPrefix starts the catalog's name for the table that holds a materialized
	// view's rows. No other table's name can, so nothing that takes a table's name finds it.
	materializedPrefix = "_"
	// erasedName in a catalog record gives a table up for good. No table can have it.
	erasedName = "/"
)

func isMaterialized(name string) bool { return strings.HasPrefix(name, materializedPrefix) }

// Table is what the catalog knows of a table, as of the last look at that.
type Table struct {
	Dir     *dirs.Table
	Created time.Time

	name           atomic.Pointer[string]
	named, dropped atomic.Pointer[time.Time]
	building       atomic.Bool // Build is filling it, so it takes loads without being in the catalog
	derived        atomic.Bool // it was built as a materialized view, which its name shows only once it is listed
	abandoned      atomic.Bool // Build failed
}

// Name is the table's current name, or its last if it was dropped.
func (t *Table) Name() string {
	if name := t.name.Load(); name != nil {
		return *name
	}
	return ""
}

// Label names the table to a user, even if it holds a materialized view or never got a name.
func (t *Table) Label() string {
	return cmp.Or(strings.TrimPrefix(t.Name(), materializedPrefix), t.Dir.ID.String())
}

// Named is when the table last got a name, or zero if it has never had one.
func (t *Table) Named() time.Time {
	if at := t.named.Load(); at != nil {
		return *at
	}
	return time.Time{}
}

// Dropped says when the table left the catalog.
func (t *Table) Dropped() (at time.Time, dropped bool) {
	if at := t.dropped.Load(); at != nil {
		return *at, true
	}
	return at, false
}

// Listed reports whether the table's name leads to it.
func (t *Table) Listed() bool { return t.named.Load() != nil && t.dropped.Load() == nil }

// Materialized reports whether the table holds the rows of a materialized view.
func (t *Table) Materialized() bool { return t.derived.Load() || isMaterialized(t.Name()) }

// Abandoned reports whether nobody is building the table.
func (t *Table) Abandoned() bool { return t.abandoned.Load() || !t.Dir.Alive(t.Dir.ID) }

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
