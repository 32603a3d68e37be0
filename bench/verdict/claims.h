/* A claim is one role in one experiment: what it counted, and what it was allowed to count. */
#pragma once

#include "bench/record/record.h"
#include "pmu/profile.h"

#define ALL_PASSES (-1)

struct claim {
	char role[ROLE_SIZE + 8];
	enum population population;
	bool joint; /* reads and RFOs together, where only their sum is known */
	uint32_t sources, maybe;
	const json_t *count; /* the first of its counts */

	double lowest, value, highest; /* over the repeats */
	double low, high;	       /* the shares by which an erratum excuses it */
	bool witness;		       /* evidence for the others, and never judged */
	bool carries;		       /* its population must count the experiment's lines */
	bool judged;
	double at_least, at_most; /* before the tolerance; at_most may be infinite */
	double prefetched;	  /* by how many lines prefetchers have lowered at_least */
};

/* An event that was counted in the same windows as LLC_MISSES. */
struct sum {
	const char *mask;
	double value;
	double least_gap, most_gap; /* LLC_MISSES less this, over those windows */
};

struct claims {
	const json_t *entry;
	int pass;     /* only counts of this pass, or ALL_PASSES */
	double lines; /* the true count */
	double slack; /* the tolerance, in counts */
	uint32_t source, alternatives, spill;
	bool chase, held; /* the order is random; another core has the lines */
	bool sparse;	  /* the kernel skips lines, which a prefetcher may fetch in vain */

	bool switched_off; /* the prefetchers, as far as their register reaches */
	bool prefetching;  /* they are not switched off, or were seen at work anyway */
	uint32_t nearer;   /* where they may have put a line before the kernel asks for it */
	double prefetches; /* the most that were counted at the lines' source; NAN if none can be */

	/* The sums of requests that LLC_MISSES may equal: the documented one, then wider ones. */
	struct sum sums[1 + PROFILE_OTHER_SUMS];
	size_t sum_count;
	size_t sums_wanted;    /* 0 where LLC_MISSES includes no prefetch */
	struct sum references; /* which it cannot exceed; all 0 if they were not counted */

	struct claim items[PROFILE_EVENTS];
	size_t count;
};

#define for_each_claim(each, all)                                                                  \
	for (const struct claim *(each) = (all)->items; (each) < (all)->items + (all)->count;      \
	     (each)++)

/* Roles that can vouch for stray misses in LLC_MISSES, best first. Ends with NULL. */
extern const char *const anchor_witnesses[];

/* Reads the claims of a measured entry, and works out their bounds. */
void claims_read(struct claims *claims, const json_t *entry, int pass, double tolerance);

/* NULL if the role was not counted. */
const struct claim *claims_find(const struct claims *claims, const char *role);

/* Whether `count`, of the claims' entry, is one of those that make up `claim`. */
bool claim_includes(const struct claims *claims, const struct claim *claim, const json_t *count);

static inline bool claim_is_anchor(const struct claim *claim)
{
	return claim->population == POPULATION_NONE && !claim->witness;
}

/* Whether the two are different events, and not unit masks of one. */
bool claims_independent(const struct claims *claims, const struct claim *a, const struct claim *b);

/* What LLC_MISSES has beyond all demand, as far as counted prefetches explain it. */
double claims_prefetches_in_anchor(const struct claims *claims);

/* The event that can vouch for stray traffic in the claim's windows, or NULL. */
const struct claim *claim_witness(const struct claims *claims, const struct claim *claim);

/*
 * The claim's lowest repeat, less the stray traffic that its witness saw in that same window. With
 * no witness nothing is known, and the result is minus infinity.
 */
double claim_without_strays(const struct claims *claims, const struct claim *claim);

/* Sets judged, at_least, at_most and prefetched. claims_read() calls it. */
void claims_bound(struct claims *claims, uint32_t silent);
