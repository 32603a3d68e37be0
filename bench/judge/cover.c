#include "bench/judge/cover.h"

static int width(const struct total *total)
{
	return __builtin_popcount(total->role->sources);
}

static const struct total *next_term(const struct totals *totals, const struct role *population,
				     uint32_t within, uint32_t except, bool finest)
{
	const struct total *best = NULL;

	for (size_t i = 0; i < totals->count; i++) {
		const struct total *total = &totals->at[i];
		const struct role *role = total->role;

		if (role->population == population && !(role->sources & ~within) &&
		    role->sources != except &&
		    (!best || (finest ? width(total) < width(best) : width(total) > width(best))))
			best = total;
	}
	return best;
}

uint32_t cover(struct pool *pool, const struct totals *totals, const struct role *population,
	       uint32_t sources, enum grain grain, struct totals *terms)
{
	const struct total *by_nearest_source[32] = { NULL }, *term;
	uint32_t covered = 0, except = grain == GRAIN_WIDEST ? 0 : sources;

	while ((term = next_term(totals, population, sources & ~covered, except,
				 grain == GRAIN_FINEST))) {
		covered |= term->role->sources;
		by_nearest_source[__builtin_ctz(term->role->sources)] = term;
	}
	for (size_t i = 0; i < ARRAY_SIZE(by_nearest_source); i++)
		if (by_nearest_source[i])
			list_add(pool, *terms, *by_nearest_source[i]);
	return covered;
}

double sum_of(const struct totals *terms)
{
	double sum = 0;

	for_each (term, *terms)
		sum += term.value;
	return sum;
}
