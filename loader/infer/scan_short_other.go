//go:build !amd64

package infer

import "example.com/tablefs/format/vector"

// These are never called.
var (
	shortByFours func(s *numberScanner, out []int64, spans []vector.Span, data []byte) int
	datesByFours func(out []int64, spans []vector.Span, data []byte) int
)
