/* --profile for the commands that only look things up, and so need no machine. */
#pragma once

#include "bench/commands/args.h"
#include "msr/base/pool.h"
#include "pmu/catalog/catalog.h"

/*
 * A built-in profile or a file (for NULL, this CPU's own), or its catalog, for the pool to free.
 * NULL after filling in *err.
 */
const struct profile *profile_in_pool(struct pool *pool, const char *name, struct error *err);
struct catalog *catalog_in_pool(struct pool *pool, const char *name, const struct args *args,
				struct error *err);
