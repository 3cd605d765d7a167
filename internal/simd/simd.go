// Package simd says which assembly kernels this processor can run.
//
// Each level names every extension that its kernels use, since a hypervisor may hide any one of them.
// The levels are variables so that a test can hold a kernel against its plain twin.
package simd

import "golang.org/x/sys/cpu"

var (
	// AVX2 is met from Haswell and Zen 1 on.
	AVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT
	// AVX512 is met from Ice Lake and Zen 4 on.
	AVX512 = AVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512CD && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL &&
		cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VBMI2 && cpu.X86.HasAVX512VPOPCNTDQ
)
