#include "bench/verdict/staging.h"

#include <math.h>

#include "pmu/role.h"

/* Each cache is over twice as slow as the one before, so this factor lies between two levels. */
#define NEXT_LEVEL 1.75
/* L2 takes 2.5 to 7 times as long as L1. */
#define SLOWEST_L2 8
/* Two kinds of miss are told apart only if they differ by more than DRAM does from run to run. */
#define DISTINCT 1.07

/* Shares of memory's latency. An L3 hit takes 0.1 to 0.4 of it, a peer's line 0.2 to 0.7. */
#define SLOWEST_LLC  0.45
#define SLOWEST_PEER 0.8
#define FASTEST_MISS 0.4

/* The share of an L3 set that may come from memory: where that is an outcome, and where not. */
#define LEGITIMATE_LEAK 0.25
#define STRAY_LEAK	0.02

#define OTHER_CACHES (SOURCE_NEAR_CACHE | SOURCE_REMOTE_FWD | SOURCE_REMOTE_HITM)

/* An emulator has no such steps, and a coarse clock shows none. */
static bool shows_levels(const struct latencies *ns)
{
	return ns->l1 > 0 && ns->l2 > NEXT_LEVEL * ns->l1 && ns->memory > 15 * ns->l1;
}

/* An inclusive L3 that is smaller than L2 evicts even the least set, and a holder's too. */
static bool has_no_l2(const struct latencies *ns)
{
	return ns->l2 > SLOWEST_L2 * ns->l1;
}

static double slowest_llc(uint32_t alternatives, const struct latencies *ns)
{
	double leak = alternatives & SOURCE_ANY_MISS ? LEGITIMATE_LEAK : STRAY_LEAK;
	double limit = SLOWEST_LLC * ns->memory;

	return ns->llc > 0 ? fmin(limit, ns->llc + leak * (ns->memory - ns->llc)) : limit;
}

struct latency_range staging_range(uint32_t source, uint32_t alternatives,
				   const struct latencies *ns)
{
	double l2 = fmin(ns->l2, SLOWEST_L2 * ns->l1);
	double past_l1 = sqrt(ns->l1 * l2), past_l2 = NEXT_LEVEL * l2;

	if (source & SOURCE_L1_HIT)
		return (struct latency_range){ 0, past_l1 };
	if (source & SOURCE_L2_HIT)
		return (struct latency_range){ past_l1, past_l2 };
	if (source & SOURCE_LLC_HIT_PLAIN)
		return (struct latency_range){ past_l2, slowest_llc(alternatives, ns) };
	if (source & SOURCE_LLC_HIT)
		return (struct latency_range){ past_l2, SLOWEST_PEER * ns->memory };
	return (struct latency_range){ FASTEST_MISS * ns->memory, INFINITY };
}

static bool differs_from(double reference, const struct latencies *ns)
{
	return reference > 0 &&
	       (ns->fastest > DISTINCT * reference || DISTINCT * ns->slowest < reference);
}

enum staging staging_decide(uint32_t source, uint32_t alternatives, const struct latencies *ns)
{
	struct latency_range range = staging_range(source, alternatives, ns);

	if (!source || !(ns->fastest > 0) || !shows_levels(ns))
		return STAGING_UNKNOWN;
	if (ns->fastest < range.low || ns->slowest > range.high ||
	    (has_no_l2(ns) && (source & (SOURCE_L2_HIT | SOURCE_LLC_HIT | OTHER_CACHES))))
		return STAGING_REFUTED;
	if (!(source & SOURCE_ANY_MISS) || (source & SOURCE_LOCAL_DRAM))
		return STAGING_CONFIRMED;
	/* A distant cache or node may be just as fast as the memory that it stands against. */
	return differs_from(source & OTHER_CACHES ? ns->home : ns->memory, ns) ? STAGING_CONFIRMED
									       : STAGING_UNKNOWN;
}

const char *staging_name(enum staging staging)
{
	static const char *const names[] = {
		[STAGING_UNKNOWN] = "unknown",
		[STAGING_CONFIRMED] = "confirmed",
		[STAGING_REFUTED] = "refuted",
	};

	return names[staging];
}
