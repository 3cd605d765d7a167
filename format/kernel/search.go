package kernel

import (
	"bytes"

	"example.com/tablefs/internal/simd"
)

// Index is bytes.Index, several times faster on prose, where the first byte of
// a needle is too common to skip ahead by. It looks for three of its bytes at once.
func Index(text, needle []byte) int {
	const stride = 32
	at, last := 0, len(needle)-1
	for simd.AVX2 && last > 0 && len(text)-last-at >= stride {
		starts := vectorised(len(text)-last-at, stride)
		skipped := findTripleSIMD(text[at:at+starts], last/2, last, needle[0], needle[last/2], needle[last])
		if at += skipped; skipped < starts {
			if bytes.HasPrefix(text[at:], needle) {
				return at
			}
			at++
		}
	}
	if i := bytes.Index(text[at:], needle); i >= 0 {
		return at + i
	}
	return -1
}
