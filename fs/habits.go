package fs

import (
	"sync"

	"example.com/tablefs/fs/proc"
)

const (
	// largeRead is the size from which a read gains by skipping the page cache.
	largeRead = 32 << 10
	// A reader is measured between these two amounts of one file.
	sampleFrom, sampleTo = 1 << 20, 5 << 20
	// maxPrograms bounds the table of habits.
	maxPrograms = 1024
)

// readerHabits remembers which programs read in large blocks. Direct I/O saves
// them a copy and is two to four times as fast as the page cache, but it costs
// a round trip for each read, so small reads are many times slower. The choice
// is made at open and changes only speed, so an unknown program gets the page
// cache, and is measured for the next time.
type readerHabits struct {
	mu    sync.Mutex
	large map[string]bool
}

func newReaderHabits() *readerHabits {
	h := &readerHabits{large: map[string]bool{}}
	for _, program := range []string{"cat", "cp", "grep", "rg", "gawk", "rsync", "pv", "zstd", "pigz", "split"} {
		h.large[program] = true
	}
	return h
}

func (h *readerHabits) readsLargeBlocks(program string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.large[program]
}

// readSample is the measurement of one open file's reader. The page cache hides
// the size of its reads, so they are taken from the process's own counters.
type readSample struct {
	mu          sync.Mutex
	served      int
	calls, size uint64
}

func (h *readerHabits) observe(s *readSample, thread proc.ID, n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.served
	if before >= sampleTo {
		return
	}
	s.served += n
	if before < sampleFrom && s.served >= sampleFrom {
		s.calls, s.size = thread.Reads()
	} else if s.served >= sampleTo {
		calls, size := thread.Reads()
		h.learn(thread.Name(), calls > s.calls && size > s.size && (size-s.size)/(calls-s.calls) >= largeRead)
	}
}

func (h *readerHabits) learn(program string, large bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !large {
		delete(h.large, program)
	} else if program != "" && len(h.large) < maxPrograms {
		h.large[program] = true
	}
}
