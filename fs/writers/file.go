package writers

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/tablefs/fs/proc"
)

// File follows one file that takes effect whole or not at all. Wrote, Truncated, Closed,
// Whole and Await are called one at a time; the other methods at any time.
type File struct {
	policy *Policy
	file   proc.File
	opener Caller
	// atOpen and newestAtOpen are as they were when the file was opened.
	atOpen       proc.Status
	newestAtOpen proc.ID
	watch        proc.Watch // of the opener; nil if there can be none

	shape shape
	// lastWriter is the descriptors of the last write.
	lastWriter uint64
	// leaving holds those who closed the file on their way out, and whose status is yet to come.
	leaving []leaver
	failure error
	// openerDone says that the opener was seen to let go of the file. abandoned says that it did
	// not hand it to a child that it can wait for, and that nothing has been written since.
	openerDone, abandoned bool
	// copied says that a closer was seen to have a file of this size open for reading.
	copied                    bool
	wrongGuesses, signalWaits int

	mu      sync.Mutex
	writers map[ID]bool
	closing closing
}

// Open starts to follow a file. rowEnds holds the bytes with which a row can
// end, and is empty unless the file is lines of text that load at its close.
func (p *Policy) Open(opener Caller, file proc.File, rowEnds string) *File {
	return &File{
		policy: p, file: file, opener: opener, shape: shape{rowEnds: rowEnds}, writers: map[ID]bool{opener.ID(): true},
		atOpen: p.probe.Status(opener.Process), newestAtOpen: p.probe.Newest(), watch: p.probe.Watch(opener.Process),
	}
}

// Wrote notes a write, which takes back any guess that the writer had finished.
func (f *File) Wrote(c Caller, p []byte, off int64) {
	f.changedBy(c)
	f.shape.write(p, off)
}

// Truncated notes a new length.
func (f *File) Truncated(c Caller, size int64) {
	f.changedBy(c)
	f.shape.truncate(size)
}

func (f *File) changedBy(c Caller) {
	f.recognise(c)
	f.copied, f.abandoned, f.lastWriter = false, false, c.Descriptors
	f.mu.Lock()
	defer f.mu.Unlock()
	f.writers[c.ID()] = true
	if f.closing.prepared {
		f.wrongGuesses++
	}
	f.closing = closing{}
}

// recognise takes the first descriptors that are heard of for those of an opener that cannot be seen.
func (f *File) recognise(c Caller) {
	if f.opener.Descriptors == 0 {
		f.opener.Descriptors = c.Descriptors
	}
}

func (f *File) isOpener(c Caller) bool {
	if f.opener.Process != 0 {
		return c.Process == f.opener.Process
	}
	return c.Process == 0 && c.Descriptors == f.opener.Descriptors
}

// Opener is the process that opened the file, or 0.
func (f *File) Opener() proc.ID { return f.opener.Process }

// WrittenBy reports whether a process has opened or written the file.
func (f *File) WrittenBy(id ID) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.writers[id]
}

// Writers lists the processes that have opened or written the file.
func (f *File) Writers() []ID {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Collect(maps.Keys(f.writers))
}

// Close stops following the file.
func (f *File) Close() {
	if f.watch != nil {
		f.watch.Close()
	}
	for _, l := range f.leaving {
		l.watch.Close()
	}
}

// closing is the state of a file between what seems its last close and its commit.
// Its writer may have moved on, and expects to see the rows or the rejected file.
type closing struct {
	since time.Time // zero while the file is being written
	// sure says that the likely holders were seen to have let go.
	sure, prepared, released bool
	// vouched says that the opener has carried on, so it is not dying.
	vouched  bool
	endGrace context.CancelFunc
}
