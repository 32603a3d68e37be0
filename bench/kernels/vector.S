/*
 * The streams that touch every byte: one loop, assembled for each kernel and instruction set.
 * A lap walks the sections side by side, then what is left in blocks, then line by line.
 */
#include "bench/kernels/loops.h"

#define LINE 64

/* The cursors in arrays a, b and c. */
#define A %rax
#define B %r9
#define C %r10
#define COUNT %r11

/* `op` on each register of the line at `at`(`from`). Register 15 holds the kernel's constant. */
.macro EACH isa, op, at, from:vararg
.ifc \isa, sse2
	.irp n, 0, 1, 2, 3
	sse_\op %xmm\n, %xmm15, (\at + 16 * \n)(\from)
	.endr
.endif
.ifc \isa, avx
	.irp n, 0, 1
	avx_\op %ymm\n, %ymm15, (\at + 32 * \n)(\from)
	.endr
.endif
.ifc \isa, avx512
	avx_\op %zmm0, %zmm15, (\at)(\from)
.endif
.endm

.macro sse_load reg, constant, memory:vararg
	movaps	\memory, \reg
.endm
.macro avx_load reg, constant, memory:vararg
	vmovaps	\memory, \reg
.endm

.macro sse_put reg, constant, memory:vararg
	movaps	\reg, \memory
.endm
.macro avx_put reg, constant, memory:vararg
	vmovaps	\reg, \memory
.endm

.macro sse_put_nt reg, constant, memory:vararg
	movntps	\reg, \memory
.endm
.macro avx_put_nt reg, constant, memory:vararg
	vmovntps \reg, \memory
.endm

.macro sse_fill reg, constant, memory:vararg
	movaps	\constant, \memory
.endm
.macro avx_fill reg, constant, memory:vararg
	vmovaps	\constant, \memory
.endm

.macro sse_fill_nt reg, constant, memory:vararg
	movntps	\constant, \memory
.endm
.macro avx_fill_nt reg, constant, memory:vararg
	vmovntps \constant, \memory
.endm

.macro sse_increment reg, constant, memory:vararg
	movaps	\memory, \reg
	addpd	\constant, \reg
	movaps	\reg, \memory
.endm
.macro avx_increment reg, constant, memory:vararg
	vaddpd	\memory, \constant, \reg
	vmovaps	\reg, \memory
.endm

.macro sse_scale reg, constant, memory:vararg
	movaps	\memory, \reg
	mulpd	\constant, \reg
.endm
.macro avx_scale reg, constant, memory:vararg
	vmulpd	\memory, \constant, \reg
.endm

.macro sse_add reg, constant, memory:vararg
	addpd	\memory, \reg
.endm
.macro avx_add reg, constant, memory:vararg
	vaddpd	\memory, \reg, \reg
.endm

/* One line of each kernel. */
.macro line_load isa, at
	EACH	\isa, load, \at, A
.endm

.macro line_store isa, at
	EACH	\isa, fill, \at, A
.endm

.macro line_store_nt isa, at
	EACH	\isa, fill_nt, \at, A
.endm

.macro line_update isa, at
	EACH	\isa, increment, \at, A
.endm

.macro line_copy isa, at, put=put
	EACH	\isa, load, \at, B
	EACH	\isa, \put, \at, A
.endm

.macro line_copy_nt isa, at
	line_copy \isa, \at, put_nt
.endm

.macro line_triad isa, at, put=put
	EACH	\isa, scale, \at, C
	EACH	\isa, add, \at, B
	EACH	\isa, \put, \at, A
.endm

.macro line_triad_nt isa, at
	line_triad \isa, \at, put_nt
.endm

.macro LINES kernel, isa, count
	.set	.Lat, 0
	.rept	\count
	line_\kernel \isa, .Lat
	.set	.Lat, .Lat + LINE
	.endr
.endm

/* Puts the cursors COUNT bytes into their arrays. */
.macro POINT arrays
	lea	(BASE, COUNT), A
.if \arrays > 1
	lea	(A, PITCH), B
.endif
.if \arrays > 2
	lea	(A, PITCH, 2), C
.endif
.endm

/* Moves the cursors. Plain base registers keep stores on Intel's simple address unit. */
.macro MOVE arrays, op, by
	\op	\by, A
.if \arrays > 1
	\op	\by, B
.endif
.if \arrays > 2
	\op	\by, C
.endif
.endm

/*
 * Every lap, for one count of sections. Each section has its own instructions, and so its own
 * entry in a prefetcher that goes by instruction address.
 */
.macro ALL_LAPS kernel, isa, arrays, sections
	imul	$\sections, SPACING, %rax
	sub	%rax, STEPS /* now the bytes that follow the sections */

1:	xor	COUNT, COUNT
	POINT	\arrays
	test	SPACING, SPACING
	jz	3f
	.p2align 5
2:	POINT	\arrays
	.rept	\sections - 1
	LINES	\kernel, \isa, 1
	MOVE	\arrays, add, SPACING
	.endr
	LINES	\kernel, \isa, 1
	add	$LINE, COUNT
	cmp	SPACING, COUNT
	jb	2b
	MOVE	\arrays, add, $LINE

3:	mov	STEPS, COUNT
	sub	$(BLOCK_LINES * LINE), COUNT
	jb	5f
	.p2align 5
4:	LINES	\kernel, \isa, BLOCK_LINES
	MOVE	\arrays, add, $(BLOCK_LINES * LINE)
	sub	$(BLOCK_LINES * LINE), COUNT
	jae	4b

5:	add	$(BLOCK_LINES * LINE), COUNT
	jz	7f
6:	LINES	\kernel, \isa, 1
	MOVE	\arrays, add, $LINE
	sub	$LINE, COUNT
	jnz	6b

7:	dec	LAPS
	jnz	1b
.endm

.macro STREAM kernel, isa, arrays, constant, fence
BEGIN loop_\kernel\()_\isa
	movabs	$\constant, %rax
	BROADCAST \isa
	imul	$LINE, STEPS
	test	LAPS, LAPS
	jz	9f
	cmp	$4, SECTIONS
	je	44f
	ja	88f
	ALL_LAPS \kernel, \isa, \arrays, 2 /* or one, which is two empty ones and a rest */
	jmp	9f
44:	ALL_LAPS \kernel, \isa, \arrays, 4
	jmp	9f
88:	ALL_LAPS \kernel, \isa, \arrays, 8
9:	\fence
.ifnc \isa, sse2
	vzeroupper
.endif
END loop_\kernel\()_\isa
.endm

/* Stores write ones, because some CPUs drop zeros that are written over zeros. */
.irp isa, sse2, avx, avx512
STREAM load,	 \isa, 1, 0
STREAM store,	 \isa, 1, DOUBLE_ONE
STREAM store_nt, \isa, 1, DOUBLE_ONE, mfence
STREAM update,	 \isa, 1, DOUBLE_ONE
STREAM copy,	 \isa, 2, 0
STREAM copy_nt,	 \isa, 2, 0, mfence
STREAM triad,	 \isa, 3, DOUBLE_THREE
STREAM triad_nt, \isa, 3, DOUBLE_THREE, mfence
.endr
