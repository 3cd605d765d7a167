package materialized

import (
	"context"
	"fmt"
	"maps"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
)

// Refresh brings a view up to date.
func (k *Keeper) Refresh(ctx context.Context, name string) error {
	table, err := k.table(name)
	if err != nil {
		return err
	}
	return k.refresh(ctx, name, table)
}

func (k *Keeper) refresh(ctx context.Context, name string, table *segment.Table) (err error) {
	defer fault.Recover(&err)
	// The lock only saves work. Between processes, the commit detects a race.
	stored, _ := k.locks.LoadOrStore(table, make(chan struct{}, 1))
	lock := stored.(chan struct{})
	select {
	case lock <- struct{}{}:
		defer func() { <-lock }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	err = segment.Retry{}.Do(ctx, func(ctx context.Context) error { return k.tryRefresh(ctx, name, table) })
	if err != nil {
		return fmt.Errorf("cannot refresh the materialized view %q: %w", name, err)
	}
	return nil
}

func (k *Keeper) tryRefresh(ctx context.Context, name string, table *segment.Table) error {
	if err := table.Settle(ctx); err != nil {
		return err
	}
	st, err := k.open(name, table)
	if err != nil {
		return err
	}
	defer st.Rows.Close()
	tables, err := k.sourcesOf(ctx, st)
	defer tables.close()
	if err != nil || st.current(tables.fingerprints()) {
		return err
	}
	next, err := k.increment(ctx, st, tables)
	if err != nil {
		return err
	}
	if next.rows == nil {
		definition, err := st.define(k.latest(ctx, tables))
		if err != nil {
			return err
		}
		next = change{"rebuild", definition.Schema(), definition.Fill(), true}
	}
	return k.commit(ctx, st, tables, next)
}

func (k *Keeper) sourcesOf(ctx context.Context, st *state) (snapshots, error) {
	tables := snapshots{}
	for name := range st.Sources {
		if _, err := k.latest(ctx, tables)(name); err != nil {
			return tables, err
		}
	}
	return tables, nil
}

// change is rows to add to a view, or to replace its own.
type change struct {
	operation string
	schema    types.Schema
	rows      *plan.Query
	replaces  bool
}

// increment plans to read only the new rows, if a single table has changed and was
// only appended to. The change has no rows if that will not do.
func (k *Keeper) increment(ctx context.Context, st *state, tables snapshots) (change, error) {
	if st.outdated() {
		return change{}, nil
	}
	var added *segment.Snapshot
	delta := maps.Clone(tables)
	for name, now := range tables {
		if now.Fingerprint() == st.Sources[name] {
			continue
		}
		appended, ok := now.Appended(st.Sources[name])
		if !ok || added != nil {
			return change{}, nil
		}
		added, delta[name] = appended, appended
	}
	definition, err := st.define(k.latest(ctx, delta))
	if err != nil || !definition.Additive(scan.Table(added)) {
		return change{}, err
	}
	if !definition.Grouped() {
		return change{"append", definition.Schema(), definition.Fill(), false}, nil
	}
	merged, err := definition.Merge(st.View)
	return change{"merge", definition.Schema(), merged, true}, err
}

// commit writes the rows and the fingerprints of their sources as one transaction.
func (k *Keeper) commit(ctx context.Context, st *state, tables snapshots, c change) error {
	next := st.record
	next.Sources, next.Meanings = tables.fingerprints(), meanings
	properties, err := next.properties()
	if err != nil {
		return err
	}
	return k.write(ctx, st.table, c.rows, segment.Write{
		Operation: c.operation, Base: st.Rows, Schema: c.schema, Properties: properties, Overwrite: c.replaces, Exclusive: true,
	})
}
