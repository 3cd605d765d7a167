package exec

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/metrics"
)

// Spool keeps runs of bytes in memory until the budget refuses one, and in a
// scratch file from then on. It is safe for concurrent use, and must be closed.
type Spool struct {
	Env *Env

	mu            sync.Mutex
	spilling      bool
	file          disk.File
	held, spilled int64
}

// Stored is a run of bytes in a Spool.
type Stored struct {
	data   []byte // nil if it is in the file
	offset int64
	size   int
	sum    uint64
}

// Put copies data.
func (s *Spool) Put(data []byte) (Stored, error) {
	offset, inMemory, err := s.allot(int64(len(data)))
	if inMemory {
		return Stored{data: bytes.Clone(data), size: len(data)}, nil
	}
	if err == nil {
		_, err = s.file.WriteAt(data, offset)
	}
	if err != nil {
		return Stored{}, fmt.Errorf("cannot write the scratch file of a query: %w", err)
	}
	return Stored{offset: offset, size: len(data), sum: xxh3.Hash(data)}, nil
}

func (s *Spool) allot(n int64) (offset int64, inMemory bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Half of the budget is left to operators that have no cheap way to spill.
	if n == 0 || !s.spilling && s.held+n <= s.Env.Memory.Limit()/2 && s.Env.Memory.TryReserve(n) {
		s.held += n
		return 0, true, nil
	}
	if s.spilling = true; s.file == nil {
		file, err := s.Env.Scratch()
		if err != nil {
			return 0, false, err
		}
		s.file = file
		metrics.Spills.Add(1)
	}
	s.spilled += n
	return s.spilled - n, false, nil
}

// Get returns a run, read-only. It uses buffer if the run is in the file.
func (s *Spool) Get(run Stored, buffer *[]byte) ([]byte, error) {
	if run.data != nil || run.size == 0 {
		return run.data, nil
	}
	*buffer = vector.Resize(*buffer, run.size)
	if n, err := s.file.ReadAt(*buffer, run.offset); n < run.size {
		return nil, fmt.Errorf("cannot read back the scratch file of a query: %w", err)
	}
	if xxh3.Hash(*buffer) != run.sum {
		return nil, fault.Damaged.Errorf("the scratch file of a query fails its checksum; check the disk and try again")
	}
	return *buffer, nil
}

// Size is the bytes of all runs.
func (s *Spool) Size() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held + s.spilled
}

// Close frees the runs. It may be called twice.
func (s *Spool) Close() {
	if s.Env.Memory.Release(s.held); s.file != nil {
		disk.Release(s.file)
	}
	s.held, s.file = 0, nil
}
