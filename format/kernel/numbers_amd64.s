#include "go_asm.h"
#include "textflag.h"
#include "constants_amd64.h"

CONSTANT(lowHalf, 0xFFFFFFFF)
CONSTANT(lowByte, 0xFF)
CONSTANT(minus, 0x2D)
CONSTANT(plus, 0x2B)
CONSTANT(zero, 0x30)
CONSTANT(letterE, 0x45)
CONSTANT(upperCase, 0xDF)
CONSTANT(zeros, 0x3030303030303030)
CONSTANT(three, 3)
CONSTANT(sixtyFour, 64)
CONSTANT(thousand, 1000)
CONSTANT(e8, 100000000)
CONSTANT(e15, 1000000000000000)
CONSTANT(e16, 10000000000000000)
CONSTANT(longest, const_longestNumber)
CONSTANT(mostDigits, const_mostDigits)
CONSTANT(mostExponent, const_exponentReach)
CONSTANT(leastExponent, -const_exponentReach)
CONSTANT(exponentBase, const_exponentBase)
CONSTANT(withMargin, 0x3FF0000010000000) // 1 + 2^-24
CONSTANT(twoTo63, 0x43E0000000000000)
CONSTANT(magnitude, 0x7FFFFFFFFFFFFFFF)
CONSTANT(present, const_Present)
CONSTANT(negative, const_Negative)
CONSTANT(marked, const_Marked)
CONSTANT(ambiguous, const_Ambiguous)
CONSTANT(scientific, const_Scientific)
CONSTANT(huge, const_Huge)
CONSTANT(mayOverprint, const_MayOverprint)
CONSTANT(mayLose, const_MayLose)
CONSTANT(tied, (const_Tied+const_MayOverprint+const_MayLose))
CONSTANT(declined, const_Declined)

// The first two loops leave in the frame, for each cell: its digits before any letter, right-aligned in 32 bytes;
// its last eight bytes; its first four; and masks of where those digits and the marks are.
#define DIGITS 0
#define TAILS  2048
#define HEADS  2560
#define PLACES 2816
#define MARKS  3072

// counting is the bytes 0 to 31.
DATA counting<>+0(SB)/8, $0x0706050403020100
DATA counting<>+8(SB)/8, $0x0F0E0D0C0B0A0908
DATA counting<>+16(SB)/8, $0x1716151413121110
DATA counting<>+24(SB)/8, $0x1F1E1D1C1B1A1918
GLOBL counting<>(SB), RODATA|NOPTR, $32

// func parseNumbersWide(n *Numbers, spans []vector.Span, data []byte, mark byte)
TEXT ·parseNumbersWide(SB), 0, $3336-57
	MOVQ    spans_base+8(FP), SI
	MOVQ    spans_len+16(FP), R13
	MOVQ    data_base+32(FP), R8
	MOVBLZX mark+56(FP), AX
	VPBROADCASTB AX, Y31
	SPLAT(0x3030303030303030, Y30)
	SPLAT(0x0909090909090909, Z29)
	VMOVDQU64 counting<>(SB), Y28
	MOVL    $-1, R9
	MOVL    $8, R10
	MOVQ    SP, R11
	XORQ    CX, CX

cell:
	MOVL          (SI)(CX*8), AX
	MOVL          4(SI)(CX*8), BX
	MOVL          BX, DX
	SUBL          AX, DX
	BZHIL         DX, R9, DX
	KMOVD         DX, K1
	VMOVDQU8.Z    (R8)(AX*1), K1, Y0
	CMPL          BX, R10
	CMOVLCS       R10, BX
	MOVQ          -8(R8)(BX*1), BX
	MOVQ          BX, TAILS(SP)(CX*8)
	VMOVD         X0, HEADS(SP)(CX*4)
	VPCMPEQB      Y31, Y0, K2
	KMOVD         K2, MARKS(SP)(CX*4)
	VPSUBB        Y30, Y0, Y0
	VPCMPB        $6, Y29, Y0, K3     // letters
	VPCMPUB       $2, Y29, Y0, K4     // digits
	KMOVD         K3, AX
	KMOVD         K4, BX
	BLSMSKL       AX, AX
	ANDL          AX, BX
	MOVL          BX, PLACES(SP)(CX*4)
	VMOVDQU       Y0, (R11)
	ADDQ          $32, R11
	INCQ          CX
	CMPQ          CX, R13
	JLT           cell
	MOVQ          SP, R11
	XORQ          CX, CX

align:
	KMOVD         PLACES(SP)(CX*4), K4
	VMOVDQU       (R11), Y0
	VPCOMPRESSB.Z Y0, K4, Y0
	POPCNTL       PLACES(SP)(CX*4), BX
	VPBROADCASTB  BX, Y1
	VPADDB        Y28, Y1, Y1
	VPERMB        Y0, Y1, Y0          // rotates
	VMOVDQU       Y0, (R11)
	ADDQ          $32, R11
	INCQ          CX
	CMPQ          CX, R13
	JLT           align

	MOVQ n+0(FP), DI
	LEAQ ·Powers(SB), R8
	SPLAT(1, Z31)
	SPLAT(0x010A010A010A010A, Z30)
	SPLAT(0x0001006400010064, Z28)
	SPLAT(0x0001271000012710, Z27)
	MOVQ      $0x0D090C0805010400, AX // where packing leaves each cell's first half
	VMOVQ     AX, X0
	VPMOVZXBQ X0, Z26
	VPADDQ    Z31, Z26, Z25
	VPADDQ    Z31, Z25, Z25
	MOVQ      $0x0F0B07030F0B0703, AX // each cell's last eight digits
	VMOVQ     AX, X0
	VPMOVZXBQ X0, Z24
	MOVQ      SP, R11
	XORQ      CX, CX

eight:
	// The digits go to Z10 and the last of them to Z11. K1 is where all is well so far.
	VMOVDQU64  (R11), Z0
	VMOVDQU64  64(R11), Z1
	VMOVDQU64  128(R11), Z2
	VMOVDQU64  192(R11), Z3
	VMOVDQA64  Z24, Z4
	VMOVDQA64  Z24, Z11
	VPERMI2Q   Z1, Z0, Z4
	VPERMI2Q   Z3, Z2, Z11
	VSHUFI64X2 $0x44, Z11, Z4, Z11
	VPSRLQ     $56, Z11, Z11
	VPMADDUBSW Z30, Z0, Z0
	VPMADDUBSW Z30, Z1, Z1
	VPMADDUBSW Z30, Z2, Z2
	VPMADDUBSW Z30, Z3, Z3
	VPMADDWD   Z28, Z0, Z0
	VPMADDWD   Z28, Z1, Z1
	VPMADDWD   Z28, Z2, Z2
	VPMADDWD   Z28, Z3, Z3
	VPACKUSDW  Z1, Z0, Z0
	VPACKUSDW  Z3, Z2, Z2
	VPMADDWD   Z27, Z0, Z0
	VPMADDWD   Z27, Z2, Z2
	VMOVDQA64  Z26, Z4
	VMOVDQA64  Z25, Z5
	VPERMI2Q   Z2, Z0, Z4          // the first two groups of eight
	VPERMI2Q   Z2, Z0, Z5          // the last two
	VPROLQ        $32, Z4, Z4
	VPCMPUQ.BCST  $1, thousand<>(SB), Z4, K1
	VPMULLQ.BCST  e16<>(SB), Z4, Z4
	VPMULUDQ.BCST e8<>(SB), Z5, Z10
	VPSRLQ        $32, Z5, Z5
	VPADDQ        Z5, Z10, Z10
	VPADDQ        Z4, Z10, Z10
	VMOVDQU64     Z10, Numbers_Digits(DI)(CX*8)

	// Z12 is the length, Z13 the minus signs, Z14 the whole digits, Z15 the
	// scale and Z16 the bytes after the digits. K5 is a leading zero, and K6 a mark.
	VMOVDQU64     (SI)(CX*8), Z0
	VPSRLQ        $32, Z0, Z17 // the end
	VPANDQ.BCST   lowHalf<>(SB), Z0, Z0
	VPSUBQ        Z0, Z17, Z12
	VPCMPUQ.BCST  $2, longest<>(SB), Z12, K1, K1
	VPMOVZXDQ     HEADS(SP)(CX*4), Z0
	VPANDQ.BCST   lowByte<>(SB), Z0, Z1
	VPCMPEQQ.BCST minus<>(SB), Z1, K2
	VMOVDQA64.Z   Z31, K2, Z13
	VPSRLQ        $8, Z0, K2, Z0
	VPANDQ.BCST   lowByte<>(SB), Z0, Z0
	VPCMPEQQ.BCST zero<>(SB), Z0, K5
	VPMOVZXDQ     PLACES(SP)(CX*4), Z0
	VPMOVZXDQ     MARKS(SP)(CX*4), Z1
	VPTESTMQ      Z1, Z1, K6
	VPOPCNTQ      Z0, Z2
	VPSUBQ        Z31, Z1, Z3
	VPANDQ        Z0, Z3, Z3
	VPOPCNTQ      Z3, Z14
	VPSUBQ        Z14, Z2, Z15
	VPADDQ        Z13, Z2, Z2
	VPADDQ        Z31, Z2, K6, Z2
	VPSUBQ        Z2, Z12, Z16
	VPTERNLOGQ    $0xFE, Z13, Z1, Z0
	VPADDQ        Z31, Z0, Z0
	VPSLLVQ       Z2, Z31, Z2
	VPCMPEQQ      Z2, Z0, K1, K1 // those have no gaps
	VPSUBQ        Z31, Z14, Z0
	VPCMPUQ.BCST  $1, mostDigits<>(SB), Z0, K1, K1
	VPTESTMQ      Z0, Z0, K7     // several whole digits
	KANDB         K7, K5, K2
	KANDNB        K1, K2, K1
	VPTESTNMQ     Z15, Z15, K6, K2
	KANDNB        K1, K2, K1

	// The exponent goes to Z18, and K4 is where there is one. A cell that ends in the first eight bytes has its tail too low.
	VPTESTMQ      Z16, Z16, K4
	VPXORQ        Z18, Z18, Z18
	KORTESTB      K4, K4
	JZ            shape
	VPBROADCASTQ  sixtyFour<>(SB), Z7
	VPSLLQ        $3, Z17, Z17
	VPSUBQ        Z17, Z7, Z17
	VPXORQ        Z0, Z0, Z0
	VPMAXSQ       Z0, Z17, Z17
	VMOVDQU64     TAILS(SP)(CX*8), Z0
	VPSLLVQ       Z17, Z0, Z0
	VPSLLQ        $3, Z16, Z1
	VPSUBQ        Z1, Z7, Z1
	VPSRLVQ       Z1, Z0, Z1
	VPSRLQ        $8, Z1, Z2
	VPANDQ.BCST   upperCase<>(SB), Z1, Z1
	VPANDQ.BCST   lowByte<>(SB), Z2, Z2
	VPCMPEQQ.BCST minus<>(SB), Z2, K3
	VPCMPEQQ.BCST plus<>(SB), Z2, K2
	KORB          K3, K2, K2
	VPSUBQ        Z31, Z16, Z16
	VPSUBQ        Z31, Z16, K2, Z16 // its digits
	KORB          K6, K2, K2
	KANDNB        K2, K7, K2
	VPCMPEQQ.BCST letterE<>(SB), Z1, K2, K2
	VPSUBQ        Z31, Z16, Z1
	VPCMPUQ.BCST  $1, three<>(SB), Z1, K2, K2
	VPSLLQ        $3, Z16, Z1
	VPSUBQ        Z1, Z7, Z1
	VPXORQ.BCST   zeros<>(SB), Z0, Z0
	VPSRLVQ       Z1, Z0, Z0
	VPSLLVQ       Z1, Z0, Z0
	VPSUBUSB      Z29, Z0, Z1
	VPTESTNMQ     Z1, Z1, K2, K2
	VPMADDUBSW    Z30, Z0, Z0
	VPMADDWD      Z28, Z0, Z0
	VPSRLQ        $32, Z0, Z18
	VPXORQ        Z0, Z0, Z0
	VPSUBQ        Z18, Z0, K3, Z18
	VPTESTMQ      Z18, Z18, K5, K3
	KANDNB        K2, K3, K2
	KANDNB        K4, K2, K2
	KANDNB        K1, K2, K1

shape:
	// The shape goes to Z19.
	VPMINSQ.BCST  mostExponent<>(SB), Z18, Z0
	VPMAXSQ.BCST  leastExponent<>(SB), Z0, Z0
	VPCMPUQ.BCST  $2, three<>(SB), Z14, K2
	VPADDQ.BCST   exponentBase<>(SB), Z0, K4, Z14
	VPSLLQ        $5, Z14, Z19
	VPANDQ.BCST   three<>(SB), Z12, Z0
	VPSLLQ        $12, Z0, Z0
	VPTERNLOGQ    $0xFE, Z15, Z0, Z19
	VPMULUDQ.BCST negative<>(SB), Z13, Z0
	VPTERNLOGQ.BCST $0xFE, present<>(SB), Z0, Z19
	VPORQ.BCST    scientific<>(SB), Z19, K4, Z19
	VPCMPEQQ.BCST three<>(SB), Z15, K2, K2
	KORB          K4, K5, K4
	KANDNB        K2, K4, K2
	KANDNB        K6, K2, K6
	VPORQ.BCST    ambiguous<>(SB), Z19, K2, Z19
	VPORQ.BCST    marked<>(SB), Z19, K6, Z19

	// Rounding is a loop of its own, so that the processor can overlap its chains of dependent instructions.
	VPSUBQ       Z15, Z18, Z18
	VPTERNLOGQ   $0xFF, Z0, Z0, Z0
	VPADDQ.BCST  reach<>(SB), Z18, K1, Z0
	VMOVDQU64    Z0, (R11)
	VMOVDQU64    Z11, 64(R11)
	VMOVDQU64    Z12, 128(R11)
	VMOVDQU64    Z19, 192(R11)
	ADDQ         $256, R11
	ADDQ         $8, CX
	CMPQ         CX, R13
	JLT          eight
	MOVQ         SP, R11
	XORQ         CX, CX

nearest:
	VMOVDQU64    (R11), Z0
	VMOVDQU64    64(R11), Z11
	VMOVDQU64    128(R11), Z12
	VMOVDQU64    192(R11), Z19
	VMOVDQU64    Numbers_Digits(DI)(CX*8), Z10
	VPCMPUQ.BCST $2, powers<>(SB), Z0, K1
	GATHER_POWERS(Z0)
	VCVTUQQ2PD   Z10, Z0       // high
	VCVTPD2UQQ   Z0, Z1
	VPSUBQ       Z1, Z10, Z1
	VCVTQQ2PD    Z1, Z1
	VMULPD       Z2, Z0, Z4    // product
	VMOVAPD      Z4, Z5
	VFMSUB231PD  Z2, Z0, Z5
	VFMADD231PD  Z3, Z0, Z5
	VFMADD231PD  Z2, Z1, Z5    // rest
	VADDPD       Z5, Z4, Z0    // f
	VSUBPD       Z0, Z4, Z4
	VADDPD       Z5, Z4, Z4    // excess
	VMOVAPD      Z0, Z5
	VFMADD231PD.BCST withMargin<>(SB), Z4, Z5
	VPCMPQ       $4, Z0, Z5, K2
	VPORQ.BCST   tied<>(SB), Z19, K2, Z19
	VPCMPQ.BCST  $4, twoTo63<>(SB), Z0, K1, K1
	VPCMPQ.BCST  $5, twoTo63<>(SB), Z0, K2
	VPORQ.BCST   huge<>(SB), Z19, K2, Z19
	VPTESTNMQ.BCST scientific<>(SB), Z19, K2, K2
	KANDNB       K1, K2, K1
	VPCMPUQ.BCST $5, e15<>(SB), Z10, K2
	VCVTQQ2PD    Z11, Z11
	VFMSUB213PD  Z4, Z2, Z11   // below
	VMOVAPD      Z11, Z5
	VFMSUB231PD.BCST tenFloat<>(SB), Z2, Z5
	VMINPD       Z11, Z5, Z5
	VPANDQ.BCST  exponentBits<>(SB), Z0, Z6
	VMULPD.BCST  halfGap<>(SB), Z6, Z6
	VMULPD.BCST  withMargin<>(SB), Z6, Z6
	VCMPPD       $1, Z6, Z5, K2, K3
	VPORQ.BCST   mayOverprint<>(SB), Z19, K3, Z19
	VPANDQ.BCST  magnitude<>(SB), Z4, Z4
	VMULPD.BCST  nearTie<>(SB), Z2, Z2
	VCMPPD       $14, Z2, Z4, K2, K3
	VPORQ.BCST   mayLose<>(SB), Z19, K3, Z19

	VPTESTMQ.BCST negative<>(SB), Z19, K2
	VPMOVM2Q     K2, Z13
	VPXORQ.Z     Z13, Z0, K1, Z0
	VMOVDQU64    Z0, Numbers_Keys(DI)(CX*8)
	VPTESTMQ     Z12, Z12, K2
	VPBROADCASTQ.Z declined<>(SB), K2, Z0
	VMOVDQA64    Z19, K1, Z0
	VPMOVQD      Z0, Y0
	VMOVDQU      Y0, Numbers_Shapes(DI)(CX*4)
	ADDQ         $256, R11
	ADDQ         $8, CX
	CMPQ         CX, R13
	JLT          nearest
	VZEROUPPER
	RET
