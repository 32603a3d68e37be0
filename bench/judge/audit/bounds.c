#include "bench/judge/audit/bounds.h"

#include <math.h>

#include "bench/judge/audit/outcomes.h"
#include "bench/judge/known.h"

/* The role that saw most lines at `source`, among those that cannot see the intended one. */
static const struct expectation *best_view_of(const struct expectations *all, uint32_t source)
{
	const struct expectation *best = NULL;

	for_each_expectation (one, all)
		if (one->must_count && !has_flag(one, EVIDENCE) && (one->sources & source) &&
		    !((one->sources | one->maybe) & all->source) &&
		    (!best || one->counted.highest > best->counted.highest))
			best = one;
	return best;
}

/* The most lines that were seen at `sources`. One that no event can see is worth `unseen`. */
static double lines_at(const struct expectations *all, uint32_t sources, double unseen)
{
	double lines = 0;

	while (sources) {
		uint32_t source = sources & -sources;
		const struct expectation *view = best_view_of(all, source);

		lines += view ? view->counted.highest : unseen;
		sources &= ~(view ? view->sources : source);
	}
	return lines;
}

/* The most lines that a chase found in the caches that prefetchers fill. */
static double lines_nearer(const struct expectations *all, uint32_t nearer)
{
	/* A random chase through memory outlasts any line that was prefetched into the L1. */
	bool small_set = all->held || !(all->source & SOURCE_ANY_MISS);
	double fills = 0;

	if (all->sums_wanted)
		return lines_at(all, nearer, all->held ? all->lines : 0);
	/* AMD counts no L1 hit, but each that a prefetcher made has one of its fills before it. */
	for_each_expectation (one, all)
		if (small_set && one->quantity == QUANTITY_PREFETCH &&
		    ((one->sources | one->maybe) & (all->source | nearer)))
			fills += one->counted.highest;
	return fills + lines_at(all, nearer, 0);
}

/*
 * The most lines that prefetchers may have taken from a role. That takes a count of prefetches,
 * and in a chase, where most of those are in vain, a count of the hits too. Retired loads need
 * only the hits: before Skylake the L1's prefetches count as reads.
 */
static double lines_prefetched(const struct expectations *all, const struct expectation *one,
			       uint32_t nearer)
{
	bool loads = one->quantity == QUANTITY_LOAD;

	if (!nearer)
		return 0;
	if (all->chase) /* fmin() passes over NAN */
		return fmin(lines_nearer(all, nearer), loads ? NAN : all->prefetches);
	if (isnan(all->prefetches))
		return all->lines;
	/* A load that waits for a prefetch on its way may be a miss, yet makes no request. */
	return fmax(all->prefetches, loads ? lines_at(all, nearer, 0) : 0);
}

/* The sources are in order of distance. */
static uint32_t sources_nearer(const struct expectations *all)
{
	return ((all->source & -all->source) - 1) & ~SOURCE_ANY_MISS;
}

/*
 * A role that covers the intended source must count every line that was not seen elsewhere. An
 * alternative may take them all. Spill must stay the lesser part, or the experiment would say
 * nothing.
 */
static void set_least(const struct expectations *all, struct expectation *one)
{
	uint32_t counted = one->sources & ~one->maybe;
	uint32_t alternatives = all->outcomes.alternatives & ~counted;
	uint32_t spill = all->outcomes.spill & ~counted & ~alternatives;
	double due = all->lines - lines_at(all, alternatives, all->lines);
	double spilt = fmin(lines_at(all, spill, 0), all->lines / 2);
	double prefetched = lines_prefetched(all, one, all->nearer & ~counted & ~alternatives);
	const struct expectation *anchor = expectation_for(all, ROLE(LLC_MISSES));
	const struct stage *stage = &all->measurement->conditions->stage;

	if (!(counted & all->source))
		return;
	if (homes_are_mixed(stage) && (all->source & ~counted))
		due = all->lines * share_homed_in(all->run, stage, counted).lowest;
	if (sources_nearer(all) & ~counted)
		due -= all->lines * all->outcomes.kept;
	/* Lines that a neighbour pushed out of the caches are stray misses, not a deficit. */
	if (anchor && !((all->source | all->outcomes.alternatives) & SOURCE_ANY_MISS) &&
	    !(counted & SOURCE_ANY_MISS))
		due -= fmax(anchor->counted.highest - prefetches_in_anchor(all), 0);
	/* A prefetched line that is then seen in a nearer cache is one line, not two. */
	if (!all->switched_off && (spill & all->nearer))
		spilt = fmax(spilt - prefetched, 0);
	due = fmax(due - spilt, 0);
	one->prefetched = fmin(prefetched, due);
	one->at_least = due - one->prefetched;
}

/* The lines that a demand event saw at the intended source, and at none of `others`. */
static double lines_as_intended(const struct expectations *all, uint32_t others)
{
	double lines = 0;

	for_each_expectation (one, all)
		if (one->must_count && (one->sources & all->source) &&
		    (one->quantity == QUANTITY_READ || one->quantity == QUANTITY_FILL) &&
		    !((one->sources | one->maybe) & others))
			lines = fmax(lines, one->counted.lowest);
	return lines;
}

static double most(const struct expectations *all, const struct expectation *one)
{
	bool includes_prefetches = all->sums_wanted && has_flag(one, ANY_REQUEST);
	uint32_t visible = (one->sources | one->maybe) &
			   (all->source | all->outcomes.alternatives | all->outcomes.spill |
			    all->nearer | (all->outcomes.kept > 0 ? sources_nearer(all) : 0));
	const struct stage *stage = &all->measurement->conditions->stage;
	enum kernel_kind kernel = all->measurement->conditions->kernel;

	/*
	 * The sums of requests bound these instead. But in laps over a warm set, a prefetcher has
	 * nothing left to fetch from memory.
	 */
	if (all->prefetching && includes_prefetches && (visible || all->held))
		return INFINITY;
	/* They also bound a split access whose second line is no other's first, and was not staged.
	 */
	if (all->sparse && all->measurement->experiment->offset % sizeof(uint64_t))
		return INFINITY;
	if (!visible)
		return 0;
	/* A held line is read as shared, and then asked for again in order to write it. */
	if (all->held && (kernel == KERNEL_UPDATE || kernel == KERNEL_ATOMIC))
		return 2 * all->lines;
	if (homes_are_mixed(stage) && !(visible & ~SOURCE_ANY_MISS))
		return all->lines * share_homed_in(all->run, stage, visible).highest;
	/* Memory may stand in for the intended source, but no request is answered by both. */
	if (one->quantity != QUANTITY_LOAD && !(visible & (all->source | ~SOURCE_ANY_MISS)))
		return fmax(all->lines - lines_as_intended(all, visible), 0);
	return all->lines;
}

/* From what the kernel declares and its conditions imply, whatever else was counted. */
static void set_known_bounds(const struct expectations *all, struct expectation *one)
{
	const struct quantity_row *row = &quantities[one->quantity];
	struct estimate due = known_answer(all->run, all->measurement, row->answer);

	if (row->may_add)
		due.highest += known_answer(all->run, all->measurement, row->may_add).highest;
	if (all->run->profile->halves_wide_accesses &&
	    (one->quantity == QUANTITY_LOAD || one->quantity == QUANTITY_STORES))
		due.highest +=
			known_value(all->run, all->measurement,
				    one->quantity == QUANTITY_LOAD ? "wide_loads" : "wide_stores")
				.highest;
	if (row->flags & SPECULATIVE)
		due.highest *=
			1 + known_value(all->run, all->measurement, "squashed_steps").highest;
	one->known = true;
	one->judged = !isnan(due.highest) && !one->maybe;
	if (one->judged) {
		one->at_least = all->lines * due.lowest;
		one->at_most = all->lines * due.highest;
	}
}

static void set_bounds(const struct expectations *all, struct expectation *one)
{
	one->at_most = INFINITY;
	if (role_answer(one->count->role) && !one->must_count) {
		set_known_bounds(all, one);
		return;
	}
	if (one->must_count) {
		set_least(all, one);
		one->at_most = most(all, one);
	} else if (all->outcomes.must_not_count & BIT(one->quantity)) {
		one->at_most = 0;
	}
	one->judged = !has_flag(one, EVIDENCE) && (one->must_count || one->at_most == 0);
}

void expectations_of(struct expectations *all, const struct run *run,
		     const struct measurement *measurement, int pass)
{
	expectations_gather(all, run, measurement, pass);
	for (size_t i = 0; i < all->count; i++)
		set_bounds(all, &all->items[i]);
}
