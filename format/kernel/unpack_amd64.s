#include "textflag.h"

// These kernels need AVX-512 with VBMI. Lengths are positive multiples of 8.
// They prefetch far ahead, since the next page of a column usually follows in memory.

DATA ·lanes+0(SB)/8, $0x0706050403020100
DATA ·lanes+8(SB)/8, $0x0F0E0D0C0B0A0908
GLOBL ·lanes(SB), RODATA|NOPTR, $16

// Given the address of a Packing in BX, sets SI to its bits and R8 to its width. In each lane,
// Z10 is the width, Z11 its mask, Z12 the base, Z13 the step, Z14 seven and Z15 the bytes 0 to 7.
#define PREPARE \
	MOVQ         0(BX), SI;       \
	MOVQ         24(BX), R8;      \
	VPBROADCASTQ R8, Z10;         \
	MOVQ         $-1, AX;         \
	BZHIQ        R8, AX, AX;      \
	VPBROADCASTQ AX, Z11;         \
	VPBROADCASTQ 32(BX), Z12;     \
	VPBROADCASTQ 40(BX), Z13;     \
	MOVQ         $7, AX;          \
	VPBROADCASTQ AX, Z14;         \
	VPBROADCASTQ ·lanes(SB), Z15

// Turns the words in Z2, whose values start at the bits in Z1, into eight results.
#define FINISH \
	VPSRLVQ   Z1, Z2, Z2;  \
	VPANDQ    Z11, Z2, Z2; \
	VPMULUDQ  Z13, Z2, Z2; \
	VPADDQ    Z12, Z2, Z2; \
	VMOVDQU64 Z2, (DI);    \
	ADDQ      $64, DI

// func unpackWide(dst []int64, p *Packing)
TEXT ·unpackWide(SB), NOSPLIT, $0-32
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ p+24(FP), BX
	PREPARE

	// Eight values fill whole bytes, so one permutation serves every eight.
	VPMOVZXBQ      X15, Z0
	VPMULUDQ       Z10, Z0, Z0
	VPANDQ         Z14, Z0, Z1
	MOVL           $3, AX
	VPBROADCASTB   AX, Z9
	VPMULTISHIFTQB Z0, Z9, Z0
	VPADDB         Z15, Z0, Z0

loop:
	PREFETCHT1 2048(SI)
	VPERMB (SI), Z0, Z2
	FINISH
	ADDQ   R8, SI
	SUBQ   $8, CX
	JNZ    loop
	VZEROUPPER
	RET

// func unpackLongWide(dst []int64, p *Packing)
// It is unpackWide for offsets that may reach into a ninth byte.
TEXT ·unpackLongWide(SB), NOSPLIT, $0-32
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ p+24(FP), BX
	PREPARE
	VPMOVZXBQ      X15, Z0
	VPMULUDQ       Z10, Z0, Z0
	VPANDQ         Z14, Z0, Z1
	MOVL           $3, AX
	VPBROADCASTB   AX, Z9
	VPMULTISHIFTQB Z0, Z9, Z0
	VPADDB         Z15, Z0, Z0
	MOVL           $8, AX
	VPBROADCASTB   AX, Z4
	VPADDB         Z0, Z4, Z4
	MOVL           $64, AX
	VPBROADCASTQ   AX, Z5
	VPSUBQ         Z1, Z5, Z5

loop:
	PREFETCHT1 2048(SI)
	VMOVDQU64  (SI), Z3
	VPERMB     Z3, Z0, Z2
	VPERMB     Z3, Z4, Z3
	VPSRLVQ    Z1, Z2, Z2
	VPSLLVQ    Z5, Z3, Z3
	VPTERNLOGQ $0xA8, Z11, Z3, Z2 // either, within the mask
	VPADDQ     Z12, Z2, Z2
	VMOVDQU64  Z2, (DI)
	ADDQ       $64, DI
	ADDQ       R8, SI
	SUBQ       $8, CX
	JNZ        loop
	VZEROUPPER
	RET

// func pickWide(dst []int64, rows []uint32, p *Packing)
TEXT ·pickWide(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         rows_base+24(FP), DX
	MOVQ         rows_len+32(FP), CX
	MOVQ         p+48(FP), BX
	PREPARE
	MOVL         $3, AX
	VPBROADCASTB AX, Z9
	MOVL         $(56*8), AX
	VPBROADCASTQ AX, Z8

loop:
	// Rows whose bits lie within 64 bytes take one load. Others take a gather.
	MOVL           (DX), AX
	IMULQ          R8, AX
	ANDQ           $-8, AX
	VPBROADCASTQ   AX, Z3
	SHRQ           $3, AX
	ADDQ           SI, AX
	PREFETCHT1     2048(AX)
	VPMOVZXDQ      (DX), Z0
	VPMULUDQ       Z10, Z0, Z0
	VPSUBQ         Z3, Z0, Z0
	VPANDQ         Z14, Z0, Z1
	VPCMPUQ        $6, Z8, Z0, K1
	KORTESTB       K1, K1
	JNZ            scattered
	VPMULTISHIFTQB Z0, Z9, Z0
	VPADDB         Z15, Z0, Z0
	VPERMB         (AX), Z0, Z2

finish:
	FINISH
	ADDQ $32, DX
	SUBQ $8, CX
	JNZ  loop
	VZEROUPPER
	RET

scattered:
	VPSRAQ     $3, Z0, Z0
	KXNORB     K1, K1, K1
	VPGATHERQQ (AX)(Z0*1), K1, Z2
	JMP        finish

// func pickCloseWide(dst []int64, rows []uint32, p *Packing)
// It is pickWide with sixteen lanes of 32 bits.
TEXT ·pickCloseWide(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         rows_base+24(FP), DX
	MOVQ         rows_len+32(FP), CX
	MOVQ         p+48(FP), BX
	PREPARE
	VPBROADCASTD X10, Z10
	VPBROADCASTD X11, Z11
	VPBROADCASTD X14, Z14
	VPBROADCASTD X15, Z15
	MOVQ         $0x2323232303030303, AX
	VPBROADCASTQ AX, Z9
	MOVL         $(60*8), AX
	VPBROADCASTD AX, Z8

loop:
	MOVL           (DX), AX
	IMULQ          R8, AX
	SHRQ           $3, AX
	ADDQ           SI, AX
	PREFETCHT1     2048(AX)
	VPMULLD.BCST   (DX), Z10, Z3
	VPANDND        Z3, Z14, Z3
	VPMULLD        (DX), Z10, Z0
	VPSUBD         Z3, Z0, Z0
	VPANDD         Z14, Z0, Z1
	VPCMPUD        $6, Z8, Z0, K1
	KORTESTW       K1, K1
	JNZ            scattered
	VPMULTISHIFTQB Z0, Z9, Z0
	VPADDB         Z15, Z0, Z0
	VPERMB         (AX), Z0, Z2

finish:
	VPSRLVD       Z1, Z2, Z2
	VPANDD        Z11, Z2, Z2
	VEXTRACTI64X4 $1, Z2, Y3
	VPMOVZXDQ     Y2, Z2
	VPMOVZXDQ     Y3, Z3
	VPMULUDQ      Z13, Z2, Z2
	VPMULUDQ      Z13, Z3, Z3
	VPADDQ        Z12, Z2, Z2
	VPADDQ        Z12, Z3, Z3
	VMOVDQU64     Z2, (DI)
	VMOVDQU64     Z3, 64(DI)
	ADDQ          $128, DI
	ADDQ          $64, DX
	SUBQ          $16, CX
	JNZ           loop
	VZEROUPPER
	RET

scattered:
	VPSRAD     $3, Z0, Z0
	KXNORW     K1, K1, K1
	VPGATHERDD (AX)(Z0*1), K1, Z2
	JMP        finish

// func markOffsetsWide(mask []uint64, p *Packing, lo, span uint32)
TEXT ·markOffsetsWide(SB), NOSPLIT, $0-40
	MOVQ           mask_base+0(FP), DI
	MOVQ           mask_len+8(FP), CX
	MOVQ           p+24(FP), BX
	MOVQ           0(BX), SI
	MOVQ           24(BX), R8
	MOVL           lo+32(FP), AX
	VPBROADCASTD   AX, Z12
	MOVL           span+36(FP), AX
	VPBROADCASTD   AX, Z13
	MOVQ           $-1, AX
	BZHIQ          R8, AX, AX
	VPBROADCASTD   AX, Z11

	// Each of sixteen 32-bit lanes takes the bytes in Z0, and shifts them by Z1.
	VPBROADCASTD   R8, Z10
	VPMOVZXBD      ·lanes(SB), Z0
	VPMULLD        Z10, Z0, Z0
	MOVL           $7, AX
	VPBROADCASTD   AX, Z1
	VPANDD         Z1, Z0, Z1
	MOVQ           $0x2323232303030303, AX
	VPBROADCASTQ   AX, Z9
	VPMULTISHIFTQB Z0, Z9, Z0
	VPBROADCASTD   ·lanes(SB), Z9
	VPADDB         Z9, Z0, Z0
	SHLQ           $2, CX

loop:
	PREFETCHT1 2048(SI)
	VPERMB  (SI), Z0, Z2
	VPSRLVD Z1, Z2, Z2
	VPANDD  Z11, Z2, Z2
	VPSUBD  Z12, Z2, Z2
	VPCMPUD $2, Z13, Z2, K1
	KMOVW   K1, AX
	ORW     AX, (DI)
	LEAQ    (SI)(R8*2), SI
	ADDQ    $2, DI
	DECQ    CX
	JNZ     loop
	VZEROUPPER
	RET
