package infer

import (
	"golang.org/x/sys/cpu"

	"example.com/tablefs/format/vector"
)

var useSIMD = cpu.X86.HasAVX2

// shortByFours is shortPlain for whole groups of four cells. It stops before a group that it cannot finish.
//
//go:noescape
func shortByFours(s *numberScanner, out []int64, spans []vector.Span, data []byte) int

// datesByFours is scanISO for whole groups of four dates. It stops before a group that it cannot finish.
//
//go:noescape
func datesByFours(out []int64, spans []vector.Span, data []byte) int
