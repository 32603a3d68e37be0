#include "bench/suite/outcomes.h"

#include <string.h>

enum {
	READS = 1 << POPULATION_READ,
	RFOS = 1 << POPULATION_RFO,
	CODE = 1 << POPULATION_CODE,
	REQUESTS = 1 << POPULATION_ALL, /* and with it LLC_MISSES */
	LOADS = 1 << POPULATION_LOAD,
	FILLS = 1 << POPULATION_FILL,

	PRIVATE_CACHES = SOURCE_L1_HIT | SOURCE_FB_HIT | SOURCE_L2_HIT,
	REMOTE_CACHE = SOURCE_REMOTE_FWD | SOURCE_REMOTE_HITM,
	ANY_DRAM = SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM | SOURCE_SNC_DRAM | SOURCE_MCDRAM,
};

/* A population in neither set is shown but not judged. Prefetches never are: they are a witness. */
static const struct {
	uint32_t carriers, silent;
} traffic[KERNEL_FLUSH + 1] = {
	[KERNEL_CHASE] = { READS | REQUESTS | LOADS | FILLS, RFOS | CODE },
	[KERNEL_LOAD] = { READS | REQUESTS | LOADS | FILLS, RFOS | CODE },
	[KERNEL_STORE] = { RFOS | REQUESTS, READS | CODE | LOADS },
	/* No document says whether LLC_MISSES or the RFO bit include non-temporal stores. */
	[KERNEL_STORE_NT] = { 0, READS | CODE | LOADS },
	/* Either the load or the store may fetch the line, so only their sum is known. */
	[KERNEL_UPDATE] = { READS | RFOS | REQUESTS | FILLS, CODE },
};

static void declare_populations(struct stage *stage, const struct lab *lab,
				const struct experiment *experiment)
{
	stage->carriers = traffic[experiment->kernel].carriers;
	stage->silent = traffic[experiment->kernel].silent;
	/* Retired-load events report the source of scalar loads only. */
	if (experiment->vector)
		stage->carriers &= ~LOADS;
	/* A full-line store may be an ItoM, which reads nothing. AMD's fills may leave stores out.
	 */
	if (experiment->kernel == KERNEL_STORE &&
	    (lab->pmu.id.vendor == VENDOR_AMD ||
	     (experiment->vector && (!lab->actual || lab->actual->stores_may_skip_read))))
		stage->carriers = 0;
}

static bool has_one_l3(const struct topology *topology, const struct topology_cpu *reader)
{
	for (size_t i = 0; i < topology->cpu_count; i++)
		if (topology->cpus[i].node == reader->node && topology->cpus[i].l3 != reader->l3)
			return false;
	return true;
}

/* Node interleaving, AMD's NPS0 and numa=off all leave one node for several packages. */
static bool home_is_unknown(const struct stage *stage, const struct lab *lab)
{
	return topology_node(&lab->machine.topology, stage->node)->package < 0;
}

/* What a read of the home's memory may count as. The lowest bit is the usual answer. */
static uint32_t home_sources(const struct stage *stage, const struct lab *lab)
{
	const struct topology_node *node = topology_node(&lab->machine.topology, stage->node);

	if (home_is_unknown(stage, lab))
		return SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM;
	if (node->package != lab->reader->package)
		return SOURCE_REMOTE_DRAM;
	if ((int)node->id == lab->reader->node)
		return lab->mcdram && strcmp(lab->mcdram, "flat") != 0
			       ? SOURCE_LOCAL_DRAM | SOURCE_MCDRAM
			       : SOURCE_LOCAL_DRAM;
	/* AMD's firmware can make each L3 a node, while their memory stays interleaved. */
	if (lab->pmu.id.vendor == VENDOR_AMD && has_one_l3(&lab->machine.topology, lab->reader))
		return SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM;
	if (lab->actual && lab->actual->other_node)
		return lab->actual->other_node;
	return SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM;
}

/* What else another L3 of this package may count as. */
static uint32_t near_alternatives(const struct stage *stage, const struct lab *lab)
{
	const struct topology_cpu *holder = topology_cpu(&lab->machine.topology, stage->holders[0]);

	/* AMD's documents differ on whether the line's node or the cache's makes it remote. */
	if (lab->pmu.id.vendor == VENDOR_AMD)
		return holder->node == lab->reader->node ? 0 : REMOTE_CACHE;
	/* The home's own slice of the L3 snoops the holder. Before Ice Lake no event names a
	 * cluster. */
	if (lab->actual && profile_event(lab->actual, "read.near_cache"))
		return lab->reader->l3 < 0 ? 0 : SOURCE_LLC_HIT;
	return SOURCE_LLC_HIT | REMOTE_CACHE | SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM;
}

static uint32_t cached_alternatives(const struct stage *stage, const struct lab *lab,
				    const struct experiment *experiment, uint32_t home)
{
	uint32_t source = stage->source;
	bool inclusive = lab->actual && lab->actual->inclusive_llc && !lab->pmu.id.hypervisor;

	/* Only an inclusive L3 may snoop a core that no longer has the line. */
	if (source == SOURCE_LLC_HIT_PLAIN && !inclusive && !lab->pmu.id.hypervisor)
		return home;
	/* A victim L3 may drop what an L2 evicts, and need not serve a line that a peer holds. */
	if (source & SOURCE_LLC_HIT)
		return SOURCE_LLC_HIT | (inclusive ? 0 : home);
	if (source == SOURCE_NEAR_CACHE)
		return near_alternatives(stage, lab) | (experiment->dirty ? 0 : home);
	/* A shared copy answers without data, and a directory may prefer memory to a clean one. */
	return source == SOURCE_REMOTE_FWD ? home : 0;
}

void outcomes_declare(struct stage *stage, const struct lab *lab,
		      const struct experiment *experiment)
{
	uint32_t home = home_sources(stage, lab);

	stage->source = experiment->source ? experiment->source : home & -home;
	/* In memory mode, DRAM is only a cache of persistent memory. */
	if (topology_node(&lab->machine.topology, stage->node)->cache_bytes && !lab->mcdram)
		home |= SOURCE_OTHER;
	/* A guest's CPUs and nodes need not be where they seem to be. */
	if (lab->pmu.id.hypervisor)
		home = ANY_DRAM;
	stage->alternatives =
		experiment->source ? cached_alternatives(stage, lab, experiment, home) : home;
	/* Events classify a forward by its home, too. */
	if (stage->holder_count && (stage->source & SOURCE_ANY_MISS) && home_is_unknown(stage, lab))
		stage->alternatives = SOURCE_ANY_MISS;
	if (stage->holder_count && lab->pmu.id.hypervisor)
		stage->alternatives = SOURCE_ANY;
	/* Nor need its caches have the sizes that it is told: QEMU makes up a 4 MiB L2. */
	if (lab->pmu.id.hypervisor && experiment->footprint == FOOTPRINT_IN_L2)
		stage->alternatives |= SOURCE_LLC_HIT;
	if (lab->pmu.id.hypervisor && experiment->footprint == FOOTPRINT_IN_L3)
		stage->alternatives |= SOURCE_L2_HIT;
	stage->alternatives &= ~stage->source;

	/* Replacement is not quite LRU, and no register stops the next-page prefetcher. */
	if (experiment->footprint == FOOTPRINT_IN_L2)
		stage->spill = PRIVATE_CACHES | SOURCE_LLC_HIT_PLAIN;
	else if (experiment->footprint == FOOTPRINT_IN_L3 || experiment->kernel != KERNEL_CHASE)
		stage->spill = PRIVATE_CACHES;
	/* A holder may have written some lines back, and may or may not have kept a clean copy. */
	else if (experiment->dirty && (stage->source & SOURCE_ANY_MISS))
		stage->spill = home | (stage->source == SOURCE_REMOTE_HITM ? SOURCE_REMOTE_FWD : 0);
	stage->spill &= ~stage->source;
	declare_populations(stage, lab, experiment);
}
