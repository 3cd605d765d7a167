//go:build !amd64

package kernel

// With hasWide false, these are never called.
var (
	printDoublesWide   func(lanes []byte, ends []int, keys []int64, all *patterns) (left uint64)
	measureDoublesWide func(keys []int64) (width int, left uint64)
)
