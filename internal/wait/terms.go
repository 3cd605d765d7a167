package wait

import (
	"context"
	"time"
)

// terms are what a context says about waits. Unlike a deadline or a cancellation,
// they cost no timer or goroutine, and do not touch the work between the waits.
type terms struct {
	limit       time.Duration
	interrupted func() error
}

type termsKey struct{}

func termsOf(ctx context.Context) terms {
	if t, ok := ctx.Value(termsKey{}).(terms); ok {
		return t
	}
	return terms{limit: longest}
}

// AtMost lowers the limit of each wait under the context.
func AtMost(ctx context.Context, limit time.Duration) context.Context {
	t := termsOf(ctx)
	t.limit = min(t.limit, limit)
	return context.WithValue(ctx, termsKey{}, t)
}

// Unless makes each wait under the context poll interrupted, and end with its error.
func Unless(ctx context.Context, interrupted func() error) context.Context {
	t := termsOf(ctx)
	t.interrupted = interrupted
	return context.WithValue(ctx, termsKey{}, t)
}
