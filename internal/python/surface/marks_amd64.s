#include "textflag.h"

// Only SSE2 is used, which every amd64 processor has.

#define SPLAT(at, byte) \
	DATA bytes<>+at(SB)/8, $(byte*0x0101010101010101); \
	DATA bytes<>+at+8(SB)/8, $(byte*0x0101010101010101)

SPLAT(0, 0x2e)  // .
SPLAT(16, 0x0a) // newline
SPLAT(32, 0x72) // r
SPLAT(48, 0x28) // (
SPLAT(64, 0x3a) // :
SPLAT(80, 0x20) // space
GLOBL bytes<>(SB), RODATA|NOPTR, $96

// MARK puts the marks of the 16 bytes at an offset below those in AX and BX. Only the high bit of each byte counts.
#define MARK(at) \
	MOVOU    at(SI), X0; \
	MOVOU    at+1(SI), X1; \
	MOVO     X1, X2; \
	PADDB    X2, X2; \
	POR      X1, X2; /* a letter is next */ \
	MOVO     X0, X3; \
	PCMPEQB  X8, X3; \
	PAND     X2, X3; \
	PMOVMSKB X3, CX; \
	SHLQ     $16, AX; \
	ORQ      CX, AX; \
	MOVO     X0, X3; \
	PCMPEQB  X9, X3; \
	PAND     X3, X2; /* "\na" */ \
	MOVO     X0, X3; \
	MOVO     X1, X4; \
	PCMPEQB  X10, X3; \
	PCMPEQB  X11, X4; \
	PAND     X4, X3; \
	POR      X3, X2; /* "r(" */ \
	PCMPEQB  X12, X0; \
	PCMPEQB  X13, X1; \
	PAND     X1, X0; \
	POR      X0, X2; /* ": " */ \
	PMOVMSKB X2, CX; \
	SHLQ     $16, BX; \
	ORQ      CX, BX

// func markStarts(block *window) (dots, others uint64)
TEXT ·markStarts(SB), NOSPLIT, $0-24
	MOVQ  block+0(FP), SI
	MOVOU bytes<>+0(SB), X8
	MOVOU bytes<>+16(SB), X9
	MOVOU bytes<>+32(SB), X10
	MOVOU bytes<>+48(SB), X11
	MOVOU bytes<>+64(SB), X12
	MOVOU bytes<>+80(SB), X13
	MARK(48)
	MARK(32)
	MARK(16)
	MARK(0)
	MOVQ  AX, dots+8(FP)
	MOVQ  BX, others+16(FP)
	RET
