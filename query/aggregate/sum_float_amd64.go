package aggregate

// addUsualBMI is addUsual, which the compiler makes twice as long.
//
//go:noescape
func addUsualBMI(groups []bins, ids []uint32, keys []int64) int
