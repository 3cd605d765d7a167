#include "textflag.h"

// func unsnappySIMD(dst, src []byte, written, read int, tags *[256]snappyTag) (nowWritten, nowRead int)
// It stops near the end of either buffer, and at a long literal or a copy that overlaps itself or is out of bounds.
TEXT ·unsnappySIMD(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), R8
	MOVQ dst_len+8(FP), R9
	LEAQ -64(R8)(R9*1), R9
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R10
	LEAQ -66(SI)(R10*1), R10
	MOVQ written+48(FP), DI
	ADDQ R8, DI
	ADDQ read+56(FP), SI
	MOVQ tags+64(FP), R11
	CMPQ SI, R10
	JGE  done
	MOVBLZX (SI), AX

	PCALIGN $32
element:
	CMPQ    DI, R9
	JGT     done
	LEAQ    (AX)(AX*1), BX
	MOVL    1(SI), CX
	ANDL    4(R11)(BX*8), CX
	ADDL    8(R11)(BX*8), CX  // the offset, which is 0 for a literal
	CMPL    CX, 12(R11)(BX*8)
	JCS     done
	MOVQ    DI, DX
	SUBQ    CX, DX
	CMPQ    DX, R8
	JLT     done
	MOVL    (R11)(BX*8), BX   // the length

	// The next tag is fetched for both kinds at once, since each element waits for it.
	MOVL    AX, R12
	SHRL    $2, R12
	ANDL    $3, AX
	LEAQ    1(SI), CX
	LEAQ    1(SI)(AX*1), R13
	LEAQ    2(SI)(R12*1), R14
	MOVBLZX 2(SI)(R12*1), R12
	TESTL   AX, AX
	MOVBLZX 1(SI)(AX*1), AX
	CMOVLEQ R12, AX
	CMOVQEQ CX, DX
	CMOVQEQ R14, R13
	MOVQ    R13, SI

	VMOVDQU (DX), Y0
	VMOVDQU 32(DX), Y1
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	ADDQ    BX, DI
	CMPQ    SI, R10
	JLT     element

done:
	SUBQ R8, DI
	SUBQ src_base+24(FP), SI
	MOVQ DI, nowWritten+72(FP)
	MOVQ SI, nowRead+80(FP)
	VZEROUPPER
	RET

// func doubleQuotesWide(dst, text []byte, quote byte) int
// Each byte is widened to a pair with a quote, and the quotes that follow no quote are squeezed out.
TEXT ·doubleQuotesWide(SB), NOSPLIT, $0-64
	MOVQ         dst_base+0(FP), DI
	MOVQ         text_base+24(FP), SI
	MOVQ         text_len+32(FP), CX
	VPBROADCASTB quote+48(FP), Z0
	VPSLLW       $8, Z0, Z1
	MOVQ         $0x5555555555555555, R8
	LEAQ         (R8)(R8*1), R9
	MOVL         $32, R10
	MOVQ         $-1, R11

block:
	MOVQ        CX, DX
	CMPQ        CX, R10
	CMOVQGT     R10, DX
	BZHIQ       DX, R11, AX
	KMOVD       AX, K1
	VMOVDQU8.Z  (SI), K1, Y2
	VPCMPEQB    Y0, Y2, K1, K2
	KMOVD       K2, AX
	VPMOVZXBW   Y2, Z2
	VPORQ       Z1, Z2, Z2
	PDEPQ       R9, AX, BX
	ORQ         R8, BX
	KMOVQ       BX, K3
	VPCOMPRESSB Z2, K3, Z2
	VMOVDQU8    Z2, (DI)
	POPCNTL     AX, AX
	ADDQ        DX, DI
	ADDQ        AX, DI
	ADDQ        DX, SI
	SUBQ        DX, CX
	JGT         block

	SUBQ dst_base+0(FP), DI
	MOVQ DI, ret+56(FP)
	VZEROUPPER
	RET

// func halveQuotesWide(dst, text []byte, quote byte) int
// It drops every second quote, and returns -1 if one of those does not follow a quote.
TEXT ·halveQuotesWide(SB), NOSPLIT, $0-64
	MOVQ         dst_base+0(FP), DI
	MOVQ         text_base+24(FP), SI
	MOVQ         text_len+32(FP), CX
	VPBROADCASTB quote+48(FP), Z0
	MOVQ         $0xAAAAAAAAAAAAAAAA, R8 // which of a block's quotes are second ones
	XORL         R9, R9                  // 1 if the last byte was a first quote
	MOVL         $64, R10
	MOVQ         $-1, R11

block:
	MOVQ        CX, DX
	CMPQ        CX, R10
	CMOVQGT     R10, DX
	BZHIQ       DX, R11, R12
	KMOVQ       R12, K1
	VMOVDQU8.Z  (SI), K1, Z2
	VPCMPEQB    Z0, Z2, K1, K2
	KMOVQ       K2, AX
	SHRXQ       R9, R8, BX
	PDEPQ       AX, BX, BX
	XORQ        BX, AX
	LEAQ        (R9)(AX*2), R13
	CMPQ        R13, BX
	JNE         unpaired
	SHRQ        $63, AX
	MOVQ        AX, R9
	XORQ        BX, R12
	KMOVQ       R12, K3
	VPCOMPRESSB Z2, K3, Z2
	VMOVDQU8    Z2, (DI)
	POPCNTQ     R12, R12
	ADDQ        R12, DI
	ADDQ        DX, SI
	SUBQ        DX, CX
	JGT         block

	SUBQ dst_base+0(FP), DI
	MOVQ DI, ret+56(FP)
	VZEROUPPER
	RET

unpaired:
	MOVQ $-1, ret+56(FP)
	VZEROUPPER
	RET

// Values lie far apart in a row-wise block or a dictionary, so each loop fetches the one that it will reach in 12 turns.
#define FETCH_AHEAD(spans, i, last, data) \
	LEAQ       12(i), AX;         \
	CMPQ       AX, last;          \
	CMOVQGT    last, AX;          \
	MOVL       (spans)(AX*8), AX; \
	PREFETCHT0 (data)(AX*1);      \
	PREFETCHT0 64(data)(AX*1)

// func classifyQuotingWide(dst []Quoting, spans []vector.Span, data []byte, specials *[64]byte, quote byte) int
// A byte is special if the table has it at the place of its low six bits. It stops at a span that is out of bounds.
TEXT ·classifyQuotingWide(SB), NOSPLIT, $0-96
	MOVQ         dst_base+0(FP), DI
	MOVQ         spans_base+24(FP), SI
	MOVQ         spans_len+32(FP), R14
	DECQ         R14
	MOVQ         data_base+48(FP), R8
	MOVQ         data_cap+64(FP), R9
	MOVQ         specials+72(FP), AX
	VMOVDQU8     (AX), Z0
	VPBROADCASTB quote+80(FP), Z1
	MOVQ         $-1, R13
	MOVL         $64, R15
	XORL         CX, CX

value:
	CMPQ  CX, R14
	JGT   done
	FETCH_AHEAD(SI, CX, R14, R8)
	MOVL  (SI)(CX*8), R11
	MOVL  4(SI)(CX*8), R10
	CMPQ  R10, R9
	JGT   done
	XORL  R12, R12 // the result
	SUBQ  R11, R10 // the bytes left
	JLT   done
	SETEQ R12
	ADDQ  R8, R11

block:
	MOVQ       R10, DX
	CMPQ       DX, R15
	CMOVQGT    R15, DX
	BZHIQ      DX, R13, DX
	KMOVQ      DX, K1
	VMOVDQU8.Z (R11), K1, Z2
	VPERMB     Z0, Z2, Z3
	VPCMPEQB   Z2, Z3, K1, K2
	VPCMPEQB   Z2, Z1, K1, K3
	KORTESTQ   K2, K2
	SETNE      BX
	ORL        BX, R12
	KMOVQ      K3, AX
	NEGQ       AX
	SBBL       AX, AX
	ANDL       $3, AX
	ORL        AX, R12
	ADDQ       $64, R11
	SUBQ       $64, R10
	JGT        block

	MOVB R12, (DI)(CX*1)
	INCQ CX
	JMP  value

done:
	MOVQ CX, ret+88(FP)
	VZEROUPPER
	RET

// func concatSIMD(dst []byte, laid, spans []vector.Span, lengths []int64, data []byte, at int) int
// It stops at a value too near the end of either array.
TEXT ·concatSIMD(SB), NOSPLIT, $0-136
	MOVQ dst_base+0(FP), DI
	MOVQ dst_cap+16(FP), R13
	SUBQ $64, R13
	MOVQ laid_base+24(FP), R12
	MOVQ spans_base+48(FP), SI
	MOVQ spans_len+56(FP), R14
	DECQ R14
	MOVQ lengths_base+72(FP), R15
	MOVQ data_base+96(FP), R8
	MOVQ data_cap+112(FP), R9
	SUBQ $64, R9
	MOVQ at+120(FP), DX
	XORL CX, CX

value:
	CMPQ CX, R14
	JGT  done
	FETCH_AHEAD(SI, CX, R14, R8)
	MOVL (SI)(CX*8), R11
	MOVL (R15)(CX*8), R10
	LEAQ (R11)(R10*1), AX
	CMPQ AX, R9
	JGT  done
	LEAQ (DX)(R10*1), BX
	CMPQ BX, R13
	JGT  done
	MOVL DX, (R12)(CX*8)
	MOVL BX, 4(R12)(CX*8)

block:
	VMOVDQU (R8)(R11*1), Y0
	VMOVDQU 32(R8)(R11*1), Y1
	VMOVDQU Y0, (DI)(DX*1)
	VMOVDQU Y1, 32(DI)(DX*1)
	ADDQ    $64, R11
	ADDQ    $64, DX
	CMPQ    DX, BX
	JLT     block

	MOVQ BX, DX
	INCQ CX
	JMP  value

done:
	MOVQ CX, ret+128(FP)
	VZEROUPPER
	RET

// Sets K1 and K2 to the bytes of two blocks that lie within n, and loads those.
#define LOAD_TWO(from, n) \
	MOVQ       n, AX;           \
	CMPQ       AX, R15;         \
	CMOVQGT    R15, AX;         \
	BZHIQ      AX, R13, BX;     \
	KMOVQ      BX, K1;          \
	NEGQ       AX;              \
	ADDQ       n, AX;           \
	CMPQ       AX, R15;         \
	CMOVQGT    R15, AX;         \
	BZHIQ      AX, R13, BX;     \
	KMOVQ      BX, K2;          \
	VMOVDQU8.Z (from), K1, Z2;  \
	VMOVDQU8.Z 64(from), K2, Z3

// func printFieldsWide(lanes []byte, ends []int, spans []vector.Span, data []byte, specials *[64]byte, delimiter, quote byte) int
// It stops at a value that holds a quote, or that is out of bounds.
TEXT ·printFieldsWide(SB), NOSPLIT, $0-120
	MOVQ         spans_base+48(FP), SI
	MOVQ         spans_len+56(FP), R14
	DECQ         R14
	MOVQ         data_base+72(FP), R8
	MOVQ         specials+96(FP), AX
	VMOVDQU8     (AX), Z0
	VPBROADCASTB quote+105(FP), Z1
	MOVQ         $-1, R13
	MOVL         $64, R15
	XORL         CX, CX

value:
	CMPQ  CX, ends_len+32(FP)
	JGE   done
	FETCH_AHEAD(SI, CX, R14, R8)
	MOVL  (SI)(CX*8), R11
	MOVL  4(SI)(CX*8), R10
	CMPQ  R10, data_cap+88(FP)
	JGT   done
	XORL  R12, R12 // 1 if it needs quotes
	SUBQ  R11, R10 // its length
	JLT   done
	SETEQ R12
	ADDQ  R8, R11
	PREFETCHT1 2048(R11) // for text that lies end to end
	PREFETCHT1 2112(R11)
	MOVQ  R11, DI
	MOVQ  R10, DX

look:
	LOAD_TWO(DI, DX)
	VPCMPEQB Z2, Z1, K1, K3
	VPCMPEQB Z3, Z1, K2, K4
	KORTESTQ K3, K4
	JNE      done
	VPERMB   Z0, Z2, Z4
	VPERMB   Z0, Z3, Z5
	VPCMPEQB Z2, Z4, K1, K3
	VPCMPEQB Z3, Z5, K2, K4
	KORTESTQ K3, K4
	SETNE    BX
	ORB      BX, R12
	SUBQ     $-128, DI
	ADDQ     $-128, DX
	JGT      look

	MOVQ    ends_base+24(FP), R9
	MOVQ    (R9)(CX*8), DI
	LEAQ    3(DI)(R10*1), AX
	CMPQ    AX, lanes_cap+16(FP)
	JHI     done
	LEAQ    -2(AX)(R12*2), AX
	MOVQ    AX, (R9)(CX*8)
	ADDQ    lanes_base+0(FP), DI
	MOVBLZX quote+105(FP), DX
	MOVB    DX, (DI)
	ADDQ    R12, DI
	MOVB    DX, (DI)(R10*1)
	LEAQ    (R10)(R12*1), AX
	MOVBLZX delimiter+104(FP), DX
	MOVB    DX, (DI)(AX*1)
	INCQ    CX
	CMPQ    R10, $128
	JGT     long
	VMOVDQU8 Z2, K1, (DI)
	VMOVDQU8 Z3, K2, 64(DI)
	JMP     value

long:
	LOAD_TWO(R11, R10)
	VMOVDQU8 Z2, K1, (DI)
	VMOVDQU8 Z3, K2, 64(DI)
	SUBQ     $-128, R11
	SUBQ     $-128, DI
	ADDQ     $-128, R10
	JGT      long
	JMP      value

done:
	MOVQ CX, ret+112(FP)
	VZEROUPPER
	RET
