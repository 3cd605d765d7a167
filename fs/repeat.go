package fs

import (
	"sync"
	"sync/atomic"
	"time"

	"example.com/tablefs/fs/writers"
	"example.com/tablefs/views/vfs"
)

const (
	// repeatFor is how long a process keeps getting the snapshot that it first
	// found at a path. It is not extended, so a program that polls moves on.
	repeatFor  = time.Second
	maxRepeats = 1024
)

// repeats serves a process that finds a result again within a moment. A result
// that was written whole and has yet to be read through is not written twice, and
// a Parquet file stays at its snapshot, since DuckDB and Polars fail if it changes
// between their opens. Any other file shows every commit at once.
type repeats struct {
	// changes counts the requests that may have committed something.
	changes atomic.Uint64

	mu    sync.Mutex
	first map[readerOfPath]firstSight
}

type readerOfPath struct {
	process writers.ID
	path    string
}

type firstSight struct {
	file    vfs.Repeater // never read
	expires time.Time
	// reaped moves when a child ends, which may have loaded without the mount.
	reaped uint64
}

// current allows for the time that a result takes to write, which may be all of repeatFor.
func (s firstSight) current(now time.Time) bool { return now.Before(s.expires) || s.unread(now) }
func (s firstSight) unread(now time.Time) bool  { return s.file.UnreadSince(now.Add(-repeatFor)) }

// steady takes a file that has just been found, and returns it or the version
// that the caller saw a moment ago. changes is the count from before the search.
func (p *repeats) steady(r *request, found vfs.Repeater, changes uint64) vfs.File {
	key, process := readerOfPath{r.writer().ID(), r.path}, r.writer().Process
	reaped, now := process.ReapedWork(), time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	if seen, ok := p.first[key]; ok && seen.current(now) && seen.reaped == reaped {
		same := seen.file.Attr().ModTime.Equal(found.Attr().ModTime)
		if (same && seen.unread(now) || !same && found.Reopened() && key.process.Seen()) && !process.HasEndedChild() {
			discard(found)
			return seen.file.Repeat()
		}
		if same {
			return found
		}
	}
	p.remove(key)
	if len(p.first) < maxRepeats && p.changes.Load() == changes {
		p.first[key] = firstSight{found.Repeat(), now.Add(repeatFor), reaped}
	}
	return found
}

// changedBy lets the caller and its ancestors see what it has just done.
func (p *repeats) changedBy(r *request) {
	p.changes.Add(1)
	p.mu.Lock()
	defer p.mu.Unlock()
	for key := range p.first {
		if key.process == r.writer().ID() || key.process.Seen() && r.descendsFrom(key.process.Process()) {
			p.remove(key)
		}
	}
}

// expire reports whether any snapshot is still kept.
func (p *repeats) expire(now time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, seen := range p.first {
		if !seen.current(now) {
			p.remove(key)
		}
	}
	return len(p.first) > 0
}

// remove needs p.mu.
func (p *repeats) remove(key readerOfPath) {
	if seen, ok := p.first[key]; ok {
		delete(p.first, key)
		discard(seen.file)
	}
}
