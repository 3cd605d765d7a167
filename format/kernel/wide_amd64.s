#include "textflag.h"

// These kernels need AVX-512. Lengths are positive multiples of a loop's stride.

// Combines the eight lanes of Z0 into AX.
#define REDUCE(op) \
	VSHUFI64X2 $0x4E, Z0, Z0, Z1; \
	op         Z1, Z0, Z0;        \
	VPERMQ     $0x4E, Z0, Z1;     \
	op         Z1, Z0, Z0;        \
	VPERMQ     $0xB1, Z0, Z1;     \
	op         Z1, Z0, Z0;        \
	VMOVQ      X0, AX

// func minMaxWide(values []int64) (least, greatest int64)
TEXT ·minMaxWide(SB), NOSPLIT, $0-40
	MOVQ      values_base+0(FP), SI
	MOVQ      values_len+8(FP), CX
	VMOVDQU64 -64(SI)(CX*8), Z0 // the last eight, which the loop may leave
	VMOVDQA64 Z0, Z2
	VMOVDQA64 Z0, Z3
	VMOVDQA64 Z0, Z4
	SHRQ      $4, CX
	JZ        done

loop:
	VMOVDQU64 (SI), Z5
	VMOVDQU64 64(SI), Z6
	VPMINSQ   Z5, Z0, Z0
	VPMINSQ   Z6, Z2, Z2
	VPMAXSQ   Z5, Z3, Z3
	VPMAXSQ   Z6, Z4, Z4
	ADDQ      $128, SI
	DECQ      CX
	JNZ       loop

done:
	VPMINSQ Z2, Z0, Z0
	REDUCE(VPMINSQ)
	MOVQ    AX, least+24(FP)
	VPMAXSQ Z3, Z4, Z0
	REDUCE(VPMAXSQ)
	MOVQ    AX, greatest+32(FP)
	VZEROUPPER
	RET

#define MARK_SIXTEEN(n, k) VMOVDQU32 (n*64)(SI), Z2; VPSUBD Z0, Z2, Z2; VPCMPUD $2, Z1, Z2, k

// func markBetween32Wide(mask []uint64, values []uint32, lo, span uint32)
TEXT ·markBetween32Wide(SB), NOSPLIT, $0-56
	MOVQ         mask_base+0(FP), DI
	MOVQ         mask_len+8(FP), CX
	MOVQ         values_base+24(FP), SI
	MOVL         lo+48(FP), AX
	VPBROADCASTD AX, Z0
	MOVL         span+52(FP), AX
	VPBROADCASTD AX, Z1

loop:
	MARK_SIXTEEN(0, K1)
	MARK_SIXTEEN(1, K2)
	MARK_SIXTEEN(2, K3)
	MARK_SIXTEEN(3, K4)
	KUNPCKWD K1, K2, K1
	KUNPCKWD K3, K4, K3
	KUNPCKDQ K1, K3, K1
	KMOVQ    K1, AX
	ORQ      AX, (DI)
	ADDQ     $256, SI
	ADDQ     $8, DI
	DECQ     CX
	JNZ      loop
	VZEROUPPER
	RET

// func runningSumWide(values []int64)
TEXT ·runningSumWide(SB), NOSPLIT, $0-24
	MOVQ         values_base+0(FP), SI
	MOVQ         values_len+8(FP), CX
	VPXORQ       Z3, Z3, Z3
	VPXORQ       Z4, Z4, Z4 // the sum so far, in every lane
	MOVL         $7, AX
	VPBROADCASTQ AX, Z5

loop:
	VMOVDQU64 (SI), Z0
	VALIGNQ   $7, Z3, Z0, Z1
	VPADDQ    Z1, Z0, Z0
	VALIGNQ   $6, Z3, Z0, Z1
	VPADDQ    Z1, Z0, Z0
	VALIGNQ   $4, Z3, Z0, Z1
	VPADDQ    Z1, Z0, Z0
	VPERMQ    Z0, Z5, Z1
	VPADDQ    Z4, Z0, Z0
	VPADDQ    Z1, Z4, Z4
	VMOVDQU64 Z0, (SI)
	ADDQ      $64, SI
	SUBQ      $8, CX
	JNZ       loop
	VZEROUPPER
	RET

// Adds eight values to the sums in Z4 to Z7, and their magnitudes to Z8.
#define SUM_EIGHT(n) \
	VPMOVZXDQ  (n*32)(DI), Z0; \
	VMOVDQU64  (n*64)(SI), Z1; \
	VPCMPEQQ   Z0, Z10, K1;    \
	VPCMPEQQ   Z0, Z11, K2;    \
	VPCMPEQQ   Z0, Z12, K3;    \
	VPADDQ     Z1, Z4, K1, Z4; \
	VPADDQ     Z1, Z5, K2, Z5; \
	VPADDQ     Z1, Z6, K3, Z6; \
	VPADDQ     Z1, Z7, Z7;     \
	VPSRAQ     $63, Z1, Z2;    \
	VPTERNLOGQ $0xF6, Z2, Z1, Z8

#define STORE(op, from, n) VMOVDQA64 from, Z0; REDUCE(op); MOVQ AX, (n*8)(BX)

// func sumGroupsWide(values []int64, ids []uint32, wanted *[3]int64, s *GroupSums)
TEXT ·sumGroupsWide(SB), NOSPLIT, $0-64
	MOVQ         values_base+0(FP), SI
	MOVQ         values_len+8(FP), CX
	MOVQ         ids_base+24(FP), DI
	MOVQ         wanted+48(FP), AX
	MOVQ         s+56(FP), BX
	VPBROADCASTQ (AX), Z10
	VPBROADCASTQ 8(AX), Z11
	VPBROADCASTQ 16(AX), Z12
	VPXORQ       Z4, Z4, Z4
	VPXORQ       Z5, Z5, Z5
	VPXORQ       Z6, Z6, Z6
	VPXORQ       Z7, Z7, Z7
	VPXORQ       Z8, Z8, Z8

loop:
	SUM_EIGHT(0)
	SUM_EIGHT(1)
	ADDQ $128, SI
	ADDQ $64, DI
	SUBQ $16, CX
	JNZ  loop
	STORE(VPADDQ, Z4, 0)
	STORE(VPADDQ, Z5, 1)
	STORE(VPADDQ, Z6, 2)
	STORE(VPADDQ, Z7, 3)
	STORE(VPORQ, Z8, 4)
	VZEROUPPER
	RET

// func listRowsWide(dst []uint32, mask []uint64)
TEXT ·listRowsWide(SB), NOSPLIT, $0-48
	MOVQ         dst_base+0(FP), DI
	MOVQ         mask_base+24(FP), SI
	MOVQ         mask_len+32(FP), CX
	SHLQ         $2, CX
	VPMOVZXBD    ·lanes(SB), Z0
	MOVL         $16, AX
	VPBROADCASTD AX, Z1

loop:
	MOVWLZX       (SI), AX
	KMOVW         AX, K1
	VMOVDQA32     Z0, Z2
	VPCOMPRESSD   Z0, K1, Z2
	VMOVDQU32     Z2, (DI)
	POPCNTL       AX, AX
	LEAQ          (DI)(AX*4), DI
	VPADDD        Z1, Z0, Z0
	ADDQ          $2, SI
	DECQ          CX
	JNZ           loop
	VZEROUPPER
	RET

// func appendDigitWide(numbers []uint32, digits []int64, base int64, radix uint32)
TEXT ·appendDigitWide(SB), NOSPLIT, $0-60
	MOVQ         numbers_base+0(FP), DI
	MOVQ         digits_base+24(FP), SI
	MOVQ         digits_len+32(FP), CX
	VPBROADCASTQ base+48(FP), Z0
	MOVL         radix+56(FP), AX
	VPBROADCASTD AX, Y1

loop:
	VMOVDQU64 (SI), Z2
	VPSUBQ    Z0, Z2, Z2
	VPMOVQD   Z2, Y2
	VPMULLD   (DI), Y1, Y3
	VPADDD    Y2, Y3, Y3
	VMOVDQU   Y3, (DI)
	ADDQ      $64, SI
	ADDQ      $32, DI
	SUBQ      $8, CX
	JNZ       loop
	VZEROUPPER
	RET

// func translateWide(dst, codes []uint32, table *[16]uint32)
TEXT ·translateWide(SB), NOSPLIT, $0-56
	MOVQ      dst_base+0(FP), DI
	MOVQ      codes_base+24(FP), SI
	MOVQ      codes_len+32(FP), CX
	MOVQ      table+48(FP), AX
	VMOVDQU32 (AX), Z0

loop:
	VMOVDQU32 (SI), Z1
	VPERMD    Z0, Z1, Z1
	VMOVDQU32 Z1, (DI)
	ADDQ      $64, SI
	ADDQ      $64, DI
	SUBQ      $16, CX
	JNZ       loop
	VZEROUPPER
	RET

// func lookUpWide(dst []vector.Span, codes []int64, table *[16]vector.Span)
TEXT ·lookUpWide(SB), NOSPLIT, $0-56
	MOVQ      dst_base+0(FP), DI
	MOVQ      codes_base+24(FP), SI
	MOVQ      codes_len+32(FP), CX
	MOVQ      table+48(FP), AX
	VMOVDQU64 (AX), Z0
	VMOVDQU64 64(AX), Z2

loop:
	VMOVDQU64 (SI), Z1
	VPERMI2Q  Z2, Z0, Z1
	VMOVDQU64 Z1, (DI)
	ADDQ      $64, SI
	ADDQ      $64, DI
	SUBQ      $8, CX
	JNZ       loop
	VZEROUPPER
	RET

// Applies op to xs and ys, and leaves the OR of the magnitudes of each in AX and BX.
#define ARITHMETIC(op) \
	VPXORQ    Z0, Z0, Z0;  \
	VPXORQ    Z5, Z5, Z5;  \
loop:                      \
	VMOVDQU64 (DX), Z2;    \
	VMOVDQU64 (SI), Z3;    \
	VPABSQ    Z2, Z4;      \
	VPORQ     Z4, Z0, Z0;  \
	VPABSQ    Z3, Z4;      \
	VPORQ     Z4, Z5, Z5;  \
	op        Z2, Z3, Z3;  \
	VMOVDQU64 Z3, (DI);    \
	ADDQ      $64, SI;     \
	ADDQ      $64, DX;     \
	ADDQ      $64, DI;     \
	SUBQ      $8, CX;      \
	JNZ       loop;        \
	REDUCE(VPORQ);         \
	MOVQ      AX, BX;      \
	VMOVDQA64 Z5, Z0;      \
	REDUCE(VPORQ);         \
	VZEROUPPER

// func addWide(out, xs, ys []int64) (xBits, yBits int64)
TEXT ·addWide(SB), NOSPLIT, $0-88
	MOVQ out_base+0(FP), DI
	MOVQ xs_base+24(FP), SI
	MOVQ xs_len+32(FP), CX
	MOVQ ys_base+48(FP), DX
	ARITHMETIC(VPADDQ)
	MOVQ AX, xBits+72(FP)
	MOVQ BX, yBits+80(FP)
	RET

// func subtractWide(out, xs, ys []int64) (xBits, yBits int64)
TEXT ·subtractWide(SB), NOSPLIT, $0-88
	MOVQ out_base+0(FP), DI
	MOVQ xs_base+24(FP), SI
	MOVQ xs_len+32(FP), CX
	MOVQ ys_base+48(FP), DX
	ARITHMETIC(VPSUBQ)
	MOVQ AX, xBits+72(FP)
	MOVQ BX, yBits+80(FP)
	RET

// func multiplyWide(out, xs, ys []int64) (xBits, yBits int64)
TEXT ·multiplyWide(SB), NOSPLIT, $0-88
	MOVQ out_base+0(FP), DI
	MOVQ xs_base+24(FP), SI
	MOVQ xs_len+32(FP), CX
	MOVQ ys_base+48(FP), DX
	ARITHMETIC(VPMULLQ)
	MOVQ AX, xBits+72(FP)
	MOVQ BX, yBits+80(FP)
	RET
