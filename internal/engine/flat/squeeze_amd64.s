#include "textflag.h"

// func squeezeSSSE3(out, data []byte, gathers *[256][8]byte) int
TEXT ·squeezeSSSE3(SB), NOSPLIT, $0-64
	MOVQ out_base+0(FP), DI
	MOVQ data_base+24(FP), SI
	MOVQ data_len+32(FP), CX
	MOVQ gathers+48(FP), BX
	SHRQ $3, CX
	JEQ  done

next:
	MOVQ     (SI), X0
	PXOR     X1, X1
	PCMPEQB  X0, X1
	PMOVMSKB X1, AX
	XORL     $0xffff, AX      // the bytes that are not zero
	MOVB     AX, (DI)
	MOVQ     (BX)(AX*8), X1
	PSHUFB   X1, X0
	MOVQ     X0, 1(DI)
	POPCNTL  AX, AX
	LEAQ     1(DI)(AX*1), DI
	ADDQ     $8, SI
	DECQ     CX
	JNE      next

done:
	SUBQ out_base+0(FP), DI
	MOVQ DI, ret+56(FP)
	RET
