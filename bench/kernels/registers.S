/* The loops that touch no memory: integer work, branches and floating point. */
#include "bench/kernels/loops.h"

#define SINGLE_ONES 0x3f8000003f800000

/* Every lap: blocks of `block` steps, then single ones. */
.macro ALL_LAPS block, step:vararg
	test	LAPS, LAPS
	jz	6f
1:	mov	STEPS, %r9
	sub	$\block, %r9
	jb	3f
2:	.rept	\block
	\step
	.endr
	sub	$\block, %r9
	jae	2b
3:	add	$\block, %r9
	jz	5f
4:	\step
	dec	%r9
	jnz	4b
5:	dec	LAPS
	jnz	1b
6:
.endm

.macro step_integer
	add	%r9, %rax
	xor	%r9, %r10
	sub	%r9, %r11
	or	%r9, %r8
.endm

.macro step_branch_taken
	test	LAPS, LAPS
	jnz	7f
	inc	%r10
7:
.endm

.macro step_branch_not_taken
	test	LAPS, LAPS
	jz	7f
	inc	%r10
7:
.endm

/* The top bit of a linear congruential generator, whose state is SPACING. */
.macro step_branch_random
	imul	%r11, SPACING
	add	$1, SPACING
	js	7f
	inc	%r10
7:
.endm

.macro step_jump
	jmp	7f
	ud2
7:
.endm

BEGIN loop_integer
	ALL_LAPS BLOCK_STEPS, step_integer
END loop_integer

/* Not unrolled: a predictor tracks only a few branches in each line of code. */
.irp kernel, branch_taken, branch_not_taken, branch_random, jump
BEGIN loop_\kernel
	movabs	$6364136223846793005, %r11
	ALL_LAPS 1, step_\kernel
END loop_\kernel
.endr

/* Every operand is one or more, so no assist for a denormal can count an instruction again. */
.macro FLOAT kernel, isa, ones, step:vararg
BEGIN loop_\kernel\()_\isa
	movabs	$\ones, %rax
.ifc \isa, scalar
	movq	%rax, %xmm15
.endif
	BROADCAST \isa
.ifc \isa, avx512
	vmovaps	%zmm15, %zmm0
.else
.ifc \isa, avx
	vmovaps	%ymm15, %ymm0
.else
	movaps	%xmm15, %xmm0
.endif
.endif
	ALL_LAPS BLOCK_STEPS, \step
.irp wide, avx, avx512
.ifc \isa, \wide
	vzeroupper
.endif
.endr
END loop_\kernel\()_\isa
.endm

.macro WIDE kernel, ones, op
FLOAT \kernel, avx,    \ones, \op %ymm15, %ymm15, %ymm0
FLOAT \kernel, avx512, \ones, \op %zmm15, %zmm15, %zmm0
.endm

/* `p` is the precision's letter. */
.macro PLAIN kernel, ones, op, p
FLOAT \kernel, scalar, \ones, \op\()s\p %xmm15, %xmm0
FLOAT \kernel, sse2,   \ones, \op\()p\p %xmm15, %xmm0
WIDE  \kernel, \ones, v\op\()p\p
.endm

.macro FUSED kernel, ones, p
FLOAT \kernel, scalar, \ones, vfmadd231s\p %xmm15, %xmm15, %xmm0
FLOAT \kernel, sse2,   \ones, vfmadd231p\p %xmm15, %xmm15, %xmm0
WIDE  \kernel, \ones, vfmadd231p\p
.endm

PLAIN add_double,      DOUBLE_ONE,  add, d
PLAIN add_single,      SINGLE_ONES, add, s
PLAIN multiply_double, DOUBLE_ONE,  mul, d
PLAIN divide_double,   DOUBLE_ONE,  div, d
FUSED fma_double,      DOUBLE_ONE,  d
FUSED fma_single,      SINGLE_ONES, s
