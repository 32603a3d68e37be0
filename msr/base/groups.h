/* Things grouped by a text, in order of first appearance. A look-up takes logarithmic time. */
#pragma once

#include "msr/base/pool.h"

struct group {
	const char *key;
	LIST(const void *) members;
};

struct groups {
	LIST(struct group *) all;
	struct pool *pool;
	void *tree;
};

struct groups *groups_new(struct pool *pool);

/* Adds a member to the key's group, and returns that. The key is not copied; NULL is like "". */
struct group *groups_add(struct groups *groups, const char *key, const void *member);

/* NULL if nothing has that key. */
struct group *groups_find(const struct groups *groups, const char *key);
