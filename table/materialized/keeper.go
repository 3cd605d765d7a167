package materialized

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/match"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/reclaim"
	"example.com/tablefs/sqlfilter/syntax"
)

// Keeper keeps the materialized views of one open store. It is safe for concurrent use.
type Keeper struct {
	store *segment.Store
	write Writer

	states sync.Map // *segment.Table to its latest *state
	locks  sync.Map // *segment.Table to a chan struct{} that a refresh holds
}

// Writer commits a transaction to a table, together with a load of a query's rows.
type Writer func(ctx context.Context, to *segment.Table, rows *plan.Query, tx segment.Write) error

// NewKeeper returns the keeper of a store's views.
func NewKeeper(store *segment.Store, write Writer) *Keeper {
	return &Keeper{store: store, write: write}
}

// Create makes a view with its rows, or nothing.
func (k *Keeper) Create(ctx context.Context, name string, query *syntax.Query, deferred bool) error {
	if err := k.store.Catalog.RequireFreeName(name); err != nil {
		return err
	}
	r, tables := record{SQL: query.Source(), Deferred: deferred}, snapshots{}
	defer tables.close()
	definition, err := r.defineAmong(catalog{k.latest(ctx, tables), k.store.Catalog.Names})
	if err != nil {
		return fmt.Errorf("cannot create the materialized view %q: %w", name, err)
	}
	unlock := func() {}
	defer func() { unlock() }()
	return k.store.BuildMaterialized(ctx, name, func(table *segment.Table) error {
		empty, err := table.Snapshot()
		if err != nil {
			return err
		}
		defer empty.Close()
		st := &state{record: r, View: match.View{Name: name}, Rows: empty, table: table}
		if err := k.commit(ctx, st, tables, change{"create", definition.Schema(), definition.Fill(), true}); err != nil {
			return err
		}
		// Filling may take long, so the lock covers only a last look and the naming.
		release, err := k.store.LockDefinitions(ctx)
		if err != nil {
			return err
		}
		unlock = release
		return k.requireStillDefined(ctx, name, r)
	})
}

func (k *Keeper) requireStillDefined(ctx context.Context, name string, r record) error {
	tables := snapshots{}
	defer tables.close()
	if _, err := r.defineAmong(catalog{k.latest(ctx, tables), k.store.Catalog.Names}); err != nil {
		return fmt.Errorf("cannot create the materialized view %q, since a table changed meanwhile: %w", name, err)
	}
	return nil
}

// latest finds the tables as they are now, and adds them to taken.
func (k *Keeper) latest(ctx context.Context, taken snapshots) sources {
	return func(name string) (relation.Relation, error) {
		if snapshot := taken[name]; snapshot != nil {
			return scan.Table(snapshot), nil
		}
		table, err := k.store.Table(name)
		if err != nil {
			return nil, k.explainMissing(name, err)
		}
		if err := table.Settle(ctx); err != nil {
			return nil, err
		}
		snapshot, err := table.Snapshot()
		if err == nil {
			taken[name] = snapshot
		}
		return scan.Table(snapshot), err
	}
}

func (k *Keeper) explainMissing(name string, cause error) error {
	views, err := k.store.Catalog.Views()
	if _, saved := views.Find(name); err == nil && saved || k.store.Catalog.Materialized()[name] != nil {
		return fault.Invalid.Errorf("%q is a view, and a materialized view reads only tables; write its query out instead", name)
	}
	return cause
}

// state describes the latest version of a view. Its rows must not be read.
func (k *Keeper) state(name string, table *segment.Table) (*state, error) {
	st, err := k.open(name, table)
	if err == nil {
		st.Rows.Close()
	}
	return st, err
}

// open returns the latest version of a view. The caller closes its Rows.
func (k *Keeper) open(name string, table *segment.Table) (*state, error) {
	rows, err := table.Snapshot()
	if err != nil {
		return nil, err
	}
	if known, ok := k.states.Load(table); ok && known.(*state).Rows.Is(rows) {
		st := *known.(*state)
		st.Rows, st.Stored = rows, scan.Table(rows)
		return &st, nil
	}
	st, err := readState(name, table, rows)
	if err != nil {
		rows.Close()
		return st, err
	}
	k.states.Store(table, st)
	return st, nil
}

func (k *Keeper) table(name string) (*segment.Table, error) {
	views, err := k.store.Materialized()
	if err == nil && views[name] == nil {
		err = fault.NotFound.Errorf("there is no materialized view %q", name)
	}
	return views[name], err
}

// View is a materialized view at one moment.
type View struct {
	match.View
	Rows     *segment.Snapshot
	SQL      string
	Deferred bool
	Created  time.Time
	Unfit    error // why the stored rows cannot be read, if they cannot
}

// Advise adds what to do to an error from binding the view's query, which a load or an upgrade can cause.
func (v View) Advise(err error) error {
	if !errors.Is(err, fault.Invalid) {
		return err
	}
	return fmt.Errorf("%w. To mend the view, run DROP MATERIALIZED VIEW %s, and then this with its query corrected: %s",
		err, syntax.QuoteName(v.Name), v.statement(" "))
}

// Statement is the SQL that creates the view.
func (v View) Statement() string { return v.statement("\n") + ";\n" }

func (v View) statement(gap string) string {
	refresh := ""
	if v.Deferred {
		refresh = " WITH DEFERRED REFRESH"
	}
	return fmt.Sprintf("CREATE MATERIALIZED VIEW %s%s AS%s%s", syntax.QuoteName(v.Name), refresh, gap, v.SQL)
}

// Find returns a view by name, or a fault.NotFound. The caller closes its Rows.
func (k *Keeper) Find(name string) (View, error) {
	table, err := k.table(name)
	if err != nil {
		return View{}, err
	}
	st, err := k.open(name, table)
	if err != nil {
		return View{}, err
	}
	return View{st.View, st.Rows, st.SQL, st.Deferred, table.Listing.Created, st.unfit}, nil
}

// Rewrite lets the views answer what they can of a query, and names those that do.
// A view that cannot be read or is outdated is passed over, since the tables have the answer too.
// The snapshots of those that do go to keep, which closes them.
func (k *Keeper) Rewrite(q *plan.Query, keep func(*segment.Snapshot)) (*plan.Query, []string, error) {
	if len(k.store.Catalog.Materialized()) == 0 {
		return q, nil, nil
	}
	tables, err := k.store.Materialized()
	if err != nil {
		return nil, nil, err
	}
	var views []match.View
	opened := map[string]*segment.Snapshot{}
	for _, name := range tables.Names() {
		switch st, err := k.open(name, tables[name]); {
		case err != nil:
		case st.outdated():
			st.Rows.Close()
		default:
			views, opened[name] = append(views, st.View), st.Rows
		}
	}
	rewritten, used := match.Rewrite(q, views)
	for name, rows := range opened {
		if slices.Contains(used, name) {
			keep(rows)
		} else {
			rows.Close()
		}
	}
	return rewritten, used, nil
}

// Reading returns the name of a materialized view that reads a table, or "".
func (k *Keeper) Reading(table string) (string, error) {
	views, err := k.store.Materialized()
	for _, name := range views.Names() {
		// One that cannot be read anyway loses nothing.
		if st, err := k.state(name, views[name]); err == nil {
			if _, reads := st.Sources[table]; reads {
				return name, nil
			}
		}
	}
	return "", err
}

// Purge refreshes each view that reads a table, deferred ones too, and then purges its earlier rows.
func (k *Keeper) Purge(ctx context.Context, table string, rewrite reclaim.Rewriter) error {
	views, err := k.store.Materialized()
	for _, name := range views.Names() {
		if failure := k.purge(ctx, name, views[name], table, rewrite); failure != nil {
			err = errors.Join(err, fmt.Errorf("the materialized view %q may still have deleted rows; mend or drop it: %w", name, failure))
		}
	}
	return err
}

func (k *Keeper) purge(ctx context.Context, name string, view *segment.Table, table string, rewrite reclaim.Rewriter) error {
	st, err := k.state(name, view)
	if err != nil {
		return err
	}
	if _, reads := st.Sources[table]; !reads {
		return nil
	}
	if err := k.refresh(ctx, name, view); err != nil {
		return err
	}
	return reclaim.Purge(ctx, view, rewrite)
}
