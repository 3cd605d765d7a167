package jsonl

import "example.com/tablefs/internal/simd"

func init() {
	if simd.AVX2 {
		match = matchAVX2
	}
}

// matchAVX2 also leaves to the parser a number that is as long as a vector.
//
//go:noescape
func matchAVX2(p *page, steps []step, data []byte, row, at, limit int) (rows, end int)
