package memory

import (
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// mappedShare of the limit, taken from the headroom, may lie outside the Go heap.
const mappedShare = 16

var mappedBytes atomic.Int64

// Map returns n bytes outside the Go heap, page-aligned and on huge pages if the
// system has them, or nil if they cannot be spared. The caller must Unmap them.
func (b *Budget) Map(n int64) []byte {
	if mappedBytes.Add(n) <= b.limit/mappedShare {
		if data, err := unix.Mmap(-1, 0, int(n), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON); err == nil {
			_ = unix.Madvise(data, unix.MADV_HUGEPAGE) // only a hint
			return data
		}
	}
	mappedBytes.Add(-n)
	return nil
}

// Unmap frees what Map returned.
func Unmap(data []byte) {
	_ = unix.Munmap(data) // fails only for what was never mapped
	mappedBytes.Add(-int64(len(data)))
}
