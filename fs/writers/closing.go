package writers

import (
	"fmt"
	"time"

	"example.com/tablefs/fs/proc"
)

// mostWrongGuesses bounds the work that is wasted on a shell that closes a copy of
// its descriptor after each line, where nothing shows that it keeps another.
const mostWrongGuesses = 3

// Advice is what to do about one close.
type Advice struct {
	// Failure is the reason to reject the file, if the way in which the closer is ending gives one.
	Failure error
	// Last says that this may be the last close, after which Closing is to be called.
	Last bool
	// Prepare says to finish the file now, and to let close return any error.
	Prepare bool
	// Ending says that the closer was ending already, so a signal is no reason to give up on the file.
	Ending bool
	// Holder names a process that keeps the file open although its opener has done.
	Holder string
}

// Closed judges one close of a descriptor.
func (f *File) Closed(c Caller) Advice {
	f.recognise(c)
	ending := f.noteEnding(c)
	opener := f.policy.probe.Writes(f.opener.Process, f.file)
	f.openerDone = f.openerDone || opener == proc.No
	advice := Advice{Failure: f.failure, Ending: ending}
	if opener == proc.Yes {
		return advice
	}
	holder := f.likelyHolder(c)
	if f.isOpener(c) {
		f.abandoned = f.openerDone && (ending || holder == 0)
	}
	if holder != 0 {
		advice.Holder = f.describe(holder)
		return advice
	}
	// Where the opener's descriptors cannot be seen, it is still the likeliest to close last. Anyone else may be
	// a command in the middle of a group, which must not be told that the file is bad. An empty file is at its dup2.
	advice.Last = true
	advice.Prepare = f.openerDone || f.isOpener(c) && f.shape.size > 0 && f.wrongGuesses < mostWrongGuesses
	f.copied = f.copied || f.looksCut() != "" && f.policy.probe.ReadsFileOf(c.Process, f.shape.size)
	return advice
}

// likelyHolder looks at a few processes, since searching them all takes tens of milliseconds.
func (f *File) likelyHolder(c Caller) proc.ID {
	probe := f.policy.probe
	asked := map[proc.ID]bool{0: true, f.opener.Process: true}
	holds := func(process proc.ID) bool {
		defer func() { asked[process] = true }()
		return !asked[process] && probe.Writes(process, f.file) == proc.Yes
	}
	for _, id := range append(f.Writers(), c.ID()) {
		if holds(id.process) {
			return id.process
		}
	}
	// Only a process that started after the file was opened can have inherited it.
	if f.isOpener(c) && f.newestAtOpen != 0 && f.newestAtOpen == probe.Newest() {
		return 0
	}
	if parent := probe.Parent(c.Process); holds(parent) {
		return parent
	}
	return probe.Heir(f.opener.Process, f.file)
}

func (f *File) describe(process proc.ID) string {
	return fmt.Sprintf("%q (pid %d)", f.policy.probe.Status(process).Program, process)
}

// Closing starts the wait for a RELEASE, once the advice on a last close has been followed.
func (f *File) Closing(prepared bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closing.since, f.closing.sure, f.closing.prepared = f.policy.now(), f.openerDone, prepared
}

// Released notes that nobody holds the file any more.
func (f *File) Released() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closing.since, f.closing.released = f.policy.now(), true
}

// IsClosing reports whether the writer seems to have finished.
func (f *File) IsClosing() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !f.closing.since.IsZero()
}

// SeemsFinished is IsClosing on more than a doubtful close.
func (f *File) SeemsFinished() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.closing.sure || f.closing.prepared
}

// Patience is how much longer a reader should wait for the file to take effect.
func (f *File) Patience() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	wait := min(doubtfulWait*time.Duration(f.policy.probe.Slowness()), releaseWait)
	switch {
	case f.closing.since.IsZero():
		return 0
	case f.closing.released:
		wait = commitWait
	case f.closing.sure:
		wait = releaseWait
	}
	return wait - f.policy.now().Sub(f.closing.since)
}

// Overdue reports whether a close was wrongly taken for the last.
func (f *File) Overdue() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !f.closing.since.IsZero() && !f.closing.released && f.policy.now().Sub(f.closing.since) > releaseWait
}

// StillOpen takes back an overdue guess, and names the holder if a search of every process finds one.
func (f *File) StillOpen() (holder string) {
	f.mu.Lock()
	f.closing = closing{}
	f.mu.Unlock()
	if f.policy.probe.Writes(f.opener.Process, f.file) != proc.No {
		return ""
	} else if process := f.policy.probe.Holder(f.file); process != 0 {
		return f.describe(process)
	}
	return "a process that cannot be seen"
}
