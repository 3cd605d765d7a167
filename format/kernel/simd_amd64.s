#include "textflag.h"

// AVX2 has no 64-bit minimum or maximum, so these compare and blend. Both clobber Y15.
#define LOWER(x, least) VPCMPGTQ x, least, Y15; VBLENDVPD Y15, x, least, least
#define RAISE(x, greatest) VPCMPGTQ greatest, x, Y15; VBLENDVPD Y15, x, greatest, greatest

// func minMaxSIMD(values []int64) (least, greatest int64)
TEXT ·minMaxSIMD(SB), NOSPLIT, $0-40
	MOVQ    values_base+0(FP), SI
	MOVQ    values_len+8(FP), CX
	VMOVDQU (SI), Y0
	VMOVDQU Y0, Y1
	VMOVDQU Y0, Y2
	VMOVDQU Y0, Y3

loop:
	VMOVDQU (SI), Y4
	VMOVDQU 32(SI), Y5
	LOWER(Y4, Y0)
	LOWER(Y5, Y1)
	RAISE(Y4, Y2)
	RAISE(Y5, Y3)
	ADDQ    $64, SI
	SUBQ    $8, CX
	JNZ     loop

	LOWER(Y1, Y0)
	RAISE(Y3, Y2)
	VPERMQ $0x4E, Y0, Y1
	VPERMQ $0x4E, Y2, Y3
	LOWER(Y1, Y0)
	RAISE(Y3, Y2)
	VPERMQ $0xB1, Y0, Y1
	VPERMQ $0xB1, Y2, Y3
	LOWER(Y1, Y0)
	RAISE(Y3, Y2)
	VMOVQ  X0, least+24(FP)
	VMOVQ  X2, greatest+32(FP)
	VZEROUPPER
	RET

// func countBelowSIMD(values []int64, limit int64) int
TEXT ·countBelowSIMD(SB), NOSPLIT, $0-40
	MOVQ         values_base+0(FP), SI
	MOVQ         values_len+8(FP), CX
	VPBROADCASTQ limit+24(FP), Y0
	VPXOR        Y1, Y1, Y1

loop:
	VPCMPGTQ (SI), Y0, Y2
	VPCMPGTQ 32(SI), Y0, Y3
	VPADDQ   Y2, Y3, Y2
	VPSUBQ   Y2, Y1, Y1
	ADDQ     $64, SI
	SUBQ     $8, CX
	JNZ      loop

	VPERMQ $0x4E, Y1, Y2
	VPADDQ Y2, Y1, Y1
	VPERMQ $0xB1, Y1, Y2
	VPADDQ Y2, Y1, Y1
	VMOVQ  X1, ret+32(FP)
	VZEROUPPER
	RET

// Multiplies four values by the two halves of the step, in Y1 and Y2, and adds the base in Y0.
#define WIDEN(from, to) \
	VPMOVZXDQ from(SI), Y3; \
	VPMULUDQ  Y3, Y2, Y4;   \
	VPMULUDQ  Y3, Y1, Y3;   \
	VPSLLQ    $32, Y4, Y4;  \
	VPADDQ    Y0, Y3, Y3;   \
	VPADDQ    Y4, Y3, Y3;   \
	VMOVDQU   Y3, to(DI)

// func widenSIMD(dst []int64, src []uint32, base int64, step uint64)
TEXT ·widenSIMD(SB), NOSPLIT, $0-64
	MOVQ         dst_base+0(FP), DI
	MOVQ         src_base+24(FP), SI
	MOVQ         src_len+32(FP), CX
	VPBROADCASTQ base+48(FP), Y0
	VPBROADCASTQ step+56(FP), Y1
	VPSRLQ       $32, Y1, Y2

loop:
	WIDEN(0, 0)
	WIDEN(16, 32)
	ADDQ $32, SI
	ADDQ $64, DI
	SUBQ $8, CX
	JNZ  loop
	VZEROUPPER
	RET

// func narrowSIMD(dst []uint32, src []int64, base int64, shift uint64, factor uint32)
TEXT ·narrowSIMD(SB), NOSPLIT, $0-68
	MOVQ         dst_base+0(FP), DI
	MOVQ         src_base+24(FP), SI
	MOVQ         src_len+32(FP), CX
	VPBROADCASTQ base+48(FP), Y0
	VPBROADCASTQ shift+56(FP), Y1
	MOVL         factor+64(FP), AX
	VMOVD        AX, X2
	VPBROADCASTD X2, Y2

loop:
	VMOVDQU (SI), Y3
	VMOVDQU 32(SI), Y4
	VPSUBQ  Y0, Y3, Y3
	VPSUBQ  Y0, Y4, Y4
	VPSRLVQ Y1, Y3, Y3
	VPSRLVQ Y1, Y4, Y4
	VSHUFPS $0x88, Y4, Y3, Y3
	VPERMQ  $0xD8, Y3, Y3
	VPMULLD Y2, Y3, Y3
	VMOVDQU Y3, (DI)
	ADDQ    $64, SI
	ADDQ    $32, DI
	SUBQ    $8, CX
	JNZ     loop
	VZEROUPPER
	RET

// A value is in range when value-lo, taken as unsigned, is at most the span.
#define WITHIN32(at, to) VMOVDQU at(SI), to; VPSUBD Y0, to, to; VPMINUD Y1, to, Y15; VPCMPEQD Y15, to, to

// func markBetween32SIMD(mask []uint64, values []uint32, lo, span uint32)
TEXT ·markBetween32SIMD(SB), NOSPLIT, $0-56
	MOVQ         mask_base+0(FP), DI
	MOVQ         mask_len+8(FP), CX
	MOVQ         values_base+24(FP), SI
	MOVL         lo+48(FP), AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	MOVL         span+52(FP), AX
	VMOVD        AX, X1
	VPBROADCASTD X1, Y1
	SHLQ         $1, CX

	// Packing works within each half of a register; this order undoes that.
	MOVQ      $0x0703060205010400, AX
	VMOVQ     AX, X6
	VPMOVZXBD X6, Y6

loop:
	WITHIN32(0, Y2)
	WITHIN32(32, Y3)
	WITHIN32(64, Y4)
	WITHIN32(96, Y5)
	VPACKSSDW Y3, Y2, Y2
	VPACKSSDW Y5, Y4, Y4
	VPACKSSWB Y4, Y2, Y2
	VPERMD    Y2, Y6, Y2
	VPMOVMSKB Y2, AX
	ORL       AX, (DI)
	ADDQ      $128, SI
	ADDQ      $4, DI
	DECQ      CX
	JNZ       loop
	VZEROUPPER
	RET

#define OUTSIDE64(at, to) VMOVDQU at(SI), Y2; VPSUBQ Y0, Y2, Y2; VPCMPGTQ Y1, Y2, Y2; VMOVMSKPD Y2, to

// func markBetween64SIMD(mask []uint64, values []int64, lo, span int64)
TEXT ·markBetween64SIMD(SB), NOSPLIT, $0-64
	MOVQ mask_base+0(FP), DI
	MOVQ mask_len+8(FP), CX
	MOVQ values_base+24(FP), SI
	SHLQ $3, CX

	// Flipping both sign bits turns the signed comparison into an unsigned one.
	MOVQ         lo+48(FP), AX
	BTCQ         $63, AX
	VMOVQ        AX, X0
	VPBROADCASTQ X0, Y0
	MOVQ         span+56(FP), AX
	BTCQ         $63, AX
	VMOVQ        AX, X1
	VPBROADCASTQ X1, Y1

loop:
	OUTSIDE64(0, AX)
	OUTSIDE64(32, BX)
	SHLL $4, BX
	ORL  BX, AX
	NOTL AX
	ORB  AX, (DI)
	ADDQ $64, SI
	INCQ DI
	DECQ CX
	JNZ  loop
	VZEROUPPER
	RET

// Finds, in 32 bytes, the quotes and all the bytes that call for quoting.
#define FIND(at, quotes, specials) \
	VMOVDQU   at(R11), Y4; \
	VPCMPEQB  Y4, Y0, Y5;  \
	VPCMPEQB  Y4, Y1, Y6;  \
	VPCMPEQB  Y4, Y2, Y7;  \
	VPCMPEQB  Y4, Y3, Y4;  \
	VPOR      Y5, Y7, Y5;  \
	VPOR      Y5, Y4, Y5;  \
	VPMOVMSKB Y6, quotes;  \
	VPMOVMSKB Y5, specials

// func classifyQuotingSIMD(dst []Quoting, spans []vector.Span, data []byte, delimiter, quote byte) int
TEXT ·classifyQuotingSIMD(SB), NOSPLIT, $0-88
	MOVQ         dst_base+0(FP), DI
	MOVQ         spans_base+24(FP), SI
	MOVQ         data_base+48(FP), R8
	MOVQ         data_cap+64(FP), R9
	SUBQ         $64, R9
	VPBROADCASTB delimiter+72(FP), Y0
	VPBROADCASTB quote+73(FP), Y1
	MOVL         $10, AX
	VMOVD        AX, X2
	VPBROADCASTB X2, Y2
	MOVL         $13, AX
	VMOVD        AX, X3
	VPBROADCASTB X3, Y3
	XORQ         CX, CX

value:
	CMPQ  CX, spans_len+32(FP)
	JGE   done
	MOVL  (SI)(CX*8), R11
	MOVL  4(SI)(CX*8), R10
	CMPQ  R10, R9
	JGT   done
	XORL  R12, R12         // the result
	SUBQ  R11, R10         // the bytes left
	JLT   done
	SETEQ R12
	ADDQ  R8, R11

block:
	FIND(0, AX, BX)
	FIND(32, DX, R13)
	SHLQ    $32, DX
	ORQ     DX, AX
	SHLQ    $32, R13
	ORQ     R13, BX
	MOVL    $64, DX
	CMPQ    R10, DX
	CMOVQLT R10, DX
	BZHIQ   DX, BX, BX
	SETNE   BX
	ORL     BX, R12
	BZHIQ   DX, AX, AX
	NEGQ    AX
	SBBL    AX, AX
	ANDL    $3, AX
	ORL     AX, R12
	ADDQ    $64, R11
	SUBQ    $64, R10
	JGT     block

	MOVB R12, (DI)(CX*1)
	INCQ CX
	JMP  value

done:
	MOVQ CX, ret+80(FP)
	VZEROUPPER
	RET

// func findTripleSIMD(starts []byte, toSecond, toThird int, first, second, third byte) int
TEXT ·findTripleSIMD(SB), NOSPLIT, $0-56
	MOVQ         starts_base+0(FP), SI
	MOVQ         starts_len+8(FP), CX
	MOVQ         toSecond+24(FP), R8
	MOVQ         toThird+32(FP), R9
	ADDQ         SI, R8
	ADDQ         SI, R9
	VPBROADCASTB first+40(FP), Y0
	VPBROADCASTB second+41(FP), Y1
	VPBROADCASTB third+42(FP), Y2
	XORQ         DX, DX

loop:
	VPCMPEQB  (SI)(DX*1), Y0, Y3
	VPCMPEQB  (R8)(DX*1), Y1, Y4
	VPCMPEQB  (R9)(DX*1), Y2, Y5
	VPAND     Y3, Y4, Y3
	VPAND     Y3, Y5, Y3
	VPMOVMSKB Y3, AX
	TESTL     AX, AX
	JNZ       found
	ADDQ      $32, DX
	CMPQ      DX, CX
	JLT       loop
	JMP       done

found:
	BSFL AX, AX
	ADDQ AX, DX

done:
	MOVQ DX, ret+48(FP)
	VZEROUPPER
	RET
