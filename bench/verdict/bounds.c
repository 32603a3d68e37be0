/* What each claim may count on a healthy machine. */
#include <math.h>

#include "bench/verdict/claims.h"

/* The claim that saw most lines at `source`, among those that cannot see the intended one. */
static const struct claim *best_view_of(const struct claims *claims, uint32_t source)
{
	const struct claim *best = NULL;

	for_each_claim (claim, claims)
		if (claim->carries && !claim->witness && (claim->sources & source) &&
		    !((claim->sources | claim->maybe) & claims->source) &&
		    (!best || claim->highest > best->highest))
			best = claim;
	return best;
}

/* The most lines that were seen at `sources`. One that no event can see is worth `unseen`. */
static double lines_at(const struct claims *claims, uint32_t sources, double unseen)
{
	double lines = 0;

	while (sources) {
		uint32_t source = sources & -sources;
		const struct claim *view = best_view_of(claims, source);

		lines += view ? view->highest : unseen;
		sources &= ~(view ? view->sources : source);
	}
	return lines;
}

/* The most lines that a chase found in the caches that prefetchers fill. */
static double lines_nearer(const struct claims *claims, uint32_t nearer)
{
	/* A random chase through memory outlasts any line that was prefetched into the L1. */
	bool small_set = claims->held || !(claims->source & SOURCE_ANY_MISS);
	double fills = 0;

	if (claims->sums_wanted)
		return lines_at(claims, nearer, claims->held ? claims->lines : 0);
	/* AMD counts no L1 hit, but each that a prefetcher made has one of its fills before it. */
	for_each_claim (claim, claims)
		if (small_set && claim->population == POPULATION_PREFETCH &&
		    ((claim->sources | claim->maybe) & (claims->source | nearer)))
			fills += claim->highest;
	return fills + lines_at(claims, nearer, 0);
}

/*
 * The most lines that prefetchers may have taken from a claim. That takes a count of prefetches,
 * and in a chase, where most of those are in vain, a count of the hits too. Retired loads need
 * only the hits: before Skylake the L1's prefetches count as reads.
 */
static double lines_prefetched(const struct claims *claims, const struct claim *claim,
			       uint32_t nearer)
{
	bool loads = claim->population == POPULATION_LOAD;

	if (!nearer)
		return 0;
	if (claims->chase) /* fmin() passes over NAN */
		return fmin(lines_nearer(claims, nearer), loads ? NAN : claims->prefetches);
	if (isnan(claims->prefetches))
		return claims->lines;
	/* A load that waits for a prefetch on its way may be a miss, yet makes no request. */
	return fmax(claims->prefetches, loads ? lines_at(claims, nearer, 0) : 0);
}

/*
 * A role that covers the intended source must count every line that was not seen elsewhere. An
 * alternative may take them all. Spill must stay the lesser part, or the experiment would say
 * nothing.
 */
static void set_least(const struct claims *claims, struct claim *claim)
{
	uint32_t counted = claim->sources & ~claim->maybe;
	uint32_t alternatives = claims->alternatives & ~counted;
	uint32_t spill = claims->spill & ~counted & ~alternatives;
	double due = claims->lines - lines_at(claims, alternatives, claims->lines);
	double spilt = fmin(lines_at(claims, spill, 0), claims->lines / 2);
	double prefetched =
		lines_prefetched(claims, claim, claims->nearer & ~counted & ~alternatives);
	const struct claim *anchor = claims_find(claims, ROLE_LLC_MISSES);

	if (!(counted & claims->source))
		return;
	/* Lines that a neighbour pushed out of the caches are stray misses, not a deficit. */
	if (anchor && !((claims->source | claims->alternatives) & SOURCE_ANY_MISS) &&
	    !(counted & SOURCE_ANY_MISS))
		due -= fmax(anchor->highest - claims_prefetches_in_anchor(claims), 0);
	/* A prefetched line that is then seen in a nearer cache is one line, not two. */
	if (!claims->switched_off && (spill & claims->nearer))
		spilt = fmax(spilt - prefetched, 0);
	due = fmax(due - spilt, 0);
	claim->prefetched = fmin(prefetched, due);
	claim->at_least = due - claim->prefetched;
}

/* The lines that a demand event saw at the intended source, and at none of `others`. */
static double lines_as_intended(const struct claims *claims, uint32_t others)
{
	double lines = 0;

	for_each_claim (claim, claims)
		if (claim->carries && (claim->sources & claims->source) &&
		    (claim->population == POPULATION_READ ||
		     claim->population == POPULATION_FILL) &&
		    !((claim->sources | claim->maybe) & others))
			lines = fmax(lines, claim->lowest);
	return lines;
}

static double most(const struct claims *claims, const struct claim *claim)
{
	bool includes_prefetches = claims->sums_wanted && (claim->population == POPULATION_ALL ||
							   claim->population == POPULATION_NONE);
	uint32_t visible = (claim->sources | claim->maybe) &
			   (claims->source | claims->alternatives | claims->spill | claims->nearer);

	/*
	 * The sums of requests bound these instead. But in laps over a warm set, a prefetcher has
	 * nothing left to fetch from memory.
	 */
	if (claims->prefetching && includes_prefetches && (visible || claims->held))
		return INFINITY;
	if (!visible)
		return 0;
	/* Memory may stand in for the intended source, but no request is answered by both. */
	if (claim->population != POPULATION_LOAD &&
	    !(visible & (claims->source | ~SOURCE_ANY_MISS)))
		return fmax(claims->lines - lines_as_intended(claims, visible), 0);
	return claims->lines;
}

void claims_bound(struct claims *claims, uint32_t silent)
{
	for (struct claim *claim = claims->items; claim < claims->items + claims->count; claim++) {
		claim->at_most = INFINITY;
		if (claim->carries) {
			set_least(claims, claim);
			claim->at_most = most(claims, claim);
		} else if (silent & BIT(claim->population)) {
			claim->at_most = 0;
		}
		claim->judged = !claim->witness && (claim->carries || claim->at_most == 0);
	}
}
