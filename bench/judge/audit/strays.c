#include "bench/judge/audit/strays.h"

#include <math.h>

#include "bench/judge/known.h"

/* AMD's LLC_MISSES is a sum of fills. Elsewhere it is event 0x2E, like the references. */
static enum quantity event_of(const struct expectations *all, const struct expectation *one)
{
	if (!is_anchor(one))
		return one->quantity;
	return all->sums_wanted ? QUANTITY_LLC_REFERENCES : QUANTITY_FILL;
}

bool are_independent(const struct expectations *all, const struct expectation *one,
		     const struct expectation *other)
{
	return event_of(all, one) != event_of(all, other);
}

const struct expectation *stray_gauge(const struct expectations *all, const struct expectation *one)
{
	const struct expectation *gauge = NULL;

	if (!is_anchor(one))
		return expectation_for(all, ROLE(LLC_MISSES));
	for (const char *const *name = anchor_gauges; *name && !gauge; name++)
		gauge = expectation_for(all, role_named(*name));
	return gauge;
}

/* How much of a gauge's count is the kernel's. One that need not count stores may count them all.
 */
static double own_count(const struct expectations *all, const struct expectation *gauge)
{
	bool one_a_line = gauge->counted.lowest >= all->lines - all->slack &&
			  gauge->counted.highest <= all->lines + all->slack;

	if (!is_anchor(gauge))
		return gauge->at_least;
	/* Where prefetchers may take misses from it, all of a count that is not N may be strays. */
	if (all->measurement->experiment->basic && !one_a_line)
		return all->lines * known_answer(all->run, all->measurement,
						 "llc_load_misses + llc_store_misses")
					    .lowest;
	if (!gauge->must_count && one_a_line)
		return all->lines;
	/* A count of prefetches may be inflated. Strays do not make exactly N in every window. */
	return fmax(gauge->at_least + prefetches_in_anchor(all),
		    one_a_line ? gauge->prefetched / 2 : 0);
}

/*
 * The most strays that one count of a gauge may stand for. Once its repeats differ there are some,
 * and then an erratum may have cost it a share of all that it counted.
 */
static double strays_in(const struct expectations *all, const struct expectation *gauge,
			double count)
{
	if (gauge->counted.highest - gauge->counted.lowest > all->slack && gauge->errata.low < 1)
		count /= 1 - gauge->errata.low;
	return fmax(count - own_count(all, gauge), 0);
}

double without_strays(const struct expectations *all, const struct expectation *one)
{
	const struct expectation *gauge = stray_gauge(all, one);
	const struct expectation *references = expectation_for(all, ROLE(LLC_REFERENCES));
	bool gauged = false;
	double sum = 0;

	for_each (count, all->measurement->counts) {
		const struct count *beside = gauge && expectation_includes(all, one, count)
						     ? count_beside(all, gauge, count)
						     : NULL;
		double lowest = INFINITY;

		if (!beside)
			continue;
		for_each (sample, count->slot->samples)
			lowest = fmin(lowest, sample - strays_in(all, gauge,
								 sample_of(beside, sample_index)));
		sum += lowest;
		gauged = true;
	}
	/* LLC_MISSES cannot see stray hits, such as page walks that end in the L3. They are no
	 * loads. */
	if (references && one->quantity != QUANTITY_LOAD && (one->sources & SOURCE_LLC_HIT))
		sum -= fmax(references->counted.highest - references->at_least, 0);
	return gauged ? sum : -INFINITY;
}
