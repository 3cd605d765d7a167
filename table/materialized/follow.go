package materialized

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/segment"
)

const (
	// pace spaces the rounds of refreshes, so that a burst of commits shares one.
	pace = 50 * time.Millisecond
	// retryInterval is how long a refresh that failed waits, unless its tables change.
	retryInterval = time.Minute
)

// CatchUp refreshes every immediate view that lags. One that fails does not stop the others.
func (k *Keeper) CatchUp(ctx context.Context) error {
	var errs []error
	err := k.eachLagging(ctx, func(l lag) { errs = append(errs, k.refresh(ctx, l.name, l.table)) })
	return errors.Join(append(errs, err)...)
}

// Follow keeps the immediate views up to date until ctx ends, and logs those that fail.
// While their tables rest it sleeps.
func (k *Keeper) Follow(ctx context.Context) {
	f := follower{Keeper: k}
	for ctx.Err() == nil {
		f.round(ctx)
		select {
		case <-ctx.Done():
		case <-time.After(pace):
		}
	}
}

type follower struct {
	*Keeper
	failures map[*segment.Table]failure
}

type failure struct {
	lag
	at    time.Time
	cause string
}

// round returns after some refreshes, or when one that failed is due again.
func (f *follower) round(ctx context.Context) {
	waiting := ctx
	if len(f.failures) > 0 {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, retryInterval)
		defer cancel()
	}
	// A catalog that cannot be read is reported by everything else that uses it.
	_ = f.store.Await(waiting, func(w *segment.Watch) (bool, error) {
		f.watch(w)
		return f.refreshDue(ctx), nil
	})
}

// watch names the views, and the tables of the immediate ones. What is missing can only come through the catalog.
func (k *Keeper) watch(w *segment.Watch) {
	views, _ := k.store.Materialized()
	for name, view := range views {
		w.Table(view)
		st, err := k.state(name, view)
		if err != nil || st.Deferred {
			continue
		}
		for source := range st.Sources {
			if table, err := k.store.Table(source); err == nil {
				w.Table(table)
			}
		}
	}
}

func (f *follower) refreshDue(ctx context.Context) (tried bool) {
	earlier := f.failures
	f.failures = map[*segment.Table]failure{}
	_ = f.eachLagging(ctx, func(l lag) {
		last := earlier[l.table]
		if time.Since(last.at) < retryInterval && maps.Equal(last.sources, l.sources) {
			f.failures[l.table] = last
			return
		}
		tried = true
		if err := f.refresh(ctx, l.name, l.table); err != nil && ctx.Err() == nil {
			if f.failures[l.table] = (failure{l, time.Now(), err.Error()}); err.Error() != last.cause {
				slog.Warn("cannot refresh a materialized view; queries will read the tables instead", "view", l.name, event.Error(err))
				f.store.Events().Failure(string(job.Refresh), l.name, err)
			}
		}
	})
	return tried
}

// Problems describes each view that cannot be read, and each immediate one that cannot be bound to its tables as they are now.
func (k *Keeper) Problems(ctx context.Context) (problems []string, err error) {
	report := func(name string, err error) {
		problems = append(problems, fmt.Sprintf("broken: materialized view %q: %v", name, err))
	}
	err = k.eachLagging(ctx, func(l lag) {
		tables := snapshots{}
		defer tables.close()
		st, err := k.state(l.name, l.table)
		if err == nil {
			_, err = st.define(k.latest(ctx, tables))
		}
		if err != nil {
			report(l.name, err)
		}
	})
	views, _ := k.store.Materialized() // as err would say
	for _, name := range views.Names() {
		if st, err := k.state(name, views[name]); err == nil && st.Deferred && st.unfit != nil {
			report(name, st.unfit)
		}
	}
	return problems, err
}

// lag is an immediate view that is not known to be current, and what could be found of its tables.
type lag struct {
	name    string
	table   *segment.Table
	sources map[string]segment.Fingerprint
}

func (k *Keeper) eachLagging(ctx context.Context, visit func(lag)) error {
	views, err := k.store.Materialized()
	for _, name := range views.Names() {
		st, err := k.state(name, views[name])
		if err != nil {
			visit(lag{name: name, table: views[name]})
			continue
		}
		if st.Deferred {
			continue
		}
		tables, err := k.sourcesOf(ctx, st)
		fingerprints := tables.fingerprints()
		if tables.close(); err != nil {
			fingerprints = nil
		}
		if !st.current(fingerprints) {
			visit(lag{name, views[name], fingerprints})
		}
	}
	return err
}
