package work

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// passing starts a task that takes some time, and returns a way to learn how long it was in coming through.
func passing(t *testing.T, g *Gate, user uint32, length time.Duration) (took func() time.Duration) {
	began, done := time.Now(), make(chan time.Duration, 1)
	go func() {
		_ = g.Pass(context.WithValue(t.Context(), AccountKey{}, &Account{User: user}), func(ctx context.Context, _ *Seat) error {
			select {
			case <-ctx.Done():
			case <-time.After(length):
			}
			return ctx.Err()
		})
		done <- time.Since(began)
	}()
	synctest.Wait()
	return func() time.Duration { return <-done }
}

func TestASmallTaskPassesItsOwnUsersLargeOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := &Gate{Seats: 1}
		var large []func() time.Duration
		for user := range uint32(5) {
			large = append(large, passing(t, g, user, time.Hour))
			time.Sleep(time.Minute)
		}
		for user := range uint32(5) {
			if took := passing(t, g, user, time.Millisecond)(); took > 11*trial {
				t.Errorf("that of user %d took %v", user, took)
			}
		}
		for _, took := range large {
			took()
		}
	})
}

func TestASmallTaskNeverWaitsForLargeOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := &Gate{Seats: 2}
		var large []func() time.Duration
		for range 50 {
			large = append(large, passing(t, g, 1, time.Hour))
		}
		if took := passing(t, g, 1, time.Millisecond)(); took > 2*trial {
			t.Errorf("the same user's took %v", took)
		}
		other := passing(t, g, 2, time.Minute)
		passing(t, g, 1, time.Hour)
		if took := other(); took != time.Minute {
			t.Errorf("another user's took %v", took)
		}
		if first, last := large[0](), large[49](); first != time.Hour || last > 26*time.Hour {
			t.Errorf("the large ones took from %v to %v", first, last)
		}
	})
}

func TestALongTaskYieldsItsCore(t *testing.T) {
	ctx, stop := context.WithCancel(context.WithValue(t.Context(), AccountKey{}, &Account{User: 1}))
	var started, hogs sync.WaitGroup
	for range 3 * Cores() {
		started.Add(2)
		hogs.Go(func() {
			_ = EachLong(ctx, 2, func(ctx context.Context, _, _ int) (err error) {
				for started.Done(); err == nil; {
					err = Yield(ctx)
				}
				return err
			})
		})
	}
	if Cores() > 1 {
		started.Wait()
	}
	if err := Run(t.Context(), func(context.Context) error { return nil }); err != nil {
		t.Error(err)
	}
	stop()
	hogs.Wait()
}
