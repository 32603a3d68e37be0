#include "bench/record/arena.h"

#include <jansson.h>
#include <stdlib.h>

#include "bench/record/record.h"

#define BLOCK_BYTES (256 * KIB)
#define ALIGNMENT   sizeof(double) /* jansson stores nothing wider */

static _Thread_local struct arena {
	struct pool *kept;  /* the blocks; NULL while no arena is open */
	struct pool *large; /* what would waste much of a block */
	LIST(char *) blocks;
	size_t blocks_used, bytes_left;
} arena;

void arena_open(void)
{
	arena = (struct arena){ .kept = pool_new(), .large = pool_new() };
}

void arena_clear(void)
{
	pool_free(arena.large);
	arena.large = pool_new();
	arena.blocks_used = arena.bytes_left = 0;
}

void arena_close(void)
{
	pool_free(arena.large);
	pool_free(arena.kept);
	arena.kept = NULL;
}

/* Never NULL: jansson would leave out the value that it has no room for, and go on. */
static void *allocate(size_t size)
{
	if (!arena.kept)
		return must_have(malloc(size));
	if (size == 0 || size > BLOCK_BYTES / 16)
		return pool_alloc(arena.large, 1, size);
	size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	if (size > arena.bytes_left) {
		if (arena.blocks_used++ == arena.blocks.count)
			list_add(arena.kept, arena.blocks, pool_alloc(arena.kept, 1, BLOCK_BYTES));
		arena.bytes_left = BLOCK_BYTES;
	}
	arena.bytes_left -= size;
	return arena.blocks.at[arena.blocks_used - 1] + BLOCK_BYTES - arena.bytes_left - size;
}

static void release(void *memory)
{
	if (!arena.kept)
		free(memory);
}

void record_prepare_codec(void)
{
	json_set_alloc_funcs(allocate, release);
}
