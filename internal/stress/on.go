//go:build stress

package stress

const enabled = true
