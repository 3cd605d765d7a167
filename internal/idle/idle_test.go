package idle

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// The clock of these tests is simulated.
func TestRestsOnceAfterWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var rests, timers atomic.Int64
		w := newWatcher()
		go w.watch(t.Context(), func(d time.Duration) <-chan time.Time { timers.Add(1); return time.After(d) }, func() { rests.Add(1) })
		expect := func(after time.Duration, want int64, when string) {
			t.Helper()
			time.Sleep(after)
			if synctest.Wait(); rests.Load() != want {
				t.Fatalf("%s: %d rests, want %d", when, rests.Load(), want)
			}
		}
		expect(time.Hour, 0, "before any work")
		for range 100 {
			w.postpone()
			expect(24*time.Second, 0, "between queries")
		}
		expect(6*time.Second, 1, "after the last query")
		timers.Store(0)
		if expect(time.Hour, 1, "at rest"); timers.Load() != 0 {
			t.Errorf("%d timers were set at rest", timers.Load())
		}
		w.postpone()
		for range 4 {
			expect(7*time.Second, 1, "soon after more work")
			w.stir()
		}
		expect(2*time.Second, 2, "while a monitor polls")
		w.stir()
		expect(30*time.Second, 3, "after a poll")
	})
}

func TestWorkDuringARestIsFollowedByAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var rests atomic.Int64
		w := newWatcher()
		go w.watch(t.Context(), time.After, func() {
			if rests.Add(1) == 1 {
				w.postpone()
			}
		})
		w.postpone()
		if time.Sleep(time.Hour); rests.Load() != 2 {
			t.Errorf("%d rests, want 2", rests.Load())
		}
	})
}
