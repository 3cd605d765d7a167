//go:build !amd64

package aggregate

// These are never called.
var (
	addUsualBMI func(groups []bins, ids []uint32, keys []int64) int
)
