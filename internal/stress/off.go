//go:build !stress

package stress

const enabled = false
