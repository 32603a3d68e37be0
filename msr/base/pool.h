/* Memory that is freed all at once, and lists that grow in it. No call returns NULL. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "msr/base/memory.h"

struct pool;

struct pool *pool_new(void);

/* Accepts NULL. */
void pool_free(struct pool *pool);

/* Has pool_free() call release(object), the latest first, before any memory goes. */
void pool_defer(struct pool *pool, void (*release)(void *object), void *object);

/* Zeroed. */
void *pool_alloc(struct pool *pool, size_t count, size_t size);

/* A copy of a struct: POOL_COPY(pool, (struct total){ .value = 1 }). */
#define POOL_COPY(pool, ...)                                                                       \
	__extension__({                                                                            \
		__auto_type original_ = (__VA_ARGS__);                                             \
		__typeof__(original_) *copy_ = pool_alloc(pool, 1, sizeof(original_));             \
		*copy_ = original_;                                                                \
		copy_;                                                                             \
	})

/* NULL for NULL or an empty text. */
const char *pool_text(struct pool *pool, const char *text);

const char *pool_format(struct pool *pool, const char *format, ...) PRINTF_LIKE(2, 3);
const char *pool_vformat(struct pool *pool, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Starts as zeros. Its items move as it grows, so a list of structs that others point to holds
 * pointers. */
#define LIST(type)                                                                                 \
	struct {                                                                                   \
		type *at;                                                                          \
		size_t count;                                                                      \
	}

/* Appends an item, and yields it. */
#define list_add(pool, list, ...)                                                                  \
	__extension__({                                                                            \
		__typeof__(*(list).at) item_ = (__VA_ARGS__);                                      \
		(list).at = pool_make_room(pool, (list).at, (list).count,                          \
					   sizeof(__typeof__(item_)[1]));                          \
		(list).at[(list).count++] = item_;                                                 \
	})

/* Empties a list. A copy of it keeps its items. */
#define list_clear(list) ((list).at = NULL, (list).count = 0)

/* Declares `item` as a copy of each item in turn. Items added meanwhile are visited too. */
#define for_each(item, list)                                                                       \
	for (size_t item##_index = 0, item##_open = 1; item##_open; item##_open = 0)               \
		for (__typeof__ (*(list).at)(item);                                                \
		     item##_index < (list).count && ((item) = (list).at[item##_index], 1);         \
		     item##_index++)

/* For list_add(): the items, with room for one more. */
void *pool_make_room(struct pool *pool, void *items, size_t count, size_t size);
