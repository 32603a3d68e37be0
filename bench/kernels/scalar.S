/* The chase, and the loops that access one word every `stride` bytes. */
#include "bench/kernels/loops.h"

BEGIN loop_chase
	mov	BASE, %rax
	imul	LAPS, STEPS
	test	STEPS, STEPS
	jz	2f
	.p2align 4
1:	mov	(%rax), %rax
	dec	STEPS
	jnz	1b
2:
END loop_chase

/* `action` for the first `count` of the registers that hold a link each. */
.macro EACH_CHAIN count, action
	.set	chain, 0
	.irp link, %rax, %rcx, %rdx, %r8, %r9, %r10, %r11, %rbx, %rbp, %r12, %r13, %r14, %r15, %rdi
	.if chain < \count
	\action	\link
	.endif
	.set	chain, chain + 1
	.endr
.endm

.macro take_link link
	mov	8 * chain(BASE), \link
.endm

.macro follow_link link
	mov	(\link), \link
.endm

.macro leave_link link
	mov	\link, 8 * chain(STEPS)
.endm

/* The caller's registers wait in vector registers, since the stack would add accesses. */
.macro save_registers
	movq	%rbx, %xmm1
	movq	%rbp, %xmm2
	.irp n, 12, 13, 14, 15
	movq	%r\n, %xmm\n
	.endr
.endm

.macro restore_registers
	movq	%xmm1, %rbx
	movq	%xmm2, %rbp
	.irp n, 12, 13, 14, 15
	movq	%xmm\n, %r\n
	.endr
.endm

#define COUNTS_OF_CHAINS 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14

/* Chases that do not wait for each other. BASE is an array of their links. */
.macro CHAINS count
BEGIN loop_chains_\count
	imul	LAPS, STEPS
	movq	BASE, %xmm0
	save_registers
	EACH_CHAIN \count, take_link
	test	STEPS, STEPS
	jz	2f
	.p2align 4
1:	EACH_CHAIN \count, follow_link
	dec	STEPS
	jnz	1b
2:	movq	%xmm0, STEPS
	EACH_CHAIN \count, leave_link
	restore_registers
END loop_chains_\count
.endm

.irp count, COUNTS_OF_CHAINS
CHAINS \count
.endr

	.section .data.rel.ro, "aw"
	.globl	loops_of_chains
	.p2align 3
loops_of_chains:
.irp count, COUNTS_OF_CHAINS
	.quad	loop_chains_\count
.endr

/* One step of each kernel, at %rax. */
.macro step_load
	mov	(%rax), %r10
.endm

.macro step_store
	mov	%r11, (%rax)
.endm

.macro step_store_nt
	movnti	%r11, (%rax)
.endm

.macro step_update
	mov	(%rax), %r10
	inc	%r10
	mov	%r10, (%rax)
.endm

.macro step_copy
	mov	(%rax, PITCH), %r10
	mov	%r10, (%rax)
.endm

.macro step_copy_nt
	mov	(%rax, PITCH), %r10
	movnti	%r10, (%rax)
.endm

.macro triad_sum
	movsd	(%rax, PITCH, 2), %xmm0
	mulsd	%xmm1, %xmm0
	addsd	(%rax, PITCH), %xmm0
.endm

.macro step_triad
	triad_sum
	movsd	%xmm0, (%rax)
.endm

.macro step_triad_nt
	triad_sum
	movq	%xmm0, %r10
	movnti	%r10, (%rax)
.endm

.macro step_clflush
	clflush	(%rax)
.endm

.macro step_clflushopt
	clflushopt (%rax)
.endm

.macro step_atomic
	lock incq (%rax)
.endm

.irp hint, t0, t1, t2, nta, w
.macro step_prefetch\hint
	prefetch\hint (%rax)
.endm
.endr

.macro SCALAR kernel, fence
BEGIN loop_\kernel\()_scalar
	movabs	$DOUBLE_THREE, %r11
	movq	%r11, %xmm1
	movabs	$DOUBLE_ONE, %r11
	test	STEPS, STEPS
	jz	3f
	test	LAPS, LAPS
	jz	3f
1:	mov	BASE, %rax
	mov	STEPS, %r9
	.p2align 5
2:	step_\kernel
	add	SPACING, %rax
	dec	%r9
	jnz	2b
	dec	LAPS
	jnz	1b
3:	\fence
END loop_\kernel\()_scalar
.endm

/* MFENCE, since SFENCE would let later loads start before the lines have left. */
SCALAR load
SCALAR store
SCALAR store_nt, mfence
SCALAR update
SCALAR copy
SCALAR copy_nt, mfence
SCALAR triad
SCALAR triad_nt, mfence
SCALAR clflush, mfence
SCALAR clflushopt, mfence
SCALAR atomic
.irp hint, t0, t1, t2, nta, w
SCALAR prefetch\hint
.endr

/* One REP instruction a lap. It writes ones, as the streams do. */
.macro STRING name, instruction
BEGIN loop_\name
	mov	BASE, %r9
	imul	$64, STEPS, %r10
	mov	$1, %eax
	test	LAPS, LAPS
	jz	2f
1:	mov	%r9, %rdi
	lea	(%r9, PITCH), %rsi
	mov	%r10, %rcx
	rep \instruction
	dec	LAPS
	jnz	1b
2:
END loop_\name
.endm

STRING memset, stosb
STRING memcpy, movsb
