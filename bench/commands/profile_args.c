#include "bench/commands/profile_args.h"

#include "bench/commands/session_args.h"

static void release_profile(void *profile)
{
	profile_free(profile);
}

static void release_catalog(void *catalog)
{
	catalog_close(catalog);
}

const struct profile *profile_in_pool(struct pool *pool, const char *name, struct error *err)
{
	struct cpuid native = cpuid_native();
	struct profile *profile;
	struct cpu_id id;

	cpu_identify(&id, &native);
	if ((name ? profile_load(&profile, name, err) : profile_for_cpu(&profile, &id, err)) < 0)
		return NULL;
	pool_defer(pool, release_profile, profile);
	return profile;
}

struct catalog *catalog_in_pool(struct pool *pool, const char *name, const struct args *args,
				struct error *err)
{
	const struct profile *profile = profile_in_pool(pool, name, err);
	struct catalog *catalog;

	if (!profile || catalog_from_args(&catalog, args, profile, err) < 0)
		return NULL;
	pool_defer(pool, release_catalog, catalog);
	return catalog;
}
