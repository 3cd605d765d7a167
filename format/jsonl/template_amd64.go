package jsonl

import "golang.org/x/sys/cpu"

func init() {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 {
		match = matchAVX2
	}
}

// matchAVX2 also leaves to the parser a number that is as long as a vector.
//
//go:noescape
func matchAVX2(p *page, steps []step, data []byte, row, at, limit int) (rows, end int)
