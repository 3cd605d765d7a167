//go:build !amd64

package infer

import "example.com/tablefs/format/vector"

// With useSIMD false, the kernels are never called.
var (
	useSIMD      = false
	shortByFours func(s *numberScanner, out []int64, spans []vector.Span, data []byte) int
	datesByFours func(out []int64, spans []vector.Span, data []byte) int
)
