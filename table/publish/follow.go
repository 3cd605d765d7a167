package publish

import (
	"context"
	"errors"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/table/publish/destination"
)

const (
	firstRetry   = time.Second
	longestRetry = time.Minute
)

// Follow publishes now and after each change of the table, until ctx ends. It tells report of
// every publish, and of every failure that it will retry. It returns a failure of the first
// publish, which is likely a mistake in the request, and any that waiting cannot cure.
func Follow(ctx context.Context, store *segment.Store, table *segment.Table, place destination.Destination, options Options, report func(Result, error)) error {
	p := newPublisher(store, table, place, options)
	for first, retry := true, firstRetry; ; first = false {
		seen, err := p.position()
		var result Result
		if err == nil {
			result, err = p.publish(ctx)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil && (first || isLasting(err)) {
			return err
		}
		if report(result, err); err != nil {
			sleep(ctx, retry)
			retry = min(2*retry, longestRetry)
			continue
		}
		retry = firstRetry
		sleep(ctx, p.options.Interval)
		p.awaitChange(ctx, store, seen)
	}
}

func isLasting(err error) bool {
	return errors.Is(err, fault.Invalid) || errors.Is(err, fault.Exists) || errors.Is(err, fault.NotEmpty) ||
		errors.Is(err, fault.Damaged) || errors.Is(err, fault.NotFound)
}

func sleep(ctx context.Context, period time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(period):
	}
}

// position changes whenever there may be something to publish.
type position struct {
	name            string
	version, layout uint64
}

func (p *publisher) position() (position, error) {
	snapshot, err := p.snapshot()
	if err != nil {
		return position{}, err
	}
	defer snapshot.Close()
	return position{p.table.Name(), snapshot.Version(), snapshot.Layout()}, nil
}

// awaitChange also ends when a sweep is due, and on an error, which the next publish then meets.
func (p *publisher) awaitChange(ctx context.Context, store *segment.Store, seen position) {
	ctx, cancel := context.WithTimeout(ctx, sweepInterval)
	defer cancel()
	_ = store.Await(ctx, func(w *segment.Watch) (bool, error) {
		w.Table(p.table)
		now, err := p.position()
		return now != seen, err
	})
}
