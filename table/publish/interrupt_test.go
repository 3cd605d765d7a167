package publish_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/publish"
	"example.com/tablefs/table/publish/destination"
)

// hooked runs each call that changes a destination through a function.
type hooked struct {
	destination.Destination
	around func(call func() error) error
}

func (h hooked) Put(ctx context.Context, name string, write func(io.Writer) error) error {
	return h.around(func() error { return h.Destination.Put(ctx, name, write) })
}

func (h hooked) Create(ctx context.Context, name string, data []byte) error {
	return h.around(func() error { return h.Destination.Create(ctx, name, data) })
}

func (h hooked) Delete(ctx context.Context, name string) error {
	return h.around(func() error { return h.Destination.Delete(ctx, name) })
}

var (
	errKilled = errors.New("killed")
	eager     = publish.Options{FileBytes: 1500, Retain: -1}
)

// changed returns a table with something to publish, for the first time or over an earlier copy.
func changed(t *testing.T, first bool) *fixture {
	f := newFixture(t, createTable)
	f.load(60)
	for i := 0; i < 2 && !first; i++ {
		f.load(5)
		f.publish(eager)
	}
	f.run("DELETE FROM t WHERE id = 3")
	f.load(5)
	return f
}

func (f *fixture) requireTidy() {
	f.t.Helper()
	if files := f.names("part-"); !slices.Equal(files, f.log().Paths()) {
		f.t.Fatalf("the destination has the files %q, of which the table has %q", files, f.log().Paths())
	}
}

func TestKilledAtAnyCall(t *testing.T) {
	t.Parallel()
	for _, first := range []bool{true, false} {
		for last := int64(1); ; last++ {
			f := changed(t, first)
			before := f.copiedRows(f.log())
			var calls atomic.Int64
			_, err := f.try(hooked{f.place, func(call func() error) error {
				switch n := calls.Add(1); {
				case n < last:
					return call()
				case n == last: // it takes effect, but the publisher never learns so
					return errors.Join(call(), errKilled)
				}
				return errKilled
			}}, eager)
			if err == nil {
				if last < 4 {
					t.Fatalf("a publish made only %d calls", last-1)
				}
				break
			}
			if now := f.copiedRows(f.log()); !errors.Is(err, errKilled) || !slices.Equal(now, before) && !slices.Equal(now, f.tableRows()) {
				t.Fatalf("after call %d (%v) readers see %q", last, err, now)
			}
			f.publish(eager)
			f.requireTidy()
		}
	}
}

// The rival publishes several newer versions, and deletes all that it may, while the first publisher stands still.
func TestOvertakenAtAnyCall(t *testing.T) {
	t.Parallel()
	for _, first := range []bool{true, false} {
		for at, overtaken := 1, true; overtaken; at++ {
			f := changed(t, first)
			var mu sync.Mutex
			var calls int
			_, err := f.try(hooked{f.place, func(call func() error) error {
				mu.Lock()
				defer mu.Unlock()
				calls++
				for i := 0; i < 2 && calls == at; i++ {
					f.load(3)
					f.publish(eager)
				}
				return call()
			}}, eager)
			f.check(err)
			f.requireInStep()
			f.requireTidy()
			f.requirePointer()
			overtaken = calls >= at
		}
	}
}

func TestFollowSurvivesErrorsAndEndsWithTheTable(t *testing.T) {
	t.Parallel()
	f := changed(t, true)
	var down atomic.Bool
	place := hooked{f.place, func(call func() error) error {
		if down.Load() {
			return errKilled
		}
		return call()
	}}
	following, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	steps := []func(){
		func() { f.requireInStep(); f.run("ALTER TABLE t COMPACT 'major'") },
		func() { f.requireInStep(); down.Store(true); f.load(1) },
		func() { down.Store(false) },
		func() { f.requireInStep(); f.run("DROP TABLE t") },
	}
	var failures []bool
	err := publish.Follow(following, f.reader, f.stored(), place, publish.Options{Interval: time.Millisecond}, func(_ publish.Result, err error) {
		steps[len(failures)]()
		failures = append(failures, err != nil)
	})
	if !errors.Is(err, fault.NotFound) || !slices.Equal(failures, []bool{false, false, true, false}) {
		t.Fatalf("following ended with %v after the failures %v", err, failures)
	}
}
