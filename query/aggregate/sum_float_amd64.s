#include "go_asm.h"
#include "textflag.h"

// func addUsualBMI(groups []bins, ids []uint32, keys []int64) int
TEXT ·addUsualBMI(SB), NOSPLIT, $0-80
	MOVQ  groups_base+0(FP), DI
	MOVQ  ids_base+24(FP), R8
	MOVQ  keys_base+48(FP), SI
	MOVQ  keys_len+56(FP), R9
	XORQ  CX, CX
	MOVL  $52, R13
	TESTQ R9, R9
	JZ    done

term:
	MOVQ    (SI)(CX*8), AX
	CQO                         // the sign
	XORQ    DX, AX
	SHRXQ   R13, AX, R10
	CMPL    R10, $const_notFinite
	JEQ     done
	SUBL    $1, R10
	ADCL    $0, R10             // the position
	SHLXQ   R13, R10, BX
	MOVL    (R8)(CX*4), R11
	IMUL3Q  $bins__size, R11, R11
	MOVL    bins_top(DI)(R11*1), R12
	RORXL   $6, R10, R14
	ANDL    $63, R14
	STC
	SBBL    R14, R12            // how far below the top
	SUBQ    BX, AX              // the word
	CMOVLEQ AX, R12
	CMPL    R12, $1
	JHI     done
	SHLL    $4, R12
	ADDQ    R12, R11
	SHLXQ   R10, AX, BX
	NOTL    R10
	SHRQ    $1, AX
	SHRXQ   R10, AX, AX

	// To subtract a digit, add its complement and the carry that the sign leaves.
	XORQ DX, AX
	XORQ DX, BX
	BTQ  $0, DX
	ADCQ AX, (bins_sums+8)(DI)(R11*1)
	ADCQ DX, bins_sums(DI)(R11*1)
	BTQ  $0, DX
	ADCQ BX, (bins_sums+24)(DI)(R11*1)
	ADCQ DX, (bins_sums+16)(DI)(R11*1)
	INCQ CX
	CMPQ CX, R9
	JLT  term

done:
	MOVQ CX, ret+72(FP)
	RET
