package writers

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"example.com/tablefs/fs/proc"
)

// Stream follows the processes that share one open file whose writes take effect
// as they come. Its methods are called one at a time.
type Stream struct {
	policy  *Policy
	file    proc.File
	writing map[Writer]*streamWriter // those who have written and not finished
	// first is the first descriptors that were heard of, which are most likely the opener's.
	first uint64
}

// Writer is one of the processes that share a Stream.
type Writer uint64

// streamWriter is what has been seen of a writer since its last write.
type streamWriter struct {
	leaver
	// outcome is the writer's if its latest close was its last, which may not show until the release.
	outcome        Outcome
	midRow, closed bool
	// mayHaveGone says that it cannot be seen, and that another process may now go by its name.
	mayHaveGone bool
}

// Finished is a writer that will write no more.
type Finished struct {
	Writer  Writer
	Outcome Outcome
}

// OpenStream starts to follow such a file.
func (p *Policy) OpenStream(file proc.File) *Stream {
	return &Stream{policy: p, file: file, writing: map[Writer]*streamWriter{}}
}

func (s *Stream) writerOf(c Caller) Writer {
	s.first = cmp.Or(s.first, c.Descriptors)
	if c.Process != 0 {
		return Writer(c.Process)
	}
	return Writer(c.Descriptors | 1<<63)
}

// Wrote notes a write, and names its writer. If that may be another process than
// the last of the name, it must not continue what that one left unfinished.
func (s *Stream) Wrote(c Caller, p []byte) (w Writer, mayBeAnother bool) {
	w = s.writerOf(c)
	if last := s.writing[w]; last != nil {
		last.forget()
		mayBeAnother = last.mayHaveGone
	}
	s.writing[w] = &streamWriter{midRow: !bytes.HasSuffix(p, []byte("\n"))}
	return w, mayBeAnother
}

func (w *streamWriter) forget() {
	if w.watch != nil {
		w.watch.Close()
	}
}

// Closed returns the writers that are known to have finished after one close.
// A shell closes a copy of the descriptor after each `echo >&3`, and goes on.
func (s *Stream) Closed(c Caller) []Finished {
	finished, name := s.collect(false), s.writerOf(c)
	w := s.writing[name]
	if w == nil {
		return finished
	}
	if c.Process == 0 {
		// The kernel gives an ended process's descriptors to the next. A shell that goes on has closed just one.
		w.mayHaveGone = w.closed || c.Descriptors != s.first || w.midRow && c.Signalled(signalWait)
		w.closed = true
	}
	holds := s.policy.probe.Writes(c.Process, s.file)
	if holds == proc.Yes {
		return finished
	}
	w.forget()
	var state proc.State
	state, w.leaver = s.policy.leave(c, true)
	if w.outcome, _ = w.judge(state); state.Phase == proc.Running {
		w.outcome = Clean
	}
	if holds == proc.No && w.watch == nil {
		delete(s.writing, name)
		return append(finished, Finished{name, w.outcome})
	}
	return finished
}

// Released returns all the writers that are left, once nobody holds the file.
func (s *Stream) Released() []Finished { return s.collect(true) }

func (s *Stream) collect(released bool) (finished []Finished) {
	for _, name := range slices.Sorted(maps.Keys(s.writing)) {
		w, ended := s.writing[name], released
		if w.watch != nil {
			state := w.status(released)
			w.outcome, _ = w.judge(state)
			ended = ended || state.Phase == proc.Ended
		}
		if ended {
			w.forget()
			delete(s.writing, name)
			finished = append(finished, Finished{name, w.outcome})
		}
	}
	return finished
}
