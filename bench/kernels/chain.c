#include "bench/kernels/chain.h"

#include <stdbool.h>

#include "msr/base/rng.h"
#include "msr/base/util.h"

/* Their product is 1 modulo 2^64, and so modulo every smaller power of two. */
#define MULTIPLIER	   UINT64_C(0xbf58476d1ce4e5b9)
#define MULTIPLIER_INVERSE UINT64_C(0x96de1b173f119089)

static struct permutation permutation_of(uint64_t count, uint64_t *seed)
{
	unsigned bits = count > 1 ? 64 - __builtin_clzll(count - 1) : 1;
	/* Shifting by half the bits or more makes x ^= x >> shift its own inverse. */
	struct permutation order = { count, BIT(bits) - 1, (bits + 1) / 2, { 0 } };

	for (int round = 0; round < PERMUTATION_ROUNDS; round++)
		order.keys[round] = rng_next(seed);
	return order;
}

/*
 * The rounds permute a power of two; repeating them until the value is in range permutes
 * `count`.
 */
static inline uint64_t permute(const struct permutation *order, uint64_t value)
{
	do {
#pragma GCC unroll 5
		for (int round = 0; round < PERMUTATION_ROUNDS; round++) {
			value = ((value + order->keys[round]) * MULTIPLIER) & order->mask;
			value ^= value >> order->shift;
		}
	} while (value >= order->count);
	return value;
}

static inline uint64_t unpermute(const struct permutation *order, uint64_t value)
{
	do {
#pragma GCC unroll 5
		for (int round = PERMUTATION_ROUNDS - 1; round >= 0; round--) {
			value ^= value >> order->shift;
			value = (value * MULTIPLIER_INVERSE - order->keys[round]) & order->mask;
		}
	} while (value >= order->count);
	return value;
}

struct chain chain_plan(size_t bytes, size_t stride, size_t window, uint64_t seed)
{
	struct chain chain = { .links = bytes / stride, .stride = stride };
	size_t per_window = window ? MIN(MAX(window / stride, 1), chain.links) : chain.links;

	chain.windows = permutation_of(chain.links / per_window, &seed);
	chain.whole = permutation_of(per_window, &seed);
	chain.rest = permutation_of(chain.links % per_window, &seed);
	return chain;
}

/* Each window has an order of its own, or a prefetcher could learn it from the window before. */
static struct permutation order_within(const struct chain *chain, uint64_t window)
{
	struct permutation order = window < chain->windows.count ? chain->whole : chain->rest;

	for (int round = 0; round < PERMUTATION_ROUNDS; round++)
		order.keys[round] += rng_next(&window);
	return order;
}

size_t chain_offset(const struct chain *chain, size_t position)
{
	size_t per_window = chain->whole.count, window = position / per_window;

	if (window < chain->windows.count)
		window = permute(&chain->windows, window);

	struct permutation order = order_within(chain, window);

	return (window * per_window + permute(&order, position % per_window)) * chain->stride;
}

size_t chain_position(const struct chain *chain, size_t offset)
{
	size_t per_window = chain->whole.count, link = offset / chain->stride;
	size_t turn = link / per_window;
	struct permutation order = order_within(chain, turn);

	if (turn < chain->windows.count)
		turn = unpermute(&chain->windows, turn);
	return turn * per_window + unpermute(&order, link % per_window);
}

size_t chain_start(const struct chain *chain, unsigned index, unsigned count)
{
	return chain_offset(chain, chain->links / count * index);
}

struct window {
	const struct chain *chain;
	struct permutation order;
	char *base, *first; /* of the chain, and of this window */
};

static void write_link(const struct window *window, size_t link)
{
	const struct chain *chain = window->chain;
	size_t next = unpermute(&window->order, link) + 1;
	char *slot = window->first + link * chain->stride;

	if (next < window->order.count) {
		*(char **)slot = window->first + permute(&window->order, next) * chain->stride;
	} else {
		next = chain_position(chain, slot - window->base) + 1;
		*(char **)slot = window->base + chain_offset(chain, next % chain->links);
	}
}

/*
 * The same rounds on 32 links at once, in 32 bits. A link that falls out of range, or ends the
 * window, is left to write_link(). Returns how many links it wrote.
 */
__attribute__((target("avx2"))) static size_t write_batches(const struct window *window)
{
	enum {
		LANES = 8,
		VECTORS = 4,
		BATCH = LANES * VECTORS
	};
	typedef uint32_t lanes __attribute__((vector_size(LANES * sizeof(uint32_t))));
	const struct permutation order = window->order;
	const uint32_t mask = order.mask;
	const size_t stride = window->chain->stride;
	char *const first = window->first;
	size_t link = 0;

	while (link + BATCH <= order.count) {
		lanes positions[VECTORS], targets[VECTORS];

		for (uint32_t i = 0; i < VECTORS; i++) {
			lanes value =
				(lanes){ 0, 1, 2, 3, 4, 5, 6, 7 } + (uint32_t)link + i * LANES;

#pragma GCC unroll 5
			for (int round = PERMUTATION_ROUNDS - 1; round >= 0; round--) {
				value ^= value >> order.shift;
				value = (value * (uint32_t)MULTIPLIER_INVERSE -
					 (uint32_t)order.keys[round]) &
					mask;
			}
			positions[i] = value + 1;
		}
		for (uint32_t i = 0; i < VECTORS; i++) {
			lanes value = positions[i];

#pragma GCC unroll 5
			for (int round = 0; round < PERMUTATION_ROUNDS; round++) {
				value = ((value + (uint32_t)order.keys[round]) *
					 (uint32_t)MULTIPLIER) &
					mask;
				value ^= value >> order.shift;
			}
			targets[i] = value | (lanes)(positions[i] >= (uint32_t)order.count);
		}
		for (size_t i = 0; i < BATCH; i++, link++) {
			size_t target = targets[i / LANES][i % LANES];

			if (target < order.count)
				*(char **)(first + link * stride) = first + target * stride;
			else
				write_link(window, link);
		}
	}
	return link;
}

static void write_window(const struct chain *chain, char *base, size_t index)
{
	const struct window window = { chain, order_within(chain, index), base,
				       base + index * chain->whole.count * chain->stride };
	bool batched = window.order.mask < UINT32_MAX && __builtin_cpu_supports("avx2");

	for (size_t link = batched ? write_batches(&window) : 0; link < window.order.count; link++)
		write_link(&window, link);
}

void chain_write(const struct chain *chain, void *base)
{
	for (size_t window = 0; window <= chain->windows.count; window++)
		write_window(chain, base, window);
}
