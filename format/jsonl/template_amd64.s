#include "go_asm.h"
#include "textflag.h"

#define SPLAT(c, x, y) MOVL $c, AX; VMOVD AX, x; VPBROADCASTB x, y

// func matchAVX2(p *page, steps []step, data []byte, row, at, limit int) (rows, end int)
//
// SI data, DI position, R8 step, R9 end of steps, R10 the row's span in column 0,
// R11 bytes between columns, R12 page.strings, R13 row, DX column, R15 start of the line.
TEXT ·matchAVX2(SB), NOSPLIT, $0-96
	SPLAT(0x22, X10, Y10) // quote
	SPLAT(0x5c, X11, Y11) // backslash
	SPLAT(0x1f, X12, Y12) // the last control character
	SPLAT(0x46, X13, Y13) // moves '9' to the greatest signed byte
	SPLAT(0x76, X14, Y14) // and '0' to here
	MOVQ  p+0(FP), AX
	MOVQ  row+56(FP), R13
	MOVQ  page_spans(AX), R10
	LEAQ  (R10)(R13*8), R10
	MOVQ  page_stride(AX), R11
	SHLQ  $3, R11
	MOVQ  page_strings(AX), R12
	MOVQ  steps_len+16(FP), R9
	IMULQ $step__size, R9
	ADDQ  steps_base+8(FP), R9
	MOVQ  data_base+32(FP), SI
	MOVQ  at+64(FP), DI

line:
	MOVQ DI, R15
	MOVQ p+0(FP), AX
	CMPQ R13, (page_starts+8)(AX)
	JGE  done
	CMPQ DI, limit+72(FP)
	JGE  done
	MOVQ page_starts(AX), AX
	MOVL DI, (AX)(R13*4)
	MOVQ steps_base+8(FP), R8

fixed:
	VMOVDQU   (SI)(DI*1), Y0
	VPCMPEQB  step_text(R8), Y0, Y0
	VPMOVMSKB Y0, AX
	ANDNL     step_mask(R8), AX, AX
	JNZ       done
	MOVL      step_length(R8), AX
	ADDQ      AX, DI
	MOVQ      step_column(R8), DX
	TESTQ     DX, DX
	JS        next
	MOVBLZX   (SI)(DI*1), AX
	CMPB      AX, $0x22
	JNE       unquoted
	INCQ      DI
	MOVQ      DI, BX

quoted:
	VMOVDQU   (SI)(DI*1), Y0
	VPCMPEQB  Y10, Y0, Y1
	VPCMPEQB  Y11, Y0, Y2
	VPMINUB   Y12, Y0, Y3
	VPCMPEQB  Y3, Y0, Y3
	VPOR      Y1, Y2, Y1
	VPOR      Y1, Y3, Y1
	VPMOVMSKB Y1, AX
	TZCNTL    AX, AX
	JCC       closed
	ADDQ      $32, DI
	JMP       quoted

closed:
	ADDQ  AX, DI
	CMPB  (SI)(DI*1), $0x22
	JNE   done
	MOVB  $1, (R12)(DX*1)
	IMULQ R11, DX
	MOVL  BX, (R10)(DX*1)
	MOVL  DI, 4(R10)(DX*1)
	INCQ  DI
	JMP   next

unquoted:
	MOVQ DI, BX
	CMPB AX, $0x39
	JHI  word
	CMPB AX, $0x2d
	JNE  digits
	INCQ DI

digits:
	VPADDB    (SI)(DI*1), Y13, Y0
	VPCMPGTB  Y0, Y14, Y0
	VPMOVMSKB Y0, CX // the bytes that are not digits
	TZCNTL    CX, AX
	JLS       done   // all are digits, or none
	CMPL      AX, $1
	JEQ       point
	CMPB      (SI)(DI*1), $0x30
	JEQ       done

point:
	LEAQ   (DI)(AX*1), R14
	CMPB   (SI)(R14*1), $0x2e
	JEQ    fraction
	MOVQ   R14, DI
	JMP    store

fraction:
	BLSRL  CX, CX
	TZCNTL CX, CX
	JCS    done
	INCL   AX
	CMPL   AX, CX
	JEQ    done
	ADDQ   CX, DI
	JMP    store

word:
	MOVL (SI)(DI*1), AX
	ADDQ $4, DI
	CMPL AX, $0x6c6c756e // null, whose span is zero already
	JEQ  next
	CMPL AX, $0x65757274 // true
	JEQ  store
	CMPL AX, $0x736c6166 // fals
	JNE  done
	CMPB (SI)(DI*1), $0x65
	JNE  done
	INCQ DI

store:
	IMULQ R11, DX
	MOVL  BX, (R10)(DX*1)
	MOVL  DI, 4(R10)(DX*1)

next:
	ADDQ $step__size, R8
	CMPQ R8, R9
	JCS  fixed
	INCQ R13
	ADDQ $8, R10
	JMP  line

done:
	VZEROUPPER
	MOVQ R13, rows+80(FP)
	MOVQ R15, end+88(FP)
	RET
