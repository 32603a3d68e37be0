#include "msr/base/pool.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_ROOM 4

/* One allocation each, so that the sanitizers see an overrun. */
struct block {
	struct block *next;
	max_align_t bytes[];
};

struct deferred {
	void (*release)(void *object);
	void *object;
};

struct pool {
	struct block *blocks;
	LIST(struct deferred) deferred;
};

struct pool *pool_new(void)
{
	return must_have(calloc(1, sizeof(struct pool)));
}

void pool_free(struct pool *pool)
{
	for (size_t i = pool ? pool->deferred.count : 0; i-- > 0;)
		pool->deferred.at[i].release(pool->deferred.at[i].object);
	while (pool && pool->blocks) {
		struct block *block = pool->blocks;

		pool->blocks = block->next;
		free(block);
	}
	free(pool);
}

void pool_defer(struct pool *pool, void (*release)(void *object), void *object)
{
	list_add(pool, pool->deferred, (struct deferred){ release, object });
}

void *pool_alloc(struct pool *pool, size_t count, size_t size)
{
	size_t bytes;
	bool too_large = __builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX;
	struct block *block = must_have(too_large ? NULL : calloc(1, sizeof(*block) + bytes));

	block->next = pool->blocks;
	pool->blocks = block;
	return block->bytes;
}

const char *pool_text(struct pool *pool, const char *text)
{
	size_t size = text ? strlen(text) + 1 : 0;

	return size > 1 ? memcpy(pool_alloc(pool, size, 1), text, size) : NULL;
}

const char *pool_vformat(struct pool *pool, const char *format, va_list args)
{
	va_list again;

	va_copy(again, args);

	size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
	char *text = pool_alloc(pool, size, 1);

	vsnprintf(text, size, format, again);
	va_end(again);
	return text;
}

const char *pool_format(struct pool *pool, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *text = pool_vformat(pool, format, args);
	va_end(args);
	return text;
}

/* The room is the next power of two, so a list need not store it. */
void *pool_make_room(struct pool *pool, void *items, size_t count, size_t size)
{
	if (count == 0)
		return pool_alloc(pool, FIRST_ROOM, size);
	if (count < FIRST_ROOM || (count & (count - 1)))
		return items;
	return memcpy(pool_alloc(pool, 2 * count, size), items, count * size);
}
