#include "textflag.h"

DATA dates<>+0(SB)/8, $10
DATA dates<>+8(SB)/8, $0x2d30302d30303030  // "0000-00-"
DATA dates<>+16(SB)/8, $0x0009090009090909 // the greatest that each of those bytes may then be
DATA dates<>+24(SB)/8, $0x3030303030303030
DATA dates<>+32(SB)/8, $0x0909090909090909
DATA dates<>+40(SB)/8, $0x010a010a010a010a // weights of the digits in a pair
DATA dates<>+48(SB)/8, $0x0000000100100640 // of the century, the year and the month
DATA dates<>+56(SB)/8, $30400              // 16 times the first year in the table
DATA dates<>+64(SB)/8, $0x0000000f00000fff // the greatest month, and place in the table
DATA dates<>+72(SB)/8, $31
GLOBL dates<>(SB), RODATA|NOPTR, $80

// func datesByFours(out []int64, spans []vector.Span, data []byte) int
TEXT ·datesByFours(SB), NOSPLIT, $0-80
	MOVQ out_base+0(FP), DI
	MOVQ spans_base+24(FP), SI
	MOVQ spans_len+32(FP), CX
	MOVQ data_base+48(FP), DX
	LEAQ ·months(SB), BX
	ANDQ $-4, CX
	XORQ AX, AX

	VPBROADCASTQ dates<>+0(SB), Y14
	VPBROADCASTQ dates<>+8(SB), Y13
	VPBROADCASTQ dates<>+16(SB), Y12
	VPBROADCASTQ dates<>+24(SB), Y11
	VPBROADCASTQ dates<>+32(SB), Y10
	VPBROADCASTQ dates<>+40(SB), Y9
	VPBROADCASTQ dates<>+48(SB), Y8
	VPBROADCASTQ dates<>+56(SB), Y7
	VPBROADCASTQ dates<>+64(SB), Y6
	VPBROADCASTQ dates<>+72(SB), Y5
	VPBROADCASTQ data_len+56(FP), Y4

loop:
	CMPQ AX, CX
	JAE  done
	VMOVDQU  (SI)(AX*8), Y0
	VPSRLQ   $32, Y0, Y1 // ends
	VPSLLQ   $32, Y0, Y0
	VPSRLQ   $32, Y0, Y0
	VPSUBQ   Y0, Y1, Y0
	VPXOR    Y14, Y0, Y0
	VPCMPGTQ Y4, Y1, Y1
	VPOR     Y0, Y1, Y1
	VPTEST   Y1, Y1
	JNZ      done

	MOVL        (SI)(AX*8), R8
	MOVL        8(SI)(AX*8), R9
	MOVL        16(SI)(AX*8), R10
	MOVL        24(SI)(AX*8), R11
	VMOVQ       (DX)(R8*1), X0
	VMOVQ       (DX)(R10*1), X2
	VMOVHPS     (DX)(R9*1), X0, X0
	VMOVHPS     (DX)(R11*1), X2, X2
	VINSERTI128 $1, X2, Y0, Y0     // the first eight bytes
	VMOVQ       2(DX)(R8*1), X1
	VMOVQ       2(DX)(R10*1), X2
	VMOVHPS     2(DX)(R9*1), X1, X1
	VMOVHPS     2(DX)(R11*1), X2, X2
	VINSERTI128 $1, X2, Y1, Y1     // the last eight

	VPXOR      Y13, Y0, Y0
	VPXOR      Y11, Y1, Y1
	VPSUBUSB   Y12, Y0, Y3         // not zero if anything is wrong
	VPSRLQ     $8, Y0, Y2
	VPBLENDW   $0x44, Y2, Y0, Y0
	VPBLENDW   $0x88, Y1, Y0, Y0   // the eight digits
	VPSUBUSB   Y10, Y0, Y2
	VPOR       Y2, Y3, Y3
	VPMADDUBSW Y9, Y0, Y0
	VPSRLQ     $48, Y0, Y1         // days
	VPMADDWD   Y8, Y0, Y0
	VPSUBD     Y7, Y0, Y0
	VPANDN     Y0, Y6, Y2
	VPOR       Y2, Y3, Y3
	VPTEST     Y3, Y3
	JNZ        done

	VPSRLQ     $32, Y0, Y2
	VPSLLQ     $32, Y0, Y0
	VPSRLQ     $32, Y0, Y0
	VPADDQ     Y2, Y0, Y0
	VPCMPEQD   X3, X3, X3
	VPXOR      X2, X2, X2
	VPGATHERQD X3, (BX)(Y0*4), X2
	VPMOVSXDQ  X2, Y0
	VPAND      Y5, Y0, Y0          // lengths of the months
	VPCMPGTQ   Y0, Y1, Y0
	VPXOR      Y3, Y3, Y3
	VPCMPEQQ   Y3, Y1, Y3
	VPOR       Y0, Y3, Y3
	VPTEST     Y3, Y3
	JNZ        done
	VPSRAD     $5, X2, X2
	VPMOVSXDQ  X2, Y0
	VPADDQ     Y1, Y0, Y0
	VMOVDQU    Y0, (DI)(AX*8)
	ADDQ       $4, AX
	JMP        loop

done:
	VZEROUPPER
	MOVQ AX, ret+72(FP)
	RET
