#include "textflag.h"

// func dropNullsWide(dst, values []int64, nulls []bool) int
TEXT ·dropNullsWide(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ values_base+24(FP), SI
	MOVQ nulls_base+48(FP), BX
	XORQ CX, CX
	XORQ DX, DX

loop:
	VPMOVZXBQ     (BX)(CX*1), Z0
	VPTESTNMQ     Z0, Z0, K1
	VMOVDQU64     (SI)(CX*8), Z0
	VPCOMPRESSQ.Z Z0, K1, Z0
	VMOVDQU64     Z0, (DI)(DX*8)
	KMOVB         K1, AX
	POPCNTL       AX, AX
	ADDQ          AX, DX
	ADDQ          $8, CX
	CMPQ          CX, values_len+32(FP)
	JLT           loop
	MOVQ          DX, ret+72(FP)
	VZEROUPPER
	RET

// func markEmptyWide(flags []bool, spans []vector.Span) int
TEXT ·markEmptyWide(SB), NOSPLIT, $0-56
	MOVQ         flags_base+0(FP), DI
	MOVQ         spans_base+24(FP), SI
	MOVL         $1, AX
	VPBROADCASTB AX, X2
	XORQ         CX, CX
	XORQ         DX, DX

loop:
	VPROLQ     $32, (SI)(CX*8), Z0
	VPCMPEQQ   (SI)(CX*8), Z0, K1
	VMOVDQU8.Z X2, K1, X0
	VMOVQ      X0, (DI)(CX*1)
	KMOVB      K1, AX
	POPCNTL    AX, AX
	ADDQ       AX, DX
	ADDQ       $8, CX
	CMPQ       CX, spans_len+32(FP)
	JLT        loop
	MOVQ       DX, ret+48(FP)
	VZEROUPPER
	RET
