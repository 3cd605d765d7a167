package materialized

import (
	"encoding/json"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/bind"
	"example.com/tablefs/query/match"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
)

// recordProperty is the property of a view's table that holds its record.
const recordProperty = "materialized"

// record says what a view's rows are the result of.
type record struct {
	SQL      string                   `json:"sql"`
	Deferred bool                     `json:"deferred,omitempty"`
	Sources  map[string]segment.Stamp `json:"sources"` // by the names that the query uses
}

func (r record) properties() (map[string]string, error) {
	encoded, err := json.Marshal(r)
	return map[string]string{recordProperty: string(encoded)}, err
}

// define binds the query to some versions of its tables.
func (r record) define(tables sources) (*match.Definition, error) {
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
	table *segment.Table
}

func readState(name string, table *segment.Table, rows *segment.Snapshot) (*state, error) {
	st := &state{View: match.View{Name: name, Rows: rows}, table: table}
	if err := json.Unmarshal([]byte(rows.Properties()[recordProperty]), &st.record); err != nil {
		return nil, fault.Damaged.Errorf("cannot read the definition of the materialized view %q; drop it and create it again: %w", name, err)
	}
	var err error
	st.Definition, err = st.define(func(name string) (*segment.Snapshot, error) { return st.Sources[name].Outline(rows.Budget()) })
	if err == nil && !slices.EqualFunc(st.Schema(), rows.Schema(), sameType) {
		err = fault.Damaged.Errorf("the materialized view %q does not have the columns that its query needs; drop it and create it again", name)
	}
	return st, err
}

func sameType(a, b types.Column) bool {
	return a.Type == b.Type
}

// sources is a catalog of nothing but tables.
type sources func(name string) (*segment.Snapshot, error)

func (s sources) Table(name string) (*segment.Snapshot, error) { return s(name) }
func (s sources) View(string) (*syntax.Query, bool, error)     { return nil, false, nil }

// snapshots holds one version of each of a view's tables.
type snapshots map[string]*segment.Snapshot

func (s snapshots) stamps() map[string]segment.Stamp {
	stamps := make(map[string]segment.Stamp, len(s))
	for name, snapshot := range s {
		stamps[name] = snapshot.Stamp()
	}
	return stamps
}

func (s snapshots) close() {
	for _, snapshot := range s {
		snapshot.Close()
	}
}
