package loader

import (
	"context"
	"math"

	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
)

// admit waits until there is memory for the buffers that every load has, and returns what gives it back.
// A file that is still being written never holds what another waits for, since its writer may pause for ever.
func (r *Request) admit(ctx context.Context) (_ context.Context, leave func(), err error) {
	window, seats := memory.Allowance{Share: r.Budget.Spare}, r.Budget.EarlyLoads
	if _, codec := splitExtensions(r.Name); codec == ".zst" && !window.Cover(usualWindow) {
		seats = nil
	}
	select {
	case seats <- struct{}{}:
	default:
		window.Release()
		if err := r.awaitEnd(ctx); err != nil {
			return nil, nil, err
		}
		select {
		case r.Budget.Loads <- struct{}{}:
			seats = r.Budget.Loads
		case r.Budget.EarlyLoads <- struct{}{}:
			seats = r.Budget.EarlyLoads
		case <-ctx.Done():
			return nil, nil, context.Cause(ctx)
		}
	}
	ctx, hold := work.WithHold(ctx)
	r.hold, r.longRows = hold, func() error {
		if err := r.awaitEnd(ctx); err != nil {
			return err
		}
		return hold.Take(ctx, 6*int64(limits.Row.Bytes()))
	}
	return ctx, func() {
		hold.Release()
		window.Release()
		<-seats
	}, nil
}

func (r *Request) awaitEnd(ctx context.Context) error {
	_, _, err := r.Source.Wait(ctx, math.MaxInt64)
	return err
}
