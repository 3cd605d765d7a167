package segment_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/stress"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/backup"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/reclaim"
	"example.com/tablefs/segment/verify"
)

// These tests run on a simulated clock, so their times are exact and cost nothing.

// within requires that an action ends in time, with no error or one of some kinds.
func within(t *testing.T, limit time.Duration, what string, action func() error, allowed ...error) error {
	t.Helper()
	began := time.Now()
	err := action()
	if took := time.Since(began); took > limit {
		t.Errorf("%s took %v: %v", what, took, err)
	}
	if err != nil && !slices.ContainsFunc(allowed, func(kind error) bool { return errors.Is(err, kind) }) {
		t.Errorf("%s: %v", what, err)
	}
	return err
}

// holdings are the things that a process can keep for long. Each returns how to let go.
var holdings = map[string]func(context.Context, *segment.Table) (release func(), err error){
	"compaction": func(ctx context.Context, t *segment.Table) (func(), error) { return t.LockCompaction(ctx) },
	"definition": func(ctx context.Context, t *segment.Table) (func(), error) { return t.Store.LockDefinitions(ctx) },
	"priority": func(ctx context.Context, t *segment.Table) (func(), error) {
		first := new(segment.Priority)
		_, err := first.Take(ctx, t)
		return first.Release, err
	},
	"overwrite": func(ctx context.Context, t *segment.Table) (func(), error) {
		tx := must(staged(t, "o", 1))
		tx.Overwrite = true
		p, err := t.Prepare(ctx, tx)
		if err != nil {
			closeStages(tx)
			return nil, err
		}
		return func() { _ = p.Abort(); closeStages(tx) }, nil
	},
	"log": lockLog,
}

func lockLog(ctx context.Context, t *segment.Table) (func(), error) {
	outcome, release := make(chan error, 2), make(chan struct{})
	go func() {
		outcome <- t.Log.Write(ctx, func(*manifest.State) error {
			outcome <- nil
			<-release
			return nil
		})
	}()
	return func() { close(release); check(<-outcome) }, <-outcome
}

func holdOnce(ctx context.Context, t *segment.Table, name string) error {
	release, err := holdings[name](ctx, t)
	if err == nil {
		release()
	}
	return err
}

// simulate gives a test a disk with the table "t", and ends the processes that it starts.
func simulate(t *testing.T, test func(t *testing.T, start func() (*simdisk.Process, *segment.Table))) {
	synctest.Test(t, func(t *testing.T) {
		d := simdisk.New()
		created, _ := newTable(d.Start(nil))
		check(created.Close())
		var ends []func()
		test(t, func() (*simdisk.Process, *segment.Table) {
			process := d.Start(nil)
			table := openTable(process)
			must(table.Read())
			ends = append(ends, func() { process.Kill(); _ = table.Store.Close() })
			return process, table
		})
		for _, end := range ends {
			end()
		}
	})
}

func TestStopAtEveryStep(t *testing.T) {
	t.Parallel()
	for step, steps := 0, scenarioSteps(); step < steps && !t.Failed(); step += stress.Pick(3, 1) {
		synctest.Test(t, func(t *testing.T) {
			d := simdisk.New()
			r := run{process: d.Start(simdisk.FailAt(step, 1, simdisk.ErrStopped))}
			var victim sync.WaitGroup
			victim.Go(func() { _ = r.resume() }) // what is done meanwhile may spoil the rest
			synctest.Wait()
			where := fmt.Sprintf("stopped at step %d: ", step)
			loaded := useBesideAStoppedProcess(t, where, d, r.allowed())
			r.process.SetFault(func(simdisk.Step) error { return nil })
			r.process.Resume()
			victim.Wait()
			if r.store != nil {
				check(r.store.Close())
			}
			s := must(openSmall(d.Start(nil), dirs.Options{Create: true}))
			got, err := describe(s)
			if err := errors.Join(append(verify.Store(ctx, s), err, s.Close())...); err != nil || strings.Contains(got, "@") != loaded {
				t.Errorf("%sthe load succeeded: %v; the table is %q: %v", where, loaded, got, err)
			}
		})
	}
}

func useBesideAStoppedProcess(t *testing.T, where string, d *simdisk.Disk, allowed []string) (loaded bool) {
	const atOnce, bound = 2 * segment.ReaderRecoveryWait, 10 * time.Second
	var s *segment.Store
	if within(t, bound, where+"open", func() (err error) {
		s, err = openSmall(d.Start(nil), dirs.Options{Create: true})
		return err
	}, fault.Busy) != nil {
		return false
	}
	defer func() { _ = within(t, time.Second, where+"close", s.Close) }()
	_ = within(t, atOnce, where+"read", func() error {
		if err := onTable(func(t *segment.Table) error { return t.Settle(ctx) })(s); err != nil {
			return err
		}
		got, err := describe(s)
		if err == nil && !slices.Contains(allowed, got) {
			t.Errorf("%sread %q, want one of %q", where, got, allowed)
		}
		return err
	}, fault.NotFound)
	create := func(ctx context.Context) error {
		_, err := s.CreateTable(ctx, "u", nil, nil)
		return err
	}
	clean := func(ctx context.Context) error {
		_, err := reclaim.Clean(ctx, s, manifest.Retention)
		return err
	}
	for _, action := range []func(context.Context) error{create, clean} {
		leaving, cancel := context.WithTimeout(ctx, time.Second)
		_ = within(t, time.Second+commitlog.BriefWait, where+"a cancelled write", func() error { return action(leaving) }, context.DeadlineExceeded, fault.Exists)
		cancel()
		_ = within(t, bound, where+"a write", func() error { return action(ctx) }, fault.Busy, fault.Exists)
	}
	return within(t, bound, where+"load", func() error { return loading("@", []int64{99}, nil)(s) }, fault.Busy, fault.NotFound) == nil
}

func TestAHolderIsAwaitedWhileItRuns(t *testing.T) {
	for name, hold := range holdings {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, start func() (*simdisk.Process, *segment.Table)) {
				process, holder := start()
				_, other := start()
				try := func() error { return holdOnce(ctx, other, name) }
				time.AfterFunc(25*time.Second, must(hold(ctx, holder)))
				check(within(t, 26*time.Second, "behind a running process", try))

				release := must(hold(ctx, holder))
				wantError(t, within(t, 11*time.Minute, "behind one that never ends", try, fault.Busy), fault.Busy)
				leaving, cancel := context.WithTimeout(ctx, time.Second)
				defer cancel()
				wantError(t, within(t, time.Second, "a cancelled wait", func() error { return holdOnce(leaving, other, name) },
					context.DeadlineExceeded), context.DeadlineExceeded)

				process.Stop()
				var queue sync.WaitGroup
				for range 20 {
					queue.Go(func() {
						if err := within(t, 7*time.Second, "behind a stopped process", try, fault.Busy); !strings.Contains(fmt.Sprint(err), "stopped") {
							t.Errorf("got %v", err)
						}
					})
				}
				queue.Wait()
				time.Sleep(10 * time.Second)
				wantError(t, within(t, 2*time.Second, "behind it again", try, fault.Busy), fault.Busy)

				process.Resume()
				time.AfterFunc(8*time.Second, release)
				time.Sleep(time.Second)
				check(within(t, 8*time.Second, "after it has resumed", try))
			})
		})
	}
}

func TestReadersWaitOnlyForWhatWasJustAcknowledged(t *testing.T) {
	simulate(t, func(t *testing.T, start func() (*simdisk.Process, *segment.Table)) {
		process, writer := start()
		_, reader := start()
		settle := func() error { return reader.Settle(ctx) }
		first := must(writer.Prepare(ctx, must(staged(writer, "a", 1))))
		check(within(t, 0, "before the writer is told", settle))
		time.Sleep(time.Minute)
		first.Acknowledge()
		time.AfterFunc(3*time.Second, first.Commit)
		check(settle())
		wantEqual(t, "rows", rowsOf(reader), []int64{1})

		must(writer.Prepare(ctx, must(staged(writer, "b", 2)))).Acknowledge()
		process.Stop()
		check(within(t, segment.SettleWait+commitlog.BriefWait, "the first read", settle))
		time.Sleep(commitlog.BriefWait)
		_, reader = start()
		check(within(t, 0, "the next, in a new process", settle))
	})
}

func TestOutcomesHoldWhileAStoppedProcessHasTheLog(t *testing.T) {
	for _, daemonEnds := range []bool{false, true} {
		simulate(t, func(t *testing.T, start func() (*simdisk.Process, *segment.Table)) {
			_, daemon := start()
			process, holder := start()
			_, reader := start()
			good, cut := must(staged(daemon, "good", 1)), must(staged(daemon, "cut", 2, 3))
			commit, abort := must(daemon.Prepare(ctx, good)), must(daemon.Prepare(ctx, cut))
			release := must(lockLog(ctx, holder))
			process.Stop()
			check(within(t, 2*time.Second, "deciding", func() error {
				commit.Commit()
				err := abort.Abort()
				_, rejectErr := inbox.Of(daemon).Reject(ctx, cut.Loads[0].Stage, manifest.Load{}, "why")
				return errors.Join(err, rejectErr)
			}))
			closeStages(good)
			closeStages(cut)
			wantEqual(t, "rows in another process", rowsOf(reader), []int64{1})
			if daemonEnds {
				check(within(t, time.Second, "closing", daemon.Store.Close))
				_, reader = start()
				wantEqual(t, "rows after that", rowsOf(reader), []int64{1})
				_, err := backup.Update(ctx, reader.Store, "/backup")
				wantError(t, err, backup.ErrAbortUnrecorded)
			}
			process.Resume()
			release()
			time.Sleep(time.Second)
			wantEqual(t, "rows in the end", rowsOf(reader), []int64{1})
			wantEqual(t, "transactions left", len(must(reader.Read()).Pending), 0)
			wantEqual(t, "the rejected file", must(readKept(reader, must(inbox.Of(reader).Find(manifest.AreaRejected, "cut")))), "[2 3]")
			wantEqual(t, "staging", must(reader.Store.Dir.FS.List(reader.Dir.Path(dirs.StagingDir))), []string{})
			check(errors.Join(verify.Store(ctx, reader.Store)...))
		})
	}
}
