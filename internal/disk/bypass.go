package disk

import (
	"sync"
	"time"

	"example.com/tablefs/internal/memory"
)

// BypassBytes is how much of its end a Bypass holds in memory.
const BypassBytes = 16 << 20

// bypassTuning is changed only by tests.
type bypassTuning struct {
	unit  int64 // of a direct write, and its alignment
	ring  int64 // a multiple of unit
	first int64 // where bypassing starts, so that small files never reach the disk
	pause int64 // how much goes through the page cache after the disk fell behind
	// patience is how long a unit may take to fill. It bounds what a killed process loses.
	patience time.Duration
}

var defaultBypass = bypassTuning{unit: 1 << 20, ring: BypassBytes, first: BypassBytes, pause: 8 * BypassBytes, patience: 500 * time.Millisecond}

// Bypass is a File that is appended to quickly, and read once, close behind.
// Filling and freeing the page cache would cost a third as much as loading the
// bytes, so they pass through a ring in memory, which serves the reads, and from
// there straight to the disk. Whenever the disk cannot keep up, the writer slows
// or seeks, or memory is short, the page cache takes over again.
type Bypass struct {
	File
	openDirect func() (File, error)
	budget     *memory.Budget
	tuning     bypassTuning

	// coherence keeps reads of the file, which fill the page cache, apart from direct writes.
	coherence sync.RWMutex

	mu      sync.Mutex
	drained sync.Cond // signalled when run.draining turns false
	run     *run      // nil while the page cache is in use
	end     int64     // of the furthest write
	resume  int64     // no run starts before this offset
	err     error     // why bytes that were accepted are not in the file
}

// run is a stretch of appends that go through the ring.
type run struct {
	direct   File
	ring     []byte
	start    int64
	stored   int64 // the file holds everything before this offset
	draining bool
	halted   bool // no more direct writes are to start
	idle     *time.Timer
}

// NewBypass wraps a file that holds size bytes. openDirect opens it again, in the mode Direct.
func NewBypass(file File, size int64, openDirect func() (File, error), budget *memory.Budget) *Bypass {
	return defaultBypass.wrap(file, size, openDirect, budget)
}

func (t bypassTuning) wrap(file File, size int64, openDirect func() (File, error), budget *memory.Budget) *Bypass {
	b := &Bypass{File: file, openDirect: openDirect, budget: budget, tuning: t, end: size, resume: t.first}
	b.drained.L = &b.mu
	return b
}

// WriteAt may report the failure of an earlier write. The file then ends where that began.
func (b *Bypass) WriteAt(data []byte, offset int64) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.run != nil && !b.fits(len(data), offset) {
		b.settle()
	}
	if b.err != nil {
		return 0, b.err
	}
	if b.run != nil {
		b.push(data)
		return len(data), nil
	}
	appends, unit := offset == b.end, b.tuning.unit
	n, err := b.File.WriteAt(data, offset)
	b.end = max(b.end, offset+int64(n))
	if boundary := b.end / unit * unit; err == nil && appends && boundary >= max(offset, b.resume) {
		b.begin(boundary, data[boundary-offset:])
	}
	return n, err
}

func (b *Bypass) fits(n int, offset int64) bool {
	return offset == b.end && !b.run.halted && b.end+int64(n)-b.run.stored <= b.tuning.ring
}

// begin starts a run at a multiple of the unit, given what has been written beyond it.
func (b *Bypass) begin(start int64, beyond []byte) {
	b.resume = b.end + b.tuning.pause
	ring := b.budget.Map(b.tuning.ring)
	if ring == nil {
		return
	}
	direct, err := b.openDirect()
	if err != nil { // not every file system has direct writes
		memory.Unmap(ring)
		return
	}
	r := &run{direct: direct, ring: ring, start: start, stored: start}
	r.idle = time.AfterFunc(b.tuning.patience, func() { _ = b.Flush() }) // the next write reports the error
	b.run, b.end = r, start
	b.push(beyond)
}

// span returns the ring's bytes from one offset up to another, or up to where it wraps.
func (r *run) span(from, to int64) []byte {
	rest := r.ring[from%int64(len(r.ring)):]
	return rest[:min(int64(len(rest)), to-from)]
}

func (b *Bypass) push(data []byte) {
	r := b.run
	for len(data) > 0 {
		n := copy(r.span(b.end, b.end+int64(len(data))), data)
		data, b.end = data[n:], b.end+int64(n)
	}
	if !r.draining && b.end-r.stored >= b.tuning.unit {
		r.draining = true
		go b.drain(r)
	}
}

// drain writes whole units for as long as there are any.
func (b *Bypass) drain(r *run) {
	const mostUnits = 4
	b.mu.Lock()
	defer b.mu.Unlock()
	for unit := b.tuning.unit; !r.halted && b.end-r.stored >= unit; {
		at, data := r.stored, r.span(r.stored, min(b.end/unit*unit, r.stored+mostUnits*unit))
		r.idle.Reset(b.tuning.patience)
		b.mu.Unlock()
		b.coherence.Lock()
		_, err := r.direct.WriteAt(data, at)
		b.coherence.Unlock()
		b.mu.Lock()
		if err != nil {
			r.halted = true // settle tries the ordinary way, and reports what that says
		} else {
			r.stored += int64(len(data))
		}
	}
	r.draining = false
	b.drained.Broadcast()
}

// settle ends the run, if there is one, and puts the rest of it in the file.
func (b *Bypass) settle() {
	r := b.detach()
	if r == nil {
		return
	}
	defer memory.Unmap(r.ring)
	for r.stored < b.end {
		n, err := b.File.WriteAt(r.span(r.stored, b.end), r.stored)
		if r.stored += int64(n); err != nil {
			b.err = err
			return
		}
	}
}

// detach returns the run, once it has stopped writing, or nil. The caller frees its ring.
func (b *Bypass) detach() *run {
	for b.run != nil && b.run.draining {
		b.run.halted = true
		b.drained.Wait()
	}
	r := b.run
	if r != nil {
		r.idle.Stop()
		Release(r.direct)
		b.run, b.resume = nil, b.end+b.tuning.pause
	}
	return r
}

// ReadAt reads from the ring what it still holds, and the rest from the file.
func (b *Bypass) ReadAt(buf []byte, offset int64) (int, error) {
	older := b.readRing(buf, offset)
	if older == 0 {
		return len(buf), nil
	}
	b.coherence.RLock()
	defer b.coherence.RUnlock()
	if n, err := b.File.ReadAt(buf[:older], offset); n < older {
		return n, err
	}
	return len(buf), nil
}

// readRing fills the end of buf, and returns how many bytes before that are left to the file.
func (b *Bypass) readRing(buf []byte, offset int64) (older int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	end := offset + int64(len(buf))
	if end > b.end {
		b.settle()
	}
	if b.run == nil {
		return len(buf)
	}
	from := min(max(offset, b.run.start, b.end-b.tuning.ring), end)
	for at := from; at < end; {
		at += int64(copy(buf[at-offset:], b.run.span(at, end)))
	}
	return int(from - offset)
}

// Flush puts all that has been written in the file, unsynced.
func (b *Bypass) Flush() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.settle()
	return b.err
}

// Size counts what reached the file, even after a write failed.
func (b *Bypass) Size() (int64, error) {
	_ = b.Flush()
	return b.File.Size()
}

// Sync makes durable what reached the file, even after a write failed.
func (b *Bypass) Sync() error {
	_ = b.Flush()
	return b.File.Sync()
}

func (b *Bypass) Truncate(size int64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.settle(); b.err != nil {
		return b.err
	}
	err := b.File.Truncate(size)
	if err == nil {
		b.end = size
	}
	return err
}

// Close drops what has not been flushed.
func (b *Bypass) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if r := b.detach(); r != nil {
		memory.Unmap(r.ring)
	}
	return b.File.Close()
}
