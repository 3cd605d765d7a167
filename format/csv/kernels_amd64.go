package csv

import "golang.org/x/sys/cpu"

func init() {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT {
		classify, flatten = classifyAVX2, flattenBMI
	}
}

//go:noescape
func classifyAVX2(dst []marks, text []byte, quote, separator byte) (ascii bool)

//go:noescape
func flattenBMI(dst []uint32, masks []uint64, base uint32) (n int)
