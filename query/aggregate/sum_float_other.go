//go:build !amd64

package aggregate

// With hasBMI false, addUsualBMI is never called.
var (
	hasBMI      = false
	addUsualBMI func(groups []bins, ids []uint32, keys []int64) int
)
