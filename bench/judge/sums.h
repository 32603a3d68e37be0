/* Each sum that a measurement's totals take part in. It is arithmetic only: reconcile/ judges it.
 */
#pragma once

#include "bench/model/findings.h"

/* Sets the analysis's sums from its measurement's totals alone. */
void sums_compute(struct pool *pool, struct analysis *analysis);

/* The sources of POPULATION.SOURCES; 0 for any other role, and for NULL. */
static inline uint32_t named_sources(const struct role *role)
{
	return role && role->population ? role->sources : 0;
}

/*
 * The total of that name; or for a population, its misses from whichever sources were counted.
 * Appends them to `terms`, and returns whether there were any.
 */
bool terms_add(struct pool *pool, const struct totals *totals, const char *name,
	       struct totals *terms);
