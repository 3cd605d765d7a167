package writers

import (
	"maps"
	"slices"

	"example.com/tablefs/fs/proc"
)

// Stream follows the processes that share one open file whose writes take effect
// as they come. Its methods are called one at a time.
type Stream struct {
	policy *Policy
	file   proc.File
	// writing holds those who have written and not finished, with what their last close showed.
	writing map[Writer]*streamClose
}

// Writer is one of the processes that share a Stream.
type Writer uint64

type streamClose struct {
	leaver
	// outcome is the writer's if that close was its last, which may not show until the release.
	outcome Outcome
}

// Finished is a writer that will write no more.
type Finished struct {
	Writer  Writer
	Outcome Outcome
}

// OpenStream starts to follow such a file.
func (p *Policy) OpenStream(file proc.File) *Stream {
	return &Stream{policy: p, file: file, writing: map[Writer]*streamClose{}}
}

func writerOf(c Caller) Writer {
	if c.Process != 0 {
		return Writer(c.Process)
	}
	return Writer(c.Descriptors | 1<<63)
}

// Wrote notes a write, and names its writer.
func (s *Stream) Wrote(c Caller) Writer {
	w := writerOf(c)
	s.writing[w].forget()
	s.writing[w] = nil
	return w
}

func (c *streamClose) forget() {
	if c != nil && c.watch != nil {
		c.watch.Close()
	}
}

// Closed returns the writers that are known to have finished after one close.
// A shell closes a copy of the descriptor after each `echo >&3`, and goes on.
func (s *Stream) Closed(c Caller) []Finished {
	finished, w := s.collect(false), writerOf(c)
	last, wrote := s.writing[w]
	if !wrote {
		return finished
	}
	holds := s.policy.probe.Writes(c.Process, s.file)
	if holds == proc.Yes {
		return finished
	}
	last.forget()
	state, l := s.policy.leave(c, true)
	outcome, _ := l.judge(state)
	if state.Phase == proc.Running {
		outcome = Clean
	}
	if s.writing[w] = (&streamClose{l, outcome}); holds == proc.No && l.watch == nil {
		delete(s.writing, w)
		return append(finished, Finished{w, outcome})
	}
	return finished
}

// Released returns all the writers that are left, once nobody holds the file.
func (s *Stream) Released() []Finished { return s.collect(true) }

func (s *Stream) collect(released bool) (finished []Finished) {
	for _, w := range slices.Sorted(maps.Keys(s.writing)) {
		last, outcome, ended := s.writing[w], Unknown, false
		if last != nil && last.watch != nil {
			state := last.status(released)
			outcome, _ = last.judge(state)
			ended = state.Phase == proc.Ended
		} else if last != nil {
			outcome = last.outcome
		}
		if released || ended {
			last.forget()
			delete(s.writing, w)
			finished = append(finished, Finished{w, outcome})
		}
	}
	return finished
}
