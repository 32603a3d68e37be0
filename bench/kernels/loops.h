/* How C calls the assembly loops. */
#pragma once

/* clang-format off */
#include <cet.h>

#include "bench/kernels/unrolling.h"

/* The arguments of loop_fn in kernel.c. A loop keeps all its state in registers. */
#define BASE	%rdi
#define STEPS	%rsi
#define LAPS	%rdx
#define SPACING	%rcx /* scalar: the stride; vector: the bytes in a section */
#define PITCH	%r8
#define SECTIONS %r9

#define DOUBLE_ONE   0x3ff0000000000000
#define DOUBLE_THREE 0x4008000000000000

.macro BEGIN name
	.text
	.globl	\name
	.type	\name, @function
	.p2align 6
\name:
	.cfi_startproc
	_CET_ENDBR
.endm

.macro END name
	ret
	.cfi_endproc
	.size	\name, . - \name
.endm

/* Spreads the 8 bytes of %rax over register 15, without a load. */
.macro BROADCAST isa
.ifc \isa, sse2
	movq	%rax, %xmm15
	unpcklpd %xmm15, %xmm15
.endif
.ifc \isa, avx
	vmovq	%rax, %xmm15
	vmovddup %xmm15, %xmm15
	vinsertf128 $1, %xmm15, %ymm15, %ymm15
.endif
.ifc \isa, avx512
	vpbroadcastq %rax, %zmm15
.endif
.endm

	.section .note.GNU-stack, "", @progbits
