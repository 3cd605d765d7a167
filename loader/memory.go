package loader

import (
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/memory"
)

// leastBlockBytes still holds a page of a wide table.
const leastBlockBytes = 1 << 20

// blockBytesFor is the size of block at which a few jobs fit the budget side by side.
func blockBytesFor(budget *memory.Budget) int {
	const jobs = 3
	return int(min(max(budget.Work.Limit()/jobs/jobBytes(1, 0), leastBlockBytes), defaultBlockBytes))
}

// coverExpansion returns the largest block size, up to the wanted one, for which there is room to
// decompress: one block waits for the loader while the next is made.
func coverExpansion(room *memory.Allowance, wanted int) int {
	for ; wanted/2 >= pieceBytes; wanted /= 2 {
		if bytes := 2 * int64(wanted); bytes <= room.Share.Limit() && room.Cover(bytes) {
			break
		}
	}
	return wanted
}

// windowBytesFor bounds the history of a zstd file. It always admits the levels up to 19.
func windowBytesFor(budget *memory.Budget) uint64 {
	const usual = 8 << 20
	return uint64(min(max(budget.Work.Limit()/2, usual), limits.WindowBytes))
}
