package fs

import (
	"slices"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	// rememberedPaths bounds the paths whose last time is kept.
	rememberedPaths = 4096
	// mostAhead bounds how far a time is moved into the future.
	mostAhead = time.Minute
)

// mtimes makes a changed file look changed to rsync and its like, which compare
// the size and the whole seconds. A version that would look like one that stat has
// shown gets the next second, and no later version gets an earlier time.
type mtimes struct {
	last *simplelru.LRU[string, *shownTime]
}

type shownTime struct {
	changed, shown time.Time
	// sizes holds those that stat has shown with this second.
	sizes []int64
}

func newMtimes() *mtimes {
	last, _ := simplelru.NewLRU[string, *shownTime](rememberedPaths, nil) // fails only for size < 1
	return &mtimes{last: last}
}

// show returns the time to show for a version. byName is false for fstat, which
// every reader calls and no comparison relies on.
func (m *mtimes) show(path string, changed time.Time, size int64, byName bool, now time.Time) time.Time {
	last, known := m.last.Get(path)
	switch {
	case changed.IsZero(), !known && !byName, known && changed.Before(last.changed):
		return changed
	case !known:
		last = &shownTime{changed: changed, shown: changed}
		m.last.Add(path, last)
	case changed.After(last.changed):
		last.advance(changed, size, now)
	}
	if byName && !slices.Contains(last.sizes, size) {
		last.sizes = append(last.sizes, size)
	}
	return last.shown
}

func (s *shownTime) advance(changed time.Time, size int64, now time.Time) {
	shown := changed
	if !shown.After(s.shown) {
		shown = s.shown.Add(time.Microsecond)
	}
	next := s.shown.Truncate(time.Second).Add(time.Second)
	if shown.Before(next) && slices.Contains(s.sizes, size) && next.Sub(now) < mostAhead {
		shown = next
	}
	if !shown.Before(next) {
		s.sizes = nil
	}
	s.changed, s.shown = changed, shown
}
