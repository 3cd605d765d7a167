package fs

import (
	"context"
	"slices"
	"strings"
	"time"

	"example.com/tablefs/internal/fault"
)

const (
	// releaseWait bounds the wait for a RELEASE after what seemed the last
	// close. If none comes, the guess was wrong and the file is still open.
	releaseWait = 2 * time.Second
	// commitWait bounds the wait for the commit that follows.
	commitWait = 30 * time.Second
)

// closing is the state of a drop between its last close and its commit. Its
// writer may have moved on, and expects to see the rows or the rejected file.
type closing struct {
	since    time.Time // zero while the file is being written
	released bool
	// vouched says that the opener has carried on, so it is not dying.
	vouched  bool
	endGrace context.CancelFunc
}

func (c *closing) begin() {
	if c.since.IsZero() {
		c.since = time.Now()
	}
}

func seesAllTables(path string) bool { return strings.HasPrefix(path, "_") }

// visibleFrom matches the drops that can change what is at a path.
func visibleFrom(path string) func(*drop) bool {
	top, _, _ := strings.Cut(path, "/")
	return func(d *drop) bool { return seesAllTables(path) || within(d.path, top) }
}

func dropsUnder(drops []*drop, path string) []*drop {
	return slices.DeleteFunc(drops, func(d *drop) bool { return !within(d.path, path) })
}

// closingDrops returns the closing drops that match. It also ends the grace of
// any that the caller or an ancestor opened, so that a long-lived program that
// drops and then queries is not made to wait.
func (f *fileSystem) closingDrops(r *request, match func(*drop) bool) []*drop {
	var matching, doubted []*drop
	f.mu.Lock()
	for d := range f.drops {
		if d.closing.since.IsZero() {
			continue
		}
		if match(d) {
			matching = append(matching, d)
		}
		if !d.closing.vouched {
			doubted = append(doubted, d)
		}
	}
	f.mu.Unlock()
	for _, d := range doubted {
		if r.descendsFrom(d.opener) {
			f.vouchFor(d)
		}
	}
	return matching
}

func (f *fileSystem) vouchFor(d *drop) {
	f.mu.Lock()
	defer f.mu.Unlock()
	d.closing.vouched = !d.closing.since.IsZero()
	if d.closing.endGrace != nil {
		d.closing.endGrace()
	}
}

// settle waits for the matching drops whose writers have finished.
func (f *fileSystem) settle(r *request, match func(*drop) bool) error {
	return f.await(r, f.closingDrops(r, match))
}

func (f *fileSystem) await(r *request, drops []*drop) error {
	for _, d := range drops {
		for left := f.patienceFor(d); left > 0 && !isClosed(d.done); left = f.patienceFor(d) {
			select {
			case <-d.done:
			case <-time.After(min(left, signalPoll)):
			case <-r.Done():
				return r.Err()
			}
		}
	}
	return nil
}

func (f *fileSystem) patienceFor(d *drop) time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case d.closing.since.IsZero():
		return 0
	case d.closing.released:
		return releaseWait + commitWait - time.Since(d.closing.since)
	}
	return releaseWait - time.Since(d.closing.since)
}

// quiesce makes sure that nothing at or under a path is being written.
func (f *fileSystem) quiesce(r *request, path string) error {
	under := func(d *drop) bool { return within(d.path, path) }
	if err := f.settle(r, under); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for d := range f.drops {
		if under(d) && !d.unlinked {
			return fault.Busy.Errorf("%q is still open for writing; close it first", d.path)
		}
	}
	return nil
}
