#include "bench/model/staging.h"

#include <limits.h>
#include <math.h>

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

/* The share of an L3 set that may come from memory: past a victim L3, and an inclusive one. */
#define LEGITIMATE_LEAK 0.25
#define STRAY_LEAK	0.02

#define OTHER_CACHES (SOURCE_NEAR_CACHE | SOURCE_REMOTE_FWD | SOURCE_REMOTE_HITM)

const char *const staging_names[] = { "", "unknown", "confirmed", "refuted", NULL };

/* hwloc numbers the L3s of a node in a row. */
static int l3s_of_node(const struct topology *topology, int node)
{
	int first = INT_MAX, last = -1;

	for (size_t i = 0; i < topology->cpu_count; i++) {
		if (topology->cpus[i].node == node) {
			first = MIN(first, topology->cpus[i].l3);
			last = MAX(last, topology->cpus[i].l3);
		}
	}
	return last < first ? 0 : (int)MIN((long)last - first + 1, INT_MAX);
}

/* Firmware can interleave one node over several dies, each of which calls the others remote. */
bool home_is_unknown(const struct run *run, const struct stage *stage)
{
	int per_die = run->profile ? (int)run_cpu_profile(run)->l3s_per_die : 0;

	return topology_node(&run->topology, stage->node)->package < 0 ||
	       (per_die && l3s_of_node(&run->topology, (int)stage->node) > per_die);
}

uint32_t home_sources(const struct run *run, const struct stage *stage)
{
	const struct topology_node *node = topology_node(&run->topology, stage->node);
	const struct topology_cpu *reader = topology_cpu(&run->topology, stage->cpu);
	const uint32_t either = SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM;

	/* No document says whether HBM or CXL memory counts as DRAM, or under its own source. */
	if (!node->has_cpus && !run->machine.hardware->mcdram)
		return either | SOURCE_OTHER;
	if (home_is_unknown(run, stage))
		return either;
	if (node->package != reader->package)
		return SOURCE_REMOTE_DRAM;
	if ((int)node->id == reader->node)
		return SOURCE_LOCAL_DRAM |
		       (run->machine.hardware->mcdram > MCDRAM_FLAT ? SOURCE_MCDRAM : 0);
	/* AMD's firmware can make each L3 a node, while their memory stays interleaved. */
	if (!run->profile || (run_is_amd(run) && l3s_of_node(&run->topology, reader->node) <= 1))
		return either;
	return run_cpu_profile(run)->other_node;
}

bool llc_is_inclusive(const struct run *run)
{
	return run->profile && run_cpu_profile(run)->inclusive_llc &&
	       !run->machine.hardware->hypervisor;
}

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

static double slowest_llc(bool inclusive, const struct latencies *ns)
{
	double leak = inclusive ? STRAY_LEAK : LEGITIMATE_LEAK;
	double limit = SLOWEST_LLC * ns->memory;

	return ns->llc > 0 ? fmin(limit, ns->llc + leak * (ns->memory - ns->llc)) : limit;
}

struct latency_range staging_range(uint32_t source, bool inclusive, const struct latencies *ns)
{
	double l2 = fmin(ns->l2, SLOWEST_L2 * ns->l1);
	double past_l1 = sqrt(ns->l1 * l2), past_l2 = NEXT_LEVEL * l2;

	if (source & SOURCE_L1_HIT)
		return (struct latency_range){ 0, past_l1 };
	if (source & SOURCE_L2_HIT)
		return (struct latency_range){ past_l1, past_l2 };
	if (source & SOURCE_LLC_HIT_PLAIN)
		return (struct latency_range){ past_l2, slowest_llc(inclusive, ns) };
	if (source & SOURCE_LLC_HIT)
		return (struct latency_range){ past_l2, SLOWEST_PEER * ns->memory };
	return (struct latency_range){ FASTEST_MISS * ns->memory, INFINITY };
}

static bool differs_from(double reference, const struct latencies *ns)
{
	return reference > 0 &&
	       (ns->fastest > DISTINCT * reference || DISTINCT * ns->slowest < reference);
}

enum staging staging_decide(uint32_t source, bool inclusive, const struct latencies *ns)
{
	struct latency_range range = staging_range(source, inclusive, ns);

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
