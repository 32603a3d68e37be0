#include "bench/judge/audit/ledger.h"

#include <math.h>

#include "bench/judge/cover.h"
#include "bench/judge/ratios.h"

static void add_to(struct pool *pool, struct named_numbers *terms, const char *name, double value)
{
	numbers_set(pool, terms, name, fmax(number_named(terms, name), 0) + value);
}

static void split_by_request(struct pool *pool, struct named_numbers *terms,
			     const struct expectations *all)
{
	const struct profile *profile = all->run->profile;

	for (enum quantity each = 0; each < REQUEST_KINDS; each++) {
		const struct role *kind = role_named(quantities[each].name);
		double value =
			total_of(&all->measurement->totals, role_from(kind, SOURCE_ANY_MISS));

		/* Where LLC_MISSES leaves prefetches out, they are no term of it. */
		if ((profile->requests[each].mask & profile->llc_misses_requests) && !isnan(value))
			add_to(pool, terms, kind->name, value);
	}
}

static void split_by_source(struct pool *pool, struct named_numbers *terms,
			    const struct totals *totals)
{
	const struct role *demands[] = { ROLE(READ), ROLE(RFO), ROLE(FILL) };
	struct totals parts = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(demands); i++)
		cover(pool, totals, demands[i], SOURCE_ANY_MISS, GRAIN_FINEST, &parts);
	/* Retired loads are not requests, so they stand in only where nothing better was counted.
	 */
	if (!parts.count)
		cover(pool, totals, ROLE(LOAD), SOURCE_ANY_MISS, GRAIN_FINEST, &parts);
	for_each (part, parts)
		add_to(pool, terms, SOURCES_NAME(part.role->sources), part.value);
}

static double remainder_of(const struct totals *totals, const struct named_numbers *terms)
{
	double rest = terms->count ? total_of(totals, ROLE(LLC_MISSES)) : NAN;

	for_each (term, *terms)
		rest -= term.value;
	return rest;
}

struct ledger *ledger_of(struct pool *pool, const struct expectations *all)
{
	const struct totals *totals = &all->measurement->totals;
	const struct companion *sum = fitting_sum(all);
	const char *prefetch = ROLE(PREFETCH)->name;
	struct ledger ledger = { .prefetches = all->prefetching ? all->prefetches : NAN };

	split_by_request(pool, &ledger.by_request, all);
	split_by_source(pool, &ledger.by_source, totals);
	/* The prefetches within LLC_MISSES: the documented kinds, and those of a wider sum that
	 * fits. */
	if (sum && sum != all->sums)
		add_to(pool, &ledger.by_request, prefetch, sum->value - all->sums[0].value);

	double prefetches = number_named(&ledger.by_request, prefetch);

	if (all->prefetching && ledger.by_source.count && !isnan(prefetches))
		add_to(pool, &ledger.by_source, prefetch, prefetches);
	ledger.request_remainder = remainder_of(totals, &ledger.by_request);
	ledger.source_remainder = remainder_of(totals, &ledger.by_source);
	return POOL_COPY(pool, ledger);
}

/* Only then is the true ratio known: each load came from where it was meant to. */
static bool outcome_was_pure(const struct expectations *all)
{
	bool seen = false;

	for_each_expectation (one, all) {
		if (!one->judged || !one->must_count || !(one->sources & ~one->maybe & all->source))
			continue;
		if (one->at_least < all->lines - all->slack)
			return false;
		seen = true;
	}
	return seen;
}

static struct estimate repeats_of(const char *name, const void *context)
{
	const struct expectations *all = context;
	const struct expectation *one = expectation_for(all, role_named(name));

	return one ? one->counted : exactly(total_of(&all->measurement->totals, role_named(name)));
}

size_t ledger_check_ratios(struct findings *findings, struct analysis *analysis,
			   const struct expectations *all)
{
	/* In the order of a profile's metrics. */
	static const struct {
		uint32_t reaches, misses;
	} levels[PROFILE_METRICS] = {
		{ SOURCE_ANY, SOURCE_L1_MISS },
		{ SOURCE_L1_MISS, SOURCE_L2_MISS },
		{ SOURCE_L2_MISS, SOURCE_ANY_MISS },
	};
	size_t failures = 0;

	for (size_t i = 0; i < ARRAY_SIZE(levels) && outcome_was_pure(all); i++) {
		struct ratio *ratio = analysis->ratios.at[i];

		if (!(all->source & levels[i].reaches) || isnan(ratio->value))
			continue;

		struct expression formula = formula_of(findings->pool, ratio->formula);

		ratio->expected = all->source & levels[i].misses ? 1 : 0;
		/* A ratio has the error of two counts. */
		if (estimate_fits(expression_estimate(&formula, repeats_of, all), ratio->expected,
				  2 * run_tolerance(all->run)))
			continue;
		findings_add(findings, all->measurement->name, RESULT_FAIL, CAUSE_MISCOUNT,
			     "the formula for %s, %s, gives %.2f where the true ratio is %.0f.",
			     ratio->name, ratio->formula, ratio->value, ratio->expected);
		failures++;
	}
	return failures;
}
