#include "textflag.h"

#define SPLAT(byte, wide) \
	MOVL         $byte, AX; \
	VMOVD        AX, X0; \
	VPBROADCASTB X0, wide

// MARK gives the marks of the 32 bytes at an offset from DX. Only the high bit of each byte counts.
#define MARK(at, marks) \
	VMOVDQU   at(SI)(DX*1), Y0; \
	VMOVDQU   at+1(SI)(DX*1), Y1; \
	VMOVDQU   at+2(SI)(DX*1), Y2; \
	VMOVDQU   at+3(SI)(DX*1), Y3; \
	VPCMPEQB  Y8, Y0, Y4; \
	VPCMPEQB  Y9, Y0, Y5; \
	VPOR      Y5, Y4, Y4; \
	VPADDB    Y1, Y1, Y5; \
	VPOR      Y1, Y5, Y5; \
	VPAND     Y5, Y4, Y4; /* ".a" or "\na" */ \
	VPCMPEQB  Y10, Y0, Y5; \
	VPCMPEQB  Y11, Y1, Y6; \
	VPAND     Y6, Y5, Y5; \
	VPCMPEQB  Y12, Y2, Y6; \
	VPAND     Y6, Y5, Y5; \
	VPOR      Y5, Y4, Y4; /* "tr(" */ \
	VPCMPEQB  Y13, Y0, Y0; \
	VPCMPEQB  Y14, Y1, Y1; \
	VPAND     Y1, Y0, Y0; \
	VPAND     Y3, Y2, Y2; \
	VPSLLW    $2, Y2, Y2; \
	VPCMPEQB  Y8, Y3, Y3; \
	VPANDN    Y2, Y3, Y2; \
	VPANDN    Y0, Y2, Y0; /* ": A", ": aA" or ": a." */ \
	VPOR      Y0, Y4, Y4; \
	VPMOVMSKB Y4, marks

// TAKE writes the offset of the first mark in AX, and counts it if there is one. That is cheaper than a mispredicted branch.
#define TAKE \
	TZCNTQ AX, BX; \
	ADDL   DX, BX; \
	MOVW   BX, (DI)(CX*2); \
	BLSRQ  AX, AX; \
	SBBQ   $-1, CX

// func markWide(text *byte, size int, offsets *marking) int
TEXT ·markWide(SB), NOSPLIT, $0-32
	MOVQ text+0(FP), SI
	MOVQ offsets+16(FP), DI
	SPLAT(0x2e, Y8)  // .
	SPLAT(0x0a, Y9)  // newline
	SPLAT(0x74, Y10) // t
	SPLAT(0x72, Y11) // r
	SPLAT(0x28, Y12) // (
	SPLAT(0x3a, Y13) // :
	SPLAT(0x20, Y14) // space
	XORL CX, CX
	XORL DX, DX
	JMP  test

block:
	MARK(0, AX)
	MARK(32, BX)
	SHLQ $32, BX
	ORQ  BX, AX

more:
	TAKE
	TAKE
	TAKE
	TESTQ AX, AX
	JNZ   more
	ADDQ  $64, DX

test:
	CMPQ DX, size+8(FP)
	JLT  block
	VZEROUPPER
	MOVQ CX, ret+24(FP)
	RET
