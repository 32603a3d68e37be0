#include "msr/base/groups.h"

#include <search.h>
#include <string.h>

#include "msr/base/text.h"

static int by_key(const void *left, const void *right)
{
	return strcmp(((const struct group *)left)->key, ((const struct group *)right)->key);
}

static void leave_to_pool(void *group)
{
	(void)group;
}

static void release_tree(void *groups)
{
	tdestroy(((struct groups *)groups)->tree, leave_to_pool);
}

struct groups *groups_new(struct pool *pool)
{
	struct groups *groups = POOL_COPY(pool, (struct groups){ .pool = pool });

	pool_defer(pool, release_tree, groups);
	return groups;
}

struct group *groups_add(struct groups *groups, const char *key, const void *member)
{
	struct group *group = groups_find(groups, key);

	if (!group) {
		group = POOL_COPY(groups->pool, (struct group){ .key = or_empty(key) });
		list_add(groups->pool, groups->all, group);
		must_have(tsearch(group, &groups->tree, by_key));
	}
	list_add(groups->pool, group->members, member);
	return group;
}

struct group *groups_find(const struct groups *groups, const char *key)
{
	struct group **found =
		tfind(&(struct group){ .key = or_empty(key) }, &groups->tree, by_key);

	return found ? *found : NULL;
}
