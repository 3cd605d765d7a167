package drop

import (
	"context"
)

// attempt is one conversion of a spool, running beside the writer.
type attempt struct {
	transaction
	source *arrival
	cancel context.CancelFunc
	done   chan struct{}
	err    error // set before done is closed
}

func (d *Drop) startAttempt() *attempt {
	// The conversion outlives the write that starts it.
	ctx, cancel := context.WithCancel(context.Background())
	a := &attempt{source: newArrival(d.spool), cancel: cancel, done: make(chan struct{})}
	a.to = d.to
	a.inputs = []*input{{name: d.name, started: d.started, source: a.source, stage: d.stage, blank: d.size.Load() == 0, appended: d.appended}}
	go func() {
		defer close(a.done)
		a.err = d.job.Do(ctx, a.convert)
	}()
	return a
}

// failure returns the reason if the file is already known to be bad.
func (a *attempt) failure() error {
	select {
	case <-a.done:
		return a.err
	default:
		return nil
	}
}

// finish tells the conversion where the file ends, and waits for it.
func (a *attempt) finish(ctx context.Context, size int64) error {
	a.source.advance(size, true)
	select {
	case <-a.done:
		return a.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (a *attempt) stop() {
	a.cancel()
	<-a.done
	a.release()
}
