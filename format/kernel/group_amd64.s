#include "textflag.h"

// These are the kernels of wide_amd64.s for AVX2. Lengths are positive multiples of a loop's stride.

// Combines the four lanes of a register into AX.
#define REDUCE(op, from) \
	VPERMQ $0x4E, from, Y1; \
	op     Y1, from, Y0;    \
	VPERMQ $0xB1, Y0, Y1;   \
	op     Y1, Y0, Y0;      \
	VMOVQ  X0, AX

#define ADD_GROUP(id, sum) VPCMPEQQ Y0, id, Y2; VPAND Y1, Y2, Y2; VPADDQ Y2, sum, sum
#define STORE(op, from, n) REDUCE(op, from); MOVQ AX, (n*8)(BX)

// func sumGroupsSIMD(values []int64, ids []uint32, wanted *[3]int64, s *GroupSums)
TEXT ·sumGroupsSIMD(SB), NOSPLIT, $0-64
	MOVQ         values_base+0(FP), SI
	MOVQ         values_len+8(FP), CX
	MOVQ         ids_base+24(FP), DI
	MOVQ         wanted+48(FP), AX
	MOVQ         s+56(FP), BX
	VPBROADCASTQ (AX), Y10
	VPBROADCASTQ 8(AX), Y11
	VPBROADCASTQ 16(AX), Y12
	VPXOR        Y4, Y4, Y4
	VPXOR        Y5, Y5, Y5
	VPXOR        Y6, Y6, Y6
	VPXOR        Y7, Y7, Y7
	VPXOR        Y8, Y8, Y8
	VPXOR        Y9, Y9, Y9

loop:
	VPMOVZXDQ (DI), Y0
	VMOVDQU   (SI), Y1
	ADD_GROUP(Y10, Y4)
	ADD_GROUP(Y11, Y5)
	ADD_GROUP(Y12, Y6)
	VPADDQ    Y1, Y7, Y7
	VPCMPGTQ  Y1, Y9, Y2
	VPXOR     Y1, Y2, Y2
	VPOR      Y2, Y8, Y8
	ADDQ      $32, SI
	ADDQ      $16, DI
	SUBQ      $4, CX
	JNZ       loop
	STORE(VPADDQ, Y4, 0)
	STORE(VPADDQ, Y5, 1)
	STORE(VPADDQ, Y6, 2)
	STORE(VPADDQ, Y7, 3)
	STORE(VPOR, Y8, 4)
	VZEROUPPER
	RET

// func appendDigitSIMD(numbers []uint32, digits []int64, base int64, radix uint32)
TEXT ·appendDigitSIMD(SB), NOSPLIT, $0-60
	MOVQ         numbers_base+0(FP), DI
	MOVQ         digits_base+24(FP), SI
	MOVQ         digits_len+32(FP), CX
	MOVQ         base+48(FP), AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	MOVL         radix+56(FP), AX
	VMOVD        AX, X1
	VPBROADCASTD X1, Y1

loop:
	VMOVDQU (SI), Y2
	VSHUFPS $0x88, 32(SI), Y2, Y2
	VPERMQ  $0xD8, Y2, Y2
	VPSUBD  Y0, Y2, Y2
	VPMULLD (DI), Y1, Y3
	VPADDD  Y2, Y3, Y3
	VMOVDQU Y3, (DI)
	ADDQ    $64, SI
	ADDQ    $32, DI
	SUBQ    $8, CX
	JNZ     loop
	VZEROUPPER
	RET

// func translateSIMD(dst, codes []uint32, table *[16]uint32)
// It uses only the first eight entries.
TEXT ·translateSIMD(SB), NOSPLIT, $0-56
	MOVQ    dst_base+0(FP), DI
	MOVQ    codes_base+24(FP), SI
	MOVQ    codes_len+32(FP), CX
	MOVQ    table+48(FP), AX
	VMOVDQU (AX), Y0

loop:
	VMOVDQU (SI), Y1
	VPERMD  Y0, Y1, Y1
	VMOVDQU Y1, (DI)
	ADDQ    $32, SI
	ADDQ    $32, DI
	SUBQ    $8, CX
	JNZ     loop
	VZEROUPPER
	RET

#define OR_MAGNITUDE(x, all) VPCMPGTQ x, Y9, Y4; VPXOR x, Y4, Y5; VPSUBQ Y4, Y5, Y5; VPOR Y5, all, all

// AVX2 multiplies only 32 bits by 32, so a product is put together from three.
#define MULTIPLY(y, x, to) \
	VPSRLQ   $32, x, Y4;  \
	VPSRLQ   $32, y, Y5;  \
	VPMULUDQ y, Y4, Y4;   \
	VPMULUDQ x, Y5, Y5;   \
	VPADDQ   Y5, Y4, Y4;  \
	VPSLLQ   $32, Y4, Y4; \
	VPMULUDQ y, x, to;    \
	VPADDQ   Y4, to, to

// Applies op to xs and ys, and leaves the OR of the magnitudes of each in AX and BX.
#define ARITHMETIC(op) \
	VPXOR   Y6, Y6, Y6;   \
	VPXOR   Y7, Y7, Y7;   \
	VPXOR   Y9, Y9, Y9;   \
loop:                     \
	VMOVDQU (DX), Y2;     \
	VMOVDQU (SI), Y3;     \
	OR_MAGNITUDE(Y2, Y6); \
	OR_MAGNITUDE(Y3, Y7); \
	op(Y2, Y3, Y3);       \
	VMOVDQU Y3, (DI);     \
	ADDQ    $32, SI;      \
	ADDQ    $32, DX;      \
	ADDQ    $32, DI;      \
	SUBQ    $4, CX;       \
	JNZ     loop;         \
	REDUCE(VPOR, Y6);     \
	MOVQ    AX, BX;       \
	REDUCE(VPOR, Y7);     \
	VZEROUPPER

#define ADD(y, x, to) VPADDQ y, x, to
#define SUBTRACT(y, x, to) VPSUBQ y, x, to

// func addSIMD(out, xs, ys []int64) (xBits, yBits int64)
TEXT ·addSIMD(SB), NOSPLIT, $0-88
	MOVQ out_base+0(FP), DI
	MOVQ xs_base+24(FP), SI
	MOVQ xs_len+32(FP), CX
	MOVQ ys_base+48(FP), DX
	ARITHMETIC(ADD)
	MOVQ AX, xBits+72(FP)
	MOVQ BX, yBits+80(FP)
	RET

// func subtractSIMD(out, xs, ys []int64) (xBits, yBits int64)
TEXT ·subtractSIMD(SB), NOSPLIT, $0-88
	MOVQ out_base+0(FP), DI
	MOVQ xs_base+24(FP), SI
	MOVQ xs_len+32(FP), CX
	MOVQ ys_base+48(FP), DX
	ARITHMETIC(SUBTRACT)
	MOVQ AX, xBits+72(FP)
	MOVQ BX, yBits+80(FP)
	RET

// func multiplySIMD(out, xs, ys []int64) (xBits, yBits int64)
TEXT ·multiplySIMD(SB), NOSPLIT, $0-88
	MOVQ out_base+0(FP), DI
	MOVQ xs_base+24(FP), SI
	MOVQ xs_len+32(FP), CX
	MOVQ ys_base+48(FP), DX
	ARITHMETIC(MULTIPLY)
	MOVQ AX, xBits+72(FP)
	MOVQ BX, yBits+80(FP)
	RET
