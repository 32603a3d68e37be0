/* Memory for work that cannot go on without it: a report or a record that lost a piece would lie.
 */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "msr/base/util.h"

/* What the program does when there is none. It must not return; the default is abort(). */
void memory_on_exhaustion(void (*handler)(void));

/* The result of an allocation, which is never NULL: must_have(calloc(count, size)). */
void *must_have(void *allocation) __attribute__((returns_nonnull));

/* `array`, which only this function has sized, with room for one more than its `count` items. */
void *must_grow(void *array, size_t count, size_t item_size);

/* A new string, for free(). */
char *must_format(const char *format, va_list args) PRINTF_LIKE(1, 0);
