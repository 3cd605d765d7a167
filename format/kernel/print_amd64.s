#include "textflag.h"

#define SPLAT(value, to) MOVQ $value, AX; VMOVQ AX, X0; VPBROADCASTQ X0, to

// func spreadDigitsSIMD(dst []uint64, values []int64)
TEXT ·spreadDigitsSIMD(SB), NOSPLIT, $0-48
	MOVQ dst_base+0(FP), DI
	MOVQ values_base+24(FP), SI
	MOVQ values_len+32(FP), CX
	SPLAT(109951163, Y8)           // 2^40 / 10000
	SPLAT(10000, Y9)
	SPLAT(0x0000147B0000147B, Y10) // 2^19 / 100
	SPLAT(0x0000006400000064, Y11) // 100
	SPLAT(0x199A199A199A199A, Y12) // 2^16 / 10
	SPLAT(0x000A000A000A000A, Y13) // 10

loop:
	VMOVDQU  (SI), Y0
	VPMULUDQ Y8, Y0, Y1
	VPSRLQ   $40, Y1, Y1
	VPMULUDQ Y9, Y1, Y2
	VPSUBQ   Y2, Y0, Y0
	VPSLLQ   $32, Y0, Y0
	VPOR     Y1, Y0, Y0
	VPMULHUW Y10, Y0, Y1
	VPSRLW   $3, Y1, Y1
	VPMULLW  Y11, Y1, Y2
	VPSUBW   Y2, Y0, Y0
	VPSLLD   $16, Y0, Y0
	VPOR     Y1, Y0, Y0
	VPMULHUW Y12, Y0, Y1
	VPMULLW  Y13, Y1, Y2
	VPSUBW   Y2, Y0, Y0
	VPSLLW   $8, Y0, Y0
	VPOR     Y1, Y0, Y0
	VMOVDQU  Y0, (DI)
	ADDQ     $32, SI
	ADDQ     $32, DI
	SUBQ     $4, CX
	JNZ      loop
	VZEROUPPER
	RET

// func joinLinesSIMD(dst, src []byte, starts, ends []int) int
TEXT ·joinLinesSIMD(SB), NOSPLIT, $0-104
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), R8
	MOVQ starts_base+48(FP), R9
	MOVQ starts_len+56(FP), CX
	MOVQ ends_base+72(FP), R10
	XORQ R11, R11
	MOVQ $256, R12

line:
	MOVQ (R9), SI
	MOVQ (R10), DX
	SUBQ SI, DX
	ADDQ R8, SI
	XORQ AX, AX

	// Each line is copied as if as long as the longest so far, up to R12, so that the loop's end is predictable.
	CMPQ    R11, R12
	CMOVQGT R12, R11
	CMPQ    DX, R11
	CMOVQGT DX, R11

block:
	// PREFETCHW 4096(DI)(AX*1), since another core has usually just read the buffer.
	LONG    $0x078C0D0F
	LONG    $4096
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU Y0, (DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, R11
	JLT     block

	ADDQ DX, DI
	MOVB $10, -1(DI)
	ADDQ $8, R9
	ADDQ $8, R10
	DECQ CX
	JNZ  line

	SUBQ dst_base+0(FP), DI
	MOVQ DI, ret+96(FP)
	VZEROUPPER
	RET
