#include "textflag.h"

#define SPLAT(value, to) MOVL $value, AX; VMOVD AX, X0; VPBROADCASTB X0, to

// func hasEscapesSIMD(text []byte) bool
TEXT ·hasEscapesSIMD(SB), NOSPLIT, $0-25
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), CX
	SPLAT(0x20, Y4)
	SPLAT(0x22, Y5)
	SPLAT(0x5C, Y6)

loop:
	VMOVDQU  (SI), Y0
	VPSUBUSB Y0, Y4, Y1
	VPCMPEQB Y0, Y5, Y2
	VPCMPEQB Y0, Y6, Y3
	VPOR     Y1, Y2, Y2
	VPOR     Y2, Y3, Y3
	VPTEST   Y3, Y3
	JNZ      done
	ADDQ     $32, SI
	SUBQ     $32, CX
	JNZ      loop

done:
	SETNE ret+24(FP)
	VZEROUPPER
	RET
