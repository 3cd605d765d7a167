package materialized

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/bind"
	"example.com/tablefs/query/match"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
)

// recordProperty is the property of a view's table that holds its record.
const recordProperty = "materialized"

// meanings numbers what functions and casts compute. Raise it when any gives another
// result, so that rows made before are never merged with new ones or taken for an answer.
const meanings = 1

// record says what a view's rows are the result of.
type record struct {
	SQL      string                         `json:"sql"`
	Deferred bool                           `json:"deferred,omitempty"`
	Sources  map[string]segment.Fingerprint `json:"sources"` // by the names that the query uses
	Meanings int                            `json:"meanings,omitempty"`
}

func (r record) outdated() bool { return r.Meanings != meanings }

// current reports whether the rows are what the query would give now, over tables with these fingerprints.
func (r record) current(tables map[string]segment.Fingerprint) bool {
	return !r.outdated() && maps.Equal(tables, r.Sources)
}

func (r record) view(name string) View {
	return View{View: match.View{Name: name}, SQL: r.SQL, Deferred: r.Deferred}
}

func (r record) properties() (map[string]string, error) {
	encoded, err := json.Marshal(r)
	return map[string]string{recordProperty: string(encoded)}, err
}

// define binds the query to some versions of its tables.
func (r record) define(tables sources) (*match.Definition, error) {
	// A table that came later must not take the place of one whose name the query has in another letter case.
	own := func(name string) (relation.Relation, error) {
		if _, reads := r.Sources[name]; !reads {
			return nil, fault.NotFound.Errorf("there is no table %q", name)
		}
		return tables(name)
	}
	return r.defineAmong(catalog{own, func() ([]string, error) { return slices.Sorted(maps.Keys(r.Sources)), nil }})
}

// defineAmong is define for a view that has yet to find its tables.
func (r record) defineAmong(tables catalog) (*match.Definition, error) {
	parsed, err := syntax.ParseQuery(r.SQL)
	if err != nil {
		return nil, err
	}
	bound, err := bind.Select(parsed, tables)
	if err != nil {
		return nil, err
	}
	if bound.Volatile {
		return nil, fault.Invalid.Errorf("it uses the current date or time, so its rows would go out of date; " +
			"keep that condition in the queries that use the view")
	}
	return match.Define(bound)
}

// state is one version of a view.
type state struct {
	record
	match.View
	Rows  *segment.Snapshot
	table *segment.Table
	// unfit says why the rows of an outdated view cannot be read. It can still be rebuilt.
	unfit error
}

func (st *state) define(tables sources) (*match.Definition, error) {
	definition, err := st.record.define(tables)
	return definition, st.view(st.Name).Advise(err)
}

func readState(name string, table *segment.Table, rows *segment.Snapshot) (*state, error) {
	st := &state{View: match.View{Name: name, Stored: scan.Table(rows)}, Rows: rows, table: table}
	if err := json.Unmarshal([]byte(rows.Properties()[recordProperty]), &st.record); err != nil {
		return nil, fault.Damaged.Errorf("cannot read the definition of the materialized view %q; drop it and create it again: %w", name, err)
	}
	var err error
	st.Definition, err = st.define(func(name string) (relation.Relation, error) { return scan.Outline(st.Sources[name]) })
	fits := err == nil && slices.EqualFunc(st.Schema(), rows.Schema(), sameType)
	switch {
	case fits:
	case st.outdated() && err != nil:
		st.unfit, err = fmt.Errorf("cannot read the materialized view %q, which another release made: %w", name, err), nil
	case st.outdated():
		st.unfit = fault.Invalid.Errorf("another release made the materialized view %q, with other types; run REFRESH MATERIALIZED VIEW %s", name, syntax.QuoteName(name))
	case err == nil:
		err = fault.Damaged.Errorf("the materialized view %q does not have the columns that its query needs; drop it and create it again", name)
	}
	return st, err
}

func sameType(a, b types.Column) bool {
	return a.Type == b.Type
}

// sources finds a table by its exact name.
type sources func(name string) (relation.Relation, error)

// catalog holds nothing but tables.
type catalog struct {
	find  sources
	names func() ([]string, error)
}

func (c catalog) Table(name string) (relation.Relation, error) { return c.find(name) }
func (c catalog) View(string) (*syntax.Query, bool, error)     { return nil, false, nil }
func (c catalog) Names() ([]string, error)                     { return c.names() }

// snapshots holds one version of each of a view's tables.
type snapshots map[string]*segment.Snapshot

func (s snapshots) fingerprints() map[string]segment.Fingerprint {
	fingerprints := make(map[string]segment.Fingerprint, len(s))
	for name, snapshot := range s {
		fingerprints[name] = snapshot.Fingerprint()
	}
	return fingerprints
}

func (s snapshots) close() {
	for _, snapshot := range s {
		snapshot.Close()
	}
}
