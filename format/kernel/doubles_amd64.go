package kernel

//go:noescape
func printDoublesWide(lanes []byte, ends []int, keys []int64, all *patterns) (left uint64)

//go:noescape
func measureDoublesWide(keys []int64) (width int, left uint64)
