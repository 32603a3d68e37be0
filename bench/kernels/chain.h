/*
 * The order of a pointer chase: one cycle through every link. It is computed from keyed
 * permutations instead of shuffled, so building it needs no memory and writes in address order.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* With four, some strides of a short chain occur twice as often as in a true shuffle. */
#define PERMUTATION_ROUNDS 5

struct permutation {
	uint64_t count, mask;
	unsigned shift;
	uint64_t keys[PERMUTATION_ROUNDS];
};

struct chain {
	size_t links, stride;
	struct permutation windows; /* the order of the whole windows */
	struct permutation whole;   /* the order within one of them */
	struct permutation rest;    /* the order within a last, partial window */
};

/*
 * A link every `stride` bytes of `bytes`, which must hold at least one. The cycle finishes each
 * `window` of bytes before it enters another; 0 makes it fully random.
 */
struct chain chain_plan(size_t bytes, size_t stride, size_t window, uint64_t seed);

/* The byte offset of the link at `position` of the cycle, and the reverse. */
size_t chain_offset(const struct chain *chain, size_t position);
size_t chain_position(const struct chain *chain, size_t offset);

/* Where the chase `index` of `count` starts, so that between them they go round once. */
size_t chain_start(const struct chain *chain, unsigned index, unsigned count);

/* Stores in each link the address of the next. */
void chain_write(const struct chain *chain, void *base);
