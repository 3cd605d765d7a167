#include "go_asm.h"
#include "textflag.h"

DATA constants<>+0(SB)/8, $8
DATA constants<>+8(SB)/8, $0x0909090909090909
DATA constants<>+16(SB)/8, $0x010a010a010a010a // weights of the digits in a pair
DATA constants<>+24(SB)/8, $0x0001006400010064 // of the pairs in a half
DATA constants<>+32(SB)/8, $10000
GLOBL constants<>(SB), RODATA|NOPTR, $40

// func shortByFours(s *numberScanner, out []int64, spans []vector.Span, data []byte) int
TEXT ·shortByFours(SB), NOSPLIT, $0-88
	MOVQ s+0(FP), BX
	MOVQ out_base+8(FP), DI
	MOVQ spans_base+32(FP), SI
	MOVQ spans_len+40(FP), CX
	MOVQ data_base+56(FP), DX
	ANDQ $-4, CX
	XORQ AX, AX

	VPBROADCASTQ constants<>+0(SB), Y14
	VPBROADCASTQ constants<>+16(SB), Y13
	VPBROADCASTQ constants<>+24(SB), Y12
	VPBROADCASTQ constants<>+32(SB), Y11
	VPBROADCASTQ data_len+64(FP), Y10
	VPBROADCASTQ numberScanner_pattern(BX), Y9
	VPBROADCASTQ numberScanner_wholeBytes(BX), Y8

	// Y7 is the greatest that each byte may be: 9, or 0 for the mark.
	VPBROADCASTQ numberScanner_markByte(BX), Y7
	VPBROADCASTQ constants<>+8(SB), Y0
	VPANDN       Y0, Y7, Y7

	// Y6 is the low half of each floor, from length 8 down to length 1.
	VMOVDQU numberScanner_floor+40(BX), Y0
	VSHUFPS $0x22, numberScanner_floor+8(BX), Y0, Y6
	VPERMQ  $0x72, Y6, Y6
	VPBROADCASTD numberScanner_floor(BX), Y5
	VPXOR   Y15, Y15, Y15

loop:
	CMPQ AX, CX
	JAE  done
	VMOVDQU  (SI)(AX*8), Y0
	VPSRLQ   $32, Y0, Y1         // ends
	VPSUBD   Y0, Y1, Y0
	VPBLENDD $0xaa, Y15, Y0, Y0  // lengths
	VPCMPGTQ Y14, Y0, Y2
	VPCMPGTQ Y1, Y14, Y3
	VPCMPGTQ Y10, Y1, Y1
	VPOR     Y2, Y3, Y2
	VPOR     Y2, Y1, Y1
	VPTEST   Y1, Y1
	JNZ      done

	MOVL        4(SI)(AX*8), R8
	MOVL        12(SI)(AX*8), R9
	MOVL        20(SI)(AX*8), R10
	MOVL        28(SI)(AX*8), R11
	VMOVQ       -8(DX)(R8*1), X1
	VMOVQ       -8(DX)(R10*1), X2
	VPINSRQ     $1, -8(DX)(R9*1), X1, X1
	VPINSRQ     $1, -8(DX)(R11*1), X2, X2
	VINSERTI128 $1, X2, Y1, Y1

	VPSUBQ    Y0, Y14, Y2        // bytes before the cell
	VPERMD    Y6, Y2, Y3
	VPCMPEQQ  Y15, Y0, Y0
	VPBLENDVB Y0, Y5, Y3, Y3
	VPBLENDD  $0xaa, Y15, Y3, Y3 // floors
	VPSLLQ    $3, Y2, Y2
	VPXOR     Y9, Y1, Y1
	VPSRLVQ   Y2, Y1, Y1
	VPSLLVQ   Y2, Y1, Y1         // digits
	VPSUBUSB  Y7, Y1, Y4

	// Close the gap that the mark leaves, and add the digits up.
	VPAND      Y8, Y1, Y2
	VPXOR      Y2, Y1, Y1
	VPSLLQ     $8, Y2, Y2
	VPOR       Y2, Y1, Y1
	VPMADDUBSW Y13, Y1, Y1
	VPMADDWD   Y12, Y1, Y1
	VPSRLQ     $32, Y1, Y2
	VPMULUDQ   Y11, Y1, Y1
	VPADDQ     Y2, Y1, Y1

	VPCMPGTQ Y1, Y3, Y3
	VPOR     Y3, Y4, Y4
	VPTEST   Y4, Y4
	JNZ      done
	VMOVDQU  Y1, (DI)(AX*8)
	ADDQ     $4, AX
	JMP      loop

done:
	VZEROUPPER
	MOVQ AX, ret+80(FP)
	RET
