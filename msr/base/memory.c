#include "msr/base/memory.h"

#include <stdio.h>
#include <stdlib.h>

static void (*exhausted)(void) = abort;

void memory_on_exhaustion(void (*handler)(void))
{
	exhausted = handler;
}

void *must_have(void *allocation)
{
	if (allocation)
		return allocation;
	exhausted();
	abort();
}

/* The room doubles, so it is used up just when the count is a power of two. */
void *must_grow(void *array, size_t count, size_t item_size)
{
	if (count & (count - 1))
		return array;
	return must_have(reallocarray(array, count ? 2 * count : 1, item_size));
}

char *must_format(const char *format, va_list args)
{
	char *text;

	return must_have(vasprintf(&text, format, args) < 0 ? NULL : text);
}
