package compact

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/segment"
)

const (
	// pace spaces the rounds, so that a burst of loads shares one merge and its syncs.
	pace = 250 * time.Millisecond
	// quietAfter is how long a table goes without a commit before its tail is merged.
	quietAfter = time.Second
	// retryAfter is how long a table is left alone after a failure, such as a full disk.
	retryAfter = time.Minute
)

// Follow compacts the tables that this process commits to, until ctx ends. While there are none it sleeps.
func (c Compactor) Follow(ctx context.Context) {
	commits := c.Store.Commits()
	active := map[*segment.Table]*activity{}
	for {
		wake, tick := commits.Signal(), (<-chan time.Time)(nil)
		if len(active) > 0 {
			wake, tick = nil, time.After(pace)
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-tick:
		}
		for _, t := range commits.Take() {
			if active[t] == nil {
				active[t] = new(activity)
			}
			active[t].committed = time.Now()
		}
		for t, a := range active {
			if c.attend(ctx, t, a) {
				delete(active, t)
			}
		}
	}
}

// activity is what is known of a table that may need merging.
type activity struct{ committed, failed time.Time }

// attend reports whether the table needs nothing more. A merge is a commit too, so it earns another look.
func (c Compactor) attend(ctx context.Context, t *segment.Table, a *activity) (done bool) {
	if time.Since(a.failed) < retryAfter {
		return false
	}
	kind := urgent
	if time.Since(a.committed) >= quietAfter {
		kind = Due
	}
	err := c.Compact(ctx, t, kind)
	switch {
	case err == nil:
		return kind == Due
	case ctx.Err() != nil, errors.Is(err, fault.NotFound): // the table was dropped
		return true
	}
	slog.Warn("the table keeps its rows, but its queries may slow down", "table", t.Name(), event.Error(err))
	c.Store.Events().Failure(string(job.Compact), t.Name(), err)
	a.failed = time.Now()
	return false
}

// CatchUp is Follow for a program that is about to end. A table that fails does not stop the others.
func (c Compactor) CatchUp(ctx context.Context) error {
	var errs []error
	for _, t := range c.Store.Commits().Take() {
		if err := c.Compact(ctx, t, Due); !errors.Is(err, fault.NotFound) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}
