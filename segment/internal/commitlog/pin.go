package commitlog

import (
	"sync/atomic"

	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

// PointOf numbers the states of a table's log in order, the same in every process.
func PointOf(st *manifest.State) int64 { return StartOf(st.Generation) + int64(st.Records) }

func StartOf(generation uint64) int64 { return int64(generation) << 32 }

// EveryPoint is pinned by a reader that does not know its point yet.
const EveryPoint = 0

// AllPoints leaves out the heartbeats, which are claimed on the same file.
var AllPoints = Span{EveryPoint, wait.FirstHeartbeat}

// Pin keeps clean-up, in any process, from the files of the state at a point.
type Pin struct {
	log      *journal.Journal
	point    int64
	released atomic.Bool
}

// ReadPinned calls read for a caller that will open the state's files. What it returns was
// read under a pin that covers it. Clean-up looks for pins after it has read the
// log, so it either sees that one or deletes only what the result lacks.
func (l *Log) ReadPinned(read func() (*manifest.State, error)) (*manifest.State, *Pin, error) {
	known, err := l.pinKnown()
	if err != nil {
		return nil, nil, err
	}
	st, err := read()
	if err == nil && PointOf(st) == known.point {
		return st, known, nil
	}
	if known.Release(); err != nil {
		return nil, nil, err
	}
	every, err := NewPin(known.log, EveryPoint)
	if err != nil {
		return nil, nil, err
	}
	defer every.Release()
	if st, err = read(); err != nil {
		return nil, nil, err
	}
	exact, err := NewPin(known.log, PointOf(st))
	return st, exact, err
}

// Span is the points whose states may name a file: from the first, and before the second.
type Span struct{ From, To int64 }

// IsPinned looks in the order in which a reader hands over from one pin to the other.
func (l *Log) IsPinned(s Span) (bool, error) {
	if held, err := l.Journal.PinnedIn(EveryPoint, EveryPoint+1); held || err != nil {
		return held, err
	}
	return l.Journal.PinnedIn(s.From, s.To)
}

// pinKnown pins the last point that this process has read.
func (l *Log) pinKnown() (*Pin, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state == nil || l.closed {
		if err := l.catchUp(); err != nil {
			return nil, err
		}
	}
	return NewPin(l.Journal, PointOf(l.state))
}

func NewPin(log *journal.Journal, point int64) (*Pin, error) {
	if err := log.Pin(point); err != nil {
		return nil, err
	}
	return &Pin{log: log, point: point}, nil
}

// Release may be called again, and on nil.
func (h *Pin) Release() {
	if h != nil && !h.released.Swap(true) {
		h.log.Unpin(h.point)
	}
}

// Usage is what a state and its prepared transactions name.
type Usage struct {
	Segments map[manifest.Key]bool
	Sides    map[string]bool // by path
	Logs     map[uint64]bool // generations that hold inline segments
}

func UsageOf(dir *dirs.Table, st *manifest.State) Usage {
	used := Usage{map[manifest.Key]bool{}, map[string]bool{}, map[uint64]bool{}}
	segments := manifest.Items(st.Segments)
	for _, r := range st.Pending {
		segments = append(segments, r.Change.Add...)
		for _, a := range r.Change.Attach {
			used.Sides[dir.SidePath(a.Side)] = true
		}
	}
	for _, s := range segments {
		used.Segments[s.Key] = true
		if s.Location != nil {
			used.Logs[s.Location.Generation] = true
		}
		for _, f := range s.Sides {
			used.Sides[dir.SidePath(f)] = true
		}
	}
	return used
}
