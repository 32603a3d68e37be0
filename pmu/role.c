#include "pmu/role.h"

#include <fnmatch.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

#include "msr/base/pool.h"

const struct quantity_row quantities[] = {
#define QUANTITY(id, name_, ...) { .name = name_, __VA_ARGS__ },
#include "pmu/quantities.def"
#undef QUANTITY
	[QUANTITY_UNLISTED] = { "", "requests", EVIDENCE, SOURCE_L2_MISS, NULL, NULL },
};

/* Several threads load records at once. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pool *pool;
static void *roles;

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct role *)left)->name, ((const struct role *)right)->name);
}

static const struct role *resolve(const char *name)
{
	struct role role = { name, QUANTITY_UNLISTED, 0, NULL };
	const struct role **known = tfind(&role, &roles, by_name);
	const char *dot = strchr(name, '.');

	if (known)
		return *known;
	pool = pool ? pool : pool_new();
	role.name = pool_format(pool, "%s", name);
	role.sources = dot ? sources_parse(dot + 1) : 0;
	if (role.sources) {
		role.population = resolve(pool_format(pool, "%.*s", (int)(dot - name), name));
		if (role_has(role.population, BY_SOURCE))
			role.quantity = role.population->quantity;
	}
	for (enum quantity each = 0; each < QUANTITY_UNLISTED; each++) {
		if (strcmp(quantities[each].name, name) != 0)
			continue;
		role.quantity = each;
		role.sources = quantities[each].flags & BY_SOURCE ? 0 : quantities[each].sources;
	}

	const struct role *kept = POOL_COPY(pool, role);

	must_have(tsearch(kept, &roles, by_name));
	return kept;
}

const struct role *role_named(const char *name)
{
	if (!name || !*name)
		return NULL;
	pthread_mutex_lock(&lock);

	const struct role *role = resolve(name);

	pthread_mutex_unlock(&lock);
	return role;
}

const struct role *role_listed(const char *name)
{
	const struct role *role = role_named(name);

	if (!role || role->quantity == QUANTITY_UNLISTED)
		return NULL;
	return role_has(role, BY_SOURCE) && !role->sources ? NULL : role;
}

const struct role *role_from(const struct role *population, uint32_t sources)
{
	char name[4 * ROLE_SIZE];

	snprintf(name, sizeof(name), "%.*s.%s", ROLE_SIZE, population->name, SOURCES_NAME(sources));
	return role_named(name);
}

const char *role_name(const struct role *role)
{
	return role ? role->name : "";
}

bool role_has(const struct role *role, enum quantity_flag flag)
{
	return role && (quantities[role->quantity].flags & flag);
}

bool role_is(const struct role *role, enum quantity quantity)
{
	return role && role->quantity == quantity;
}

const char *role_answer(const struct role *role)
{
	const struct quantity_row *row = &quantities[role->quantity];

	return role_has(role, BY_SOURCE) && role->sources != row->sources ? NULL : row->answer;
}

bool role_is_judged(const struct role *role)
{
	return role && !role_has(role, EVIDENCE | UNCORE);
}

bool role_matches(const struct role *role, const char *globs)
{
	while (role && globs && *globs) {
		size_t length = strcspn(globs, " ");
		char glob[ROLE_SIZE];

		snprintf(glob, sizeof(glob), "%.*s", (int)length, globs);
		if (fnmatch(glob, role->name, 0) == 0)
			return true;
		globs += length + strspn(globs + length, " ");
	}
	return false;
}
