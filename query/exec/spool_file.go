package exec

import (
	"fmt"
	"sync"
)

// spoolFile is scratch space that stays in memory while the budget has room. Each
// read must be of exactly what one write wrote, as a sorter's are.
type spoolFile struct {
	spool Spool
	mu    sync.Mutex
	runs  map[int64]Stored // by offset
}

func newSpoolFile(env *Env) *spoolFile {
	return &spoolFile{spool: Spool{Env: env}, runs: map[int64]Stored{}}
}

func (f *spoolFile) WriteAt(data []byte, offset int64) (int, error) {
	run, err := f.spool.Put(data)
	if err != nil {
		return 0, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.runs[offset] = run
	return len(data), nil
}

func (f *spoolFile) ReadAt(dst []byte, offset int64) (int, error) {
	f.mu.Lock()
	run := f.runs[offset]
	f.mu.Unlock()
	if run.size != len(dst) {
		return 0, fmt.Errorf("no run of %d bytes starts at %d", len(dst), offset)
	}
	data, err := f.spool.Get(run, &dst)
	if err != nil {
		return 0, err
	}
	return copy(dst, data), nil
}

func (f *spoolFile) Close() error {
	f.spool.Close()
	f.runs = nil
	return nil
}
