package job

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
)

const owner, guest, otherGuest = 0, 61001, 61002

// hold starts a query that writes so many bytes of scratch.
func hold(t *testing.T, b *Board, user uint32, bytes int) (*Job, error) {
	j := b.New(Query, Origin{User: user})
	t.Cleanup(j.Close)
	return j, j.Do(t.Context(), func(context.Context) error {
		file, err := j.CreateScratch()
		if err == nil {
			_, err = file.WriteAt(make([]byte, bytes), 0)
		}
		return err
	})
}

func TestTheLargestQueryOfTheLargestUserGivesUpItsScratch(t *testing.T) {
	type query struct {
		user  uint32
		bytes int
	}
	for name, c := range map[string]struct {
		queries []query
		ended   []int
	}{
		"alone":                       {[]query{{owner, 101}}, []int{0}},
		"a small one after a large":   {[]query{{owner, 95}, {owner, 10}}, []int{0}},
		"many small against one":      {[]query{{guest, 20}, {guest, 25}, {guest, 20}, {otherGuest, 40}}, []int{1}},
		"the owner after a guest":     {[]query{{guest, 60}, {owner, 50}}, []int{0}},
		"a guest never ends an owner": {[]query{{owner, 95}, {guest, 10}}, []int{1}},
	} {
		b := &Board{Limits: Limits{Scratch: new(int64(100))}}
		var jobs []*Job
		for _, q := range c.queries {
			j, _ := hold(t, b, q.user, q.bytes)
			jobs = append(jobs, j)
		}
		for i, j := range jobs {
			if ended := slices.Contains(c.ended, i); errors.Is(j.Err(), fault.OverQuota) != ended || (j.Scratch.Load() == 0) != ended {
				t.Errorf("%s: query %d holds %d bytes and has the error %v", name, i, j.Scratch.Load(), j.Err())
			}
		}
	}
}

func TestQueriesLeaveHalfOfTheDisk(t *testing.T) {
	b := &Board{Space: func() (disk.Space, error) { return disk.Space{Free: 1000}, nil }}
	if _, err := hold(t, b, owner, 501); !errors.Is(err, fault.OverQuota) || !strings.Contains(err.Error(), "--scratch") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTimeAtWorkCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b Board
		work := func(j *Job, length time.Duration) error {
			return j.Do(t.Context(), func(ctx context.Context) error {
				select {
				case <-ctx.Done():
				case <-time.After(length):
				}
				return ctx.Err()
			})
		}
		for _, unbounded := range []*Job{b.New(Query, Origin{User: owner}), b.New(Follow, Origin{User: guest})} {
			if err := work(unbounded, 2*GuestTimeout); err != nil {
				t.Error(err)
			}
		}
		j := b.New(Query, Origin{User: guest})
		first := work(j, GuestTimeout*2/3)
		time.Sleep(time.Hour)
		if second, third := work(j, time.Second), work(j, GuestTimeout/2); first != nil || second != nil || !errors.Is(third, fault.TimedOut) {
			t.Errorf("got %v, %v and %v", first, second, third)
		}
	})
}

func TestAUserSeesAndKillsOnlyTheirOwn(t *testing.T) {
	var b Board
	theirs, _ := hold(t, &b, otherGuest, 1)
	own, _ := hold(t, &b, guest, 1)
	if !slices.Equal(b.List(guest), []*Job{own}) || len(b.List(owner)) != 2 || !errors.Is(b.Kill(theirs.ID, guest), fault.NotFound) {
		t.Error("a guest reaches another's query")
	}
	if err := b.Kill(theirs.ID, owner); err != nil || !errors.Is(theirs.Err(), fault.Killed) || len(b.List(owner)) != 1 {
		t.Errorf("got %v and %v", err, theirs.Err())
	}
}
