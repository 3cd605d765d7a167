#include "textflag.h"

#define SPLAT(x, y) \
	VMOVD        AX, x; \
	VPBROADCASTB x, y

// MASK stores the bits of the word in Y0 and Y1 whose bytes equal those of wanted.
#define MASK(wanted, offset) \
	VPCMPEQB  Y0, wanted, Y2; \
	VPCMPEQB  Y1, wanted, Y3; \
	VPMOVMSKB Y2, AX;         \
	VPMOVMSKB Y3, BX;         \
	SHLQ      $32, BX;        \
	ORQ       BX, AX;         \
	MOVQ      AX, offset(DI)

// func classifyAVX2(dst []marks, text []byte, quote, separator byte) (ascii bool)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-57
	MOVQ    dst_base+0(FP), DI
	MOVQ    dst_len+8(FP), CX
	MOVQ    text_base+24(FP), SI
	MOVBLZX quote+48(FP), AX
	SPLAT(X4, Y4)
	MOVBLZX separator+49(FP), AX
	SPLAT(X5, Y5)
	MOVL    $10, AX
	SPLAT(X6, Y6)
	MOVL    $13, AX
	SPLAT(X7, Y7)
	VPXOR   Y8, Y8, Y8
	TESTQ   CX, CX
	JZ      done

word:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VPOR    Y0, Y1, Y2
	VPOR    Y2, Y8, Y8
	MASK(Y4, 0)
	MASK(Y5, 8)
	MASK(Y6, 16)
	MASK(Y7, 24)
	ADDQ    $64, SI
	ADDQ    $32, DI
	DECQ    CX
	JNZ     word

done:
	VPMOVMSKB Y8, AX
	TESTL     AX, AX
	SETEQ     ascii+56(FP)
	VZEROUPPER
	RET

#define POSITION(offset) \
	TZCNTQ AX, BX; \
	BLSRQ  AX, AX; \
	ADDL   DX, BX; \
	MOVL   BX, offset(R9)

#define FOUR(offset) \
	POSITION(offset);   \
	POSITION(offset+4); \
	POSITION(offset+8); \
	POSITION(offset+12)

// Positions are written twelve at a time whether or not there are so many, which
// costs less than a mispredicted branch. The next word overwrites the surplus.
//
// func flattenBMI(dst []uint32, masks []uint64, base uint32, text []byte) (n int)
TEXT ·flattenBMI(SB), NOSPLIT, $0-88
	MOVQ  dst_base+0(FP), DI
	MOVQ  masks_base+24(FP), SI
	MOVQ  masks_len+32(FP), CX
	MOVL  base+48(FP), DX
	MOVQ  text_base+56(FP), R13
	XORQ  R8, R8
	TESTQ CX, CX
	JZ    done

word:
	PREFETCHT1 4096(R13)(DX*1)
	MOVQ    (SI), AX
	LEAQ    (DI)(R8*4), R9
	POPCNTQ AX, BX
	ADDQ    BX, R8

twelve:
	FOUR(0)
	FOUR(16)
	FOUR(32)
	ADDQ  $48, R9
	TESTQ AX, AX
	JNZ   twelve
	ADDQ  $8, SI
	ADDL  $64, DX
	DECQ  CX
	JNZ   word

done:
	MOVQ R8, n+80(FP)
	RET

// Two adjacent ends, loaded as one word, are a span once the first has been incremented.
//
// func betweenByFours(dst []vector.Span, ends []uint32, stride int) (anyEmpty bool)
TEXT ·betweenByFours(SB), NOSPLIT, $0-57
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         ends_base+24(FP), SI
	MOVQ         stride+48(FP), DX
	SHLQ         $2, DX
	LEAQ         (DX)(DX*2), BX
	MOVL         $1, AX
	VMOVQ        AX, X4
	VPBROADCASTQ X4, Y4
	VPXOR        Y5, Y5, Y5

four:
	VMOVQ       (SI), X0
	VMOVHPS     (SI)(DX*1), X0, X0
	VMOVQ       (SI)(DX*2), X1
	VMOVHPS     (SI)(BX*1), X1, X1
	VINSERTI128 $1, X1, Y0, Y0
	VPADDD      Y4, Y0, Y0
	VMOVDQU     Y0, (DI)
	VPSHUFD     $0xb1, Y0, Y1
	VPCMPEQD    Y0, Y1, Y1
	VPOR        Y1, Y5, Y5
	LEAQ        (SI)(DX*4), SI
	ADDQ        $32, DI
	SUBQ        $4, CX
	JNZ         four

	VPTEST Y5, Y5
	SETNE  anyEmpty+56(FP)
	VZEROUPPER
	RET
