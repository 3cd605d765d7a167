// What the kernels that print and parse doubles have in common.

#define SPLAT(value, to) MOVQ $value, AX; VPBROADCASTQ AX, to
#define CONSTANT(name, value) DATA name<>(SB)/8, $value; GLOBL name<>(SB), RODATA|NOPTR, $8

CONSTANT(reach, const_PowerReach)
CONSTANT(powers, (2*const_PowerReach))
CONSTANT(exponentBits, 0x7FF0000000000000)
CONSTANT(halfGap, 0x3CA0000000000000) // 2^-53
CONSTANT(nearTie, 0x3FDFFFFFC0000000) // 0.5 - Margin
CONSTANT(tenFloat, 10.0)

// GATHER_POWERS fetches the table at R8 into Z2 and Z3 where K1 is set, and 0 elsewhere.
#define GATHER_POWERS(index) \
	VPADDQ     index, index, index;   \
	KMOVB      K1, K2;                \
	KMOVB      K1, K3;                \
	VPXORQ     Z2, Z2, Z2;            \
	VPXORQ     Z3, Z3, Z3;            \
	VGATHERQPD (R8)(index*8), K2, Z2; \
	VGATHERQPD 8(R8)(index*8), K3, Z3
