#include "go_asm.h"
#include "textflag.h"
#include "constants_amd64.h"

CONSTANT(bias, 1075)
CONSTANT(log10Of2, 315653)
CONSTANT(fractionBits, 0x000FFFFFFFFFFFFF)
CONSTANT(margin, 0x3E70000000000000)   // 2^-24
CONSTANT(half, 0.5)
CONSTANT(overE8, 1e-8)
CONSTANT(e16, 10000000000000000)
CONSTANT(leadFactor, 1441151881)       // 2^57 / 10^8
CONSTANT(two, 2)
CONSTANT(four, 4)
CONSTANT(sixteen, 16)
CONSTANT(seventeen, const_doubleDigits)
CONSTANT(hundred, 100)
CONSTANT(shortExponent, const_shortExponent)
CONSTANT(plusAndZeros, 0x3030303030302B30)
CONSTANT(plusToMinus, 0x200)

#define PREPARE \
	LEAQ ·Powers(SB), R8;           \
	SPLAT(0x7FFFFFFFFFFFFFFF, Z31); \
	SPLAT(1, Z30);                  \
	SPLAT(10, Z29);                 \
	SPLAT(100000000, Z28);          \
	SPLAT(109951163, Z27);          \
	SPLAT(10000, Z26);              \
	SPLAT(0x0000147B0000147B, Z25); \
	SPLAT(0x0000006400000064, Z24); \
	SPLAT(0x199A199A199A199A, Z23); \
	SPLAT(0x000A000A000A000A, Z22)

// SPREAD is EightDigits, in place.
#define SPREAD(x) \
	VPMULUDQ Z27, x, Z1;  \
	VPSRLQ   $40, Z1, Z1; \
	VPMULUDQ Z26, Z1, Z2; \
	VPSUBQ   Z2, x, x;    \
	VPSLLQ   $32, x, x;   \
	VPORQ    Z1, x, x;    \
	VPMULHUW Z25, x, Z1;  \
	VPSRLW   $3, Z1, Z1;  \
	VPMULLW  Z24, Z1, Z2; \
	VPSUBW   Z2, x, x;    \
	VPSLLD   $16, x, x;   \
	VPORQ    Z1, x, x;    \
	VPMULHUW Z23, x, Z1;  \
	VPMULLW  Z22, Z1, Z2; \
	VPSUBW   Z2, x, x;    \
	VPSLLW   $8, x, x;    \
	VPORQ    Z1, x, x

// Each step is a loop of its own, which passes on its results in the frame. One long loop would
// leave the processor waiting on a single chain of dependent instructions.
#define HIGHS     0
#define LOWS      512
#define EXPONENTS 1024
#define SURE      1536
#define LASTS     HIGHS
#define FIRSTS    LOWS
#define MIDDLES   1600

#define NEXT(label) ADDQ $8, CX; CMPQ CX, R13; JLT label; XORQ CX, CX

// FETCH finds the powers of ten for the R13 keys at SI.
#define FETCH \
	fetch:                                    \
	VMOVDQU64       (SI)(CX*8), Z0;           \
	VPSRAQ          $63, Z0, Z1;              \
	VPXORQ          Z1, Z0, Z0;               \ // f
	VPSRLQ          $52, Z0, Z1;              \
	VPSUBQ.BCST     bias<>(SB), Z1, Z1;       \
	VPMULDQ.BCST    log10Of2<>(SB), Z1, Z1;   \
	VPSRAQ          $20, Z1, Z11;             \
	VPTERNLOGQ      $0x55, Z11, Z11, Z1;      \ // scale
	VPADDQ.BCST     reach<>(SB), Z1, Z1;      \
	VPCMPUQ.BCST    $2, powers<>(SB), Z1, K1; \
	GATHER_POWERS(Z1);                        \
	VMOVDQU64       Z2, HIGHS(SP)(CX*8);      \
	VMOVDQU64       Z3, LOWS(SP)(CX*8);       \
	VMOVDQU64       Z11, EXPONENTS(SP)(CX*8); \
	KMOVB           K1, SURE(SP)(CX*1);       \
	NEXT(fetch)

// SHORTEST is the rest of shortest. It leaves the digits in LASTS.
#define SHORTEST \
	shorten:                                       \
	VMOVDQU64       (SI)(CX*8), Z0;                \
	VPSRAQ          $63, Z0, Z1;                   \
	VPXORQ          Z1, Z0, Z0;                    \ // f
	VMOVDQU64       HIGHS(SP)(CX*8), Z2;           \
	VMOVDQU64       LOWS(SP)(CX*8), Z3;            \
	VMOVDQU64       EXPONENTS(SP)(CX*8), Z11;      \
	KMOVB           SURE(SP)(CX*1), K1;            \
	VMULPD          Z2, Z0, Z4;                    \
	VRNDSCALEPD     $8, Z4, Z4;                    \ // whole
	VMOVAPD         Z4, Z5;                        \
	VFMSUB231PD     Z2, Z0, Z5;                    \
	VFMADD231PD     Z3, Z0, Z5;                    \
	VRNDSCALEPD     $8, Z5, Z6;                    \ // carry
	VSUBPD          Z6, Z5, Z5;                    \ // rest
	VADDPD          Z6, Z4, Z4;                    \
	VMULPD.BCST     tenFloat<>(SB), Z5, Z6;        \
	VRNDSCALEPD     $8, Z6, Z7;                    \ // tenths
	VSUBPD          Z7, Z6, Z6;                    \
	VPANDQ          Z31, Z6, Z6;                   \
	VCMPPD.BCST     $14, nearTie<>(SB), Z6, K2;    \ // tied
	VPANDQ.BCST     exponentBits<>(SB), Z0, Z6;    \
	VMULPD          Z2, Z6, Z6;                    \
	VMULPD.BCST     halfGap<>(SB), Z6, Z6;         \ // reach
	VPTESTNMQ.BCST  fractionBits<>(SB), Z0, K3;    \
	VMULPD.BCST     half<>(SB), Z6, K3, Z6;        \
	KORB            K3, K2, K2;                    \
	VPANDQ          Z31, Z5, Z5;                   \
	VCMPPD          $13, Z6, Z5, K3;               \ // no integer is within reach
	KANDB           K3, K2, K2;                    \
	VSUBPD          Z6, Z5, Z5;                    \
	VPANDQ          Z31, Z5, Z5;                   \
	VCMPPD.BCST     $13, margin<>(SB), Z5, K1, K1; \
	KANDNB          K1, K2, K1;                    \
	VCVTPD2QQ       Z4, Z4;                        \
	VCVTPD2QQ       Z7, Z7;                        \
	VPMULLQ         Z29, Z4, Z10;                  \
	VPADDQ          Z7, Z10, K3, Z10;              \
	VPCMPQ.BCST     $1, e16<>(SB), Z10, K2;        \
	VPMULLQ         Z29, Z10, K2, Z10;             \
	VPADDQ.BCST     sixteen<>(SB), Z11, Z11;       \
	VPSUBQ          Z30, Z11, K2, Z11;             \
	VPTESTNMQ       Z0, Z0, K2;                    \
	VPXORQ          Z11, Z11, K2, Z11;             \
	KORB            K2, K1, K1;                    \
	VMOVDQU64       Z10, LASTS(SP)(CX*8);          \
	VMOVDQU64       Z11, EXPONENTS(SP)(CX*8);      \
	KMOVB           K1, SURE(SP)(CX*1);            \
	NEXT(shorten)

// PART_LAST_EIGHT leaves the last eight digits of Z10 there, and the others in Z14.
#define PART_LAST_EIGHT \
	VCVTQQ2PD   Z10, Z0;              \
	VMULPD.BCST overE8<>(SB), Z0, Z0; \
	VCVTPD2QQ   Z0, Z14;              \
	VPMULUDQ    Z28, Z14, Z0;         \
	VPSUBQ      Z0, Z10, Z10;         \
	VPMOVQ2M    Z10, K2;              \
	VPADDQ      Z28, Z10, K2, Z10;    \
	VPSUBQ      Z30, Z14, K2, Z14

// SPLIT parts the digits into the first, the middle eight and the last eight.
#define SPLIT \
	split:                                      \
	VMOVDQU64       LASTS(SP)(CX*8), Z10;       \
	PART_LAST_EIGHT; \
	VPMULUDQ.BCST   leadFactor<>(SB), Z14, Z13; \
	VPSRLQ          $57, Z13, Z13;              \
	VPMULUDQ        Z28, Z13, Z0;               \
	VPSUBQ          Z0, Z14, Z14;               \
	VMOVDQU64       Z13, FIRSTS(SP)(CX*8);      \
	VMOVDQU64       Z14, MIDDLES(SP)(CX*8);     \
	VMOVDQU64       Z10, LASTS(SP)(CX*8);       \
	NEXT(split)

// SPELL spreads the middle and last digits of eight keys into Z14 and Z10. It leaves their count less one in Z15, the exponent
// in Z11, its size in Z16, the plain form in Z17 and minus signs in Z12. K1 is sure, K2 an exponent and K3 a long one.
#define SPELL \
	VMOVDQU64       MIDDLES(SP)(CX*8), Z14;           \
	VMOVDQU64       LASTS(SP)(CX*8), Z10;             \
	VMOVDQU64       EXPONENTS(SP)(CX*8), Z11;         \
	KMOVB           SURE(SP)(CX*1), K1;               \
	VPSRLQ          $63, (SI)(CX*8), Z12;             \
	VPTESTNMQ       Z10, Z10, K2;                     \
	SPREAD(Z14);                                      \
	SPREAD(Z10);                                      \
	VPLZCNTQ        Z10, Z0;                          \
	VPLZCNTQ        Z14, Z1;                          \
	VPADDQ          Z1, Z0, K2, Z0;                   \
	VPSRLQ          $3, Z0, Z0;                       \
	VPBROADCASTQ    sixteen<>(SB), Z15;               \
	VPSUBQ          Z0, Z15, Z15;                     \
	VPADDQ.BCST     four<>(SB), Z11, Z17;             \
	VPCMPUQ.BCST    $5, shortExponent<>(SB), Z17, K2; \
	VPABSQ          Z11, Z16;                         \
	VPCMPQ.BCST     $5, hundred<>(SB), Z16, K3

// NOTE_LEFT adds the keys that are not sure to DX, at bit CX.
#define NOTE_LEFT \
	KNOTB K1, K4;     \
	KMOVB K4, AX;     \
	SHLXQ CX, AX, AX; \
	ORQ   AX, DX

// func measureDoublesWide(keys []int64) (width int, left uint64)
TEXT ·measureDoublesWide(SB), 0, $2112-40
	MOVQ keys_base+0(FP), SI
	MOVQ keys_len+8(FP), R13
	PREPARE
	XORQ   CX, CX
	XORQ   DX, DX
	VPXORQ Z21, Z21, Z21
	FETCH
	SHORTEST
	SPLIT

loop:
	SPELL
	NOTE_LEFT

	// The length, less two.
	VPADDQ      Z30, Z11, Z0
	VPMAXSQ     Z15, Z0, Z0
	VPMOVQ2M    Z11, K4
	VPSUBQ      Z11, Z15, K4, Z0
	VPMINSQ     Z30, Z15, Z1
	VPADDQ      Z15, Z1, Z1
	VPADDQ      Z30, Z1, Z1
	VPADDQ.BCST two<>(SB), Z1, K2, Z0
	VPADDQ      Z30, Z0, K3, Z0

	VPADDQ.BCST two<>(SB), Z12, Z12
	VPADDQ      Z12, Z0, Z0
	VPADDQ      Z0, Z21, K1, Z21
	NEXT(loop)

	VPMOVQW Z21, X0
	VPHADDW X0, X0, X0
	VPHADDW X0, X0, X0
	VPHADDW X0, X0, X0
	VPEXTRW $0, X0, AX
	MOVQ    AX, width+24(FP)
	MOVQ    DX, left+32(FP)
	VZEROUPPER
	RET

// The frame then has 16 bytes of digits for each key, then 16 of its other characters, then where its pattern is.
#define FIXED  0x652C302E2D // as newPattern has them
#define DIGITS 2112
#define OTHERS 1024 // after the digits
#define PLACES 4160

// PUT prints the key that is i after CX. Unpacking has put the even ones of each eight first.
#define PUT(i, at) \
	VMOVDQU     at(R11), X0;               \
	VINSERTI128 $1, (OTHERS+at)(R11), Y0, Y0; \
	MOVL        (PLACES+4*i)(SP)(CX*4), AX; \
	VMOVDQU     (R9)(AX*1), Y1;            \
	VPERMB      Y0, Y1, Y0;                \
	MOVQ        (8*i)(R10)(CX*8), BX;      \
	VMOVDQU     Y0, (DI)(BX*1);            \
	MOVBQZX     31(R9)(AX*1), AX;          \
	MOVB        AX, i(R12)(CX*1)

// KEEP_CHARACTERS stores the digits in Z14 and Z10, and the characters in Z16 and Z20, at R11.
#define KEEP_CHARACTERS \
	VPORQ       Z21, Z14, Z14;        \
	VPORQ       Z21, Z10, Z10;        \
	VPUNPCKLQDQ Z10, Z14, Z0;         \
	VPUNPCKHQDQ Z10, Z14, Z1;         \
	VPUNPCKLQDQ Z20, Z16, Z2;         \
	VPUNPCKHQDQ Z20, Z16, Z3;         \
	VMOVDQU64   Z0, (R11);            \
	VMOVDQU64   Z1, 64(R11);          \
	VMOVDQU64   Z2, OTHERS(R11);      \
	VMOVDQU64   Z3, (OTHERS+64)(R11); \
	ADDQ        $128, R11

// PUT_ALL prints by the patterns at R9 into the lanes at DI, and advances the ends at R10 but for those in DX.
#define PUT_ALL \
	LEAQ        DIGITS(SP), R11;       \
	LEAQ        (PLACES+256)(SP), R12; \
	put:                               \
	PUT(0, 0);                         \
	PUT(1, 64);                        \
	PUT(2, 16);                        \
	PUT(3, 80);                        \
	PUT(4, 32);                        \
	PUT(5, 96);                        \
	PUT(6, 48);                        \
	PUT(7, 112);                       \
	ADDQ        $128, R11;             \
	NEXT(put);                         \
	NOTQ        DX;                    \
	advance:                           \
	KMOVB       DX, K1;                \
	VPMOVZXBQ.Z (R12)(CX*1), K1, Z0;   \
	VPADDQ      (R10)(CX*8), Z0, Z0;   \
	VMOVDQU64   Z0, (R10)(CX*8);       \
	SHRQ        $8, DX;                \
	NEXT(advance)

// func printDoublesWide(lanes []byte, ends []int, keys []int64, all *patterns) (left uint64)
TEXT ·printDoublesWide(SB), 0, $4480-88
	MOVQ keys_base+48(FP), SI
	MOVQ keys_len+56(FP), R13
	PREPARE
	SPLAT(0x3030303030303030, Z21)
	SPLAT(FIXED, Z20)
	XORQ CX, CX
	XORQ DX, DX
	LEAQ DIGITS(SP), R11
	FETCH
	SHORTEST
	SPLIT

spell:
	SPELL
	NOTE_LEFT
	VPBROADCASTQ  shortExponent<>(SB), K2, Z17
	VPADDQ        Z30, Z17, K3, Z17
	VPMULUDQ.BCST seventeen<>(SB), Z17, Z17
	VPADDQ        Z15, Z17, Z17
	VPADDQ        Z17, Z17, Z17
	VPADDQ        Z12, Z17, Z17
	VPSLLQ.Z      $5, Z17, K1, Z17
	VPMOVQD       Z17, Y0
	VMOVDQU       Y0, PLACES(SP)(CX*4)

	SPREAD(Z16)
	VMOVDQU64       FIRSTS(SP)(CX*8), Z13
	VPTERNLOGQ.BCST $0xFE, plusAndZeros<>(SB), Z13, Z16
	VPMOVQ2M        Z11, K4
	VPADDQ.BCST     plusToMinus<>(SB), Z16, K4, Z16
	KEEP_CHARACTERS
	NEXT(spell)

	MOVQ DX, left+80(FP)
	MOVQ lanes_base+0(FP), DI
	MOVQ ends_base+24(FP), R10
	MOVQ all+72(FP), R9
	PUT_ALL
	VZEROUPPER
	RET

CONSTANT(overE16, 1e-16)
CONSTANT(sixteenBytes, 128)

DATA reversal<>+0(SB)/8, $0x0001020304050607
DATA reversal<>+8(SB)/8, $0x08090A0B0C0D0E0F
GLOBL reversal<>(SB), RODATA|NOPTR, $16

// func printExactWide(lanes []byte, ends []int, values []int64, all *exactPatterns)
TEXT ·printExactWide(SB), 0, $4480-80
	MOVQ values_base+48(FP), SI
	MOVQ values_len+56(FP), R13
	PREPARE
	SPLAT(0x3030303030303030, Z21)
	SPLAT(FIXED, Z20)
	VBROADCASTI32X4 reversal<>(SB), Z19
	XORQ CX, CX
	LEAQ DIGITS(SP), R11

spell:
	// The digits go to Z13, Z14 and Z10. Short numbers skip the first two.
	VMOVDQU64    (SI)(CX*8), Z12
	VPABSQ       Z12, Z10
	VPXORQ       Z13, Z13, Z13
	VPXORQ       Z14, Z14, Z14
	VPBROADCASTQ sixteenBytes<>(SB), Z15 // the leading zeros, in bits
	VPCMPUQ      $5, Z28, Z10, K1
	KORTESTB     K1, K1
	JNZ          long
	KXNORB       K1, K1, K1

last:
	SPREAD(Z10)
	VPSHUFB     Z19, Z10, Z0
	VPLZCNTQ    Z0, Z0
	VPADDQ      Z0, Z15, K1, Z15
	VPSRLQ      $3, Z15, Z15
	VPSRLQ      $63, Z12, Z12
	VPADDQ      Z15, Z15, Z15
	VPADDQ      Z12, Z15, Z15
	VPSLLQ      $5, Z15, Z15
	VPMOVQD     Z15, Y0
	VMOVDQU     Y0, PLACES(SP)(CX*4)
	VPORQ       Z21, Z13, Z16
	KEEP_CHARACTERS
	NEXT(spell)

	MOVQ lanes_base+0(FP), DI
	MOVQ ends_base+24(FP), R10
	MOVQ all+72(FP), R9
	XORQ DX, DX
	PUT_ALL
	VZEROUPPER
	RET

long:
	VCVTUQQ2PD  Z10, Z0
	VMULPD.BCST overE16<>(SB), Z0, Z0
	VCVTPD2QQ   Z0, Z13
	VPMULLQ.BCST e16<>(SB), Z13, Z0
	VPSUBQ      Z0, Z10, Z10
	VPMOVQ2M    Z10, K2
	VPADDQ.BCST e16<>(SB), Z10, K2, Z10
	VPSUBQ      Z30, Z13, K2, Z13
	PART_LAST_EIGHT
	VPTESTNMQ   Z13, Z13, K2
	VPTESTNMQ   Z14, Z14, K2, K1
	SPREAD(Z13)
	SPREAD(Z14)
	VPSHUFB     Z19, Z13, Z0
	VPSHUFB     Z19, Z14, Z1
	VPLZCNTQ    Z0, Z15
	VPLZCNTQ    Z1, Z1
	VPADDQ      Z1, Z15, K2, Z15
	JMP         last
