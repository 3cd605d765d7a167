package materialized

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"example.com/tablefs/segment"
)

const (
	// followInterval paces the looks at the logs, since another process cannot signal its commits.
	followInterval = 50 * time.Millisecond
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
func (k *Keeper) Follow(ctx context.Context) {
	type failure struct {
		lag
		at    time.Time
		cause string
	}
	failures := map[*segment.Table]failure{}
	for ctx.Err() == nil {
		// A catalog that cannot be read is reported by everything else that uses it.
		_ = k.eachLagging(ctx, func(l lag) {
			last := failures[l.table]
			if time.Since(last.at) < retryInterval && maps.Equal(last.sources, l.sources) {
				return
			}
			delete(failures, l.table)
			if err := k.refresh(ctx, l.name, l.table); err != nil && ctx.Err() == nil {
				if failures[l.table] = (failure{l, time.Now(), err.Error()}); err.Error() != last.cause {
					slog.Warn("queries will read the tables instead", "error", err)
				}
			}
		})
		select {
		case <-ctx.Done():
		case <-time.After(followInterval):
		}
	}
}

// Problems describes each immediate view that cannot be read, or bound to its tables as they are now.
func (k *Keeper) Problems(ctx context.Context) (problems []string, err error) {
	err = k.eachLagging(ctx, func(l lag) {
		tables := snapshots{}
		defer tables.close()
		st, err := k.state(l.name, l.table)
		if err == nil {
			_, err = st.define(k.latest(ctx, tables))
		}
		if err != nil {
			problems = append(problems, fmt.Sprintf("broken: materialized view %q: %v", l.name, err))
		}
	})
	return problems, err
}

// lag is an immediate view that is not known to be current, and what could be found of its tables.
type lag struct {
	name    string
	table   *segment.Table
	sources map[string]segment.Stamp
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
		stamps := tables.stamps()
		if tables.close(); err != nil {
			stamps = nil
		}
		if !maps.Equal(stamps, st.Sources) {
			visit(lag{name, views[name], stamps})
		}
	}
	return err
}
