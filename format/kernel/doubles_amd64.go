package kernel

import "example.com/tablefs/format/vector"

//go:noescape
func parseNumbersWide(n *Numbers, spans []vector.Span, data []byte, mark byte)

//go:noescape
func printDoublesWide(lanes []byte, ends []int, keys []int64, all *patterns) (left uint64)

//go:noescape
func measureDoublesWide(keys []int64) (width int, left uint64)

//go:noescape
func printExactWide(lanes []byte, ends []int, values []int64, all *exactPatterns)
