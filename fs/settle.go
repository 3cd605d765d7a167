package fs

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/tablefs/fs/handover"
	"example.com/tablefs/internal/fault"
)

func seesAllTables(path string) bool { return strings.HasPrefix(path, "_") }

// visibleFrom matches the drops that can change what is at a path.
func visibleFrom(path string) func(*drop) bool {
	top, _, _ := strings.Cut(path, "/")
	return func(d *drop) bool { return seesAllTables(path) || within(d.path, top) }
}

func dropsUnder(drops []*drop, path string) []*drop {
	return slices.DeleteFunc(drops, func(d *drop) bool { return !within(d.path, path) })
}

// closingDrops returns the drops that match and whose writers seem to have finished. It also
// vouches for any that the caller or an ancestor opened, so that a long-lived program
// that drops and then queries is not made to wait.
func closingDrops(r *request, match func(*drop) bool) []*drop {
	r.writesInOlder = askOlder(r, handover.Question{Path: r.path})
	closing := r.fs.dropsWhere(func(d *drop) bool { return d.watch.IsClosing() })
	for _, d := range closing {
		if d.watch.Doubted() && r.descendsFrom(d.watch.Opener()) {
			d.watch.Vouch()
		}
	}
	return slices.DeleteFunc(closing, func(d *drop) bool { return !match(d) })
}

// settle waits for the matching drops whose writers have finished.
func settle(r *request, match func(*drop) bool) error {
	return await(r, closingDrops(r, match))
}

func await(ctx context.Context, drops []*drop) error {
	for _, d := range drops {
		for left := d.watch.Patience(); left > 0 && !isClosed(d.done); left = d.watch.Patience() {
			select {
			case <-d.done:
			case <-time.After(min(left, signalPoll)):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}

// quiesce makes sure that nothing at or under a path is being written. The NFS server
// may keep a file open long after its client has closed it, so there a rename ends it.
func quiesce(r *request, path string) error {
	under := func(d *drop) bool { return within(d.path, path) }
	for _, d := range r.fs.dropsWhere(under) {
		if d.byServer && r.byServer() && d.watch.WrittenBy(r.writer().ID()) {
			d.letGo(math.MaxInt, nil)
		}
	}
	if err := settle(r, under); err != nil {
		return err
	}
	if open := r.fs.dropsWhere(func(d *drop) bool { return under(d) && !d.unlinked }); len(open) > 0 {
		return fault.Busy.Errorf("%q is still open for writing; close it first", open[0].path)
	}
	if askOlder(r, handover.Question{Path: path, Empties: true}) {
		return fault.Busy.Errorf("%q, or a file in it, is still open for writing; close it first", path)
	}
	return nil
}
