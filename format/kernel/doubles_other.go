//go:build !amd64

package kernel

import "example.com/tablefs/format/vector"

// These are never called.
var (
	parseNumbersWide   func(n *Numbers, spans []vector.Span, data []byte, mark byte)
	printExactWide     func(lanes []byte, ends []int, values []int64, all *exactPatterns)
	printDoublesWide   func(lanes []byte, ends []int, keys []int64, all *patterns) (left uint64)
	measureDoublesWide func(keys []int64) (width int, left uint64)
)
