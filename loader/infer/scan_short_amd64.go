package infer

import "example.com/tablefs/format/vector"

// shortByFours is shortPlain for whole groups of four cells. It stops before a group that it cannot finish.
//
//go:noescape
func shortByFours(s *numberScanner, out []int64, spans []vector.Span, data []byte) int

// datesByFours is scanISO for whole groups of four dates. It stops before a group that it cannot finish.
//
//go:noescape
func datesByFours(out []int64, spans []vector.Span, data []byte) int
