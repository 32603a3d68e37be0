#include "bench/judge/audit/outcomes.h"

#include "bench/kernels/kernel.h"

enum {
	READS = 1 << QUANTITY_READ,
	RFOS = 1 << QUANTITY_RFO,
	CODE = 1 << QUANTITY_CODE,
	LOADS = 1 << QUANTITY_LOAD,
	FILLS = 1 << QUANTITY_FILL,

	PRIVATE_CACHES = SOURCE_L1_HIT | SOURCE_FB_HIT | SOURCE_L2_HIT,
};

static uint32_t any_request(void)
{
	uint32_t set = 0;

	for (enum quantity each = 0; each < MIN(QUANTITY_UNLISTED, 32); each++)
		if (quantities[each].flags & ANY_REQUEST)
			set |= BIT(each);
	return set;
}

/* A quantity in neither set is shown but not judged. */
static void add_quantities(struct outcomes *outcomes, const struct run *run,
			   const struct conditions *conditions, bool splits)
{
	enum kernel_kind kernel = conditions->kernel;
	bool updates = kernel_does(kernel, ACCESS_UPDATE);
	bool reads =
		updates || kernel_does(kernel, ACCESS_CHASE) || kernel_does(kernel, ACCESS_LOAD);
	bool owns = updates || kernel_does(kernel, ACCESS_STORE);
	/* No document says whether LLC_MISSES or the RFO bit include non-temporal stores. */
	bool non_temporal = kernel_does(kernel, ACCESS_STORE_NT);
	bool vector = conditions->isa != ISA_SCALAR;

	if (kernel == KERNEL_ATOMIC && !run_is_amd(run))
		outcomes->must_count = any_request();
	/* A prefetch may be dropped, and no document says which requests the others make. */
	if (kernel > KERNEL_STORE_PARTIAL)
		return;
	if (!splits)
		outcomes->must_not_count =
			CODE | (reads ? 0 : READS | LOADS) | (owns || non_temporal ? 0 : RFOS);
	/* A full-line store may be an ItoM, which reads nothing. AMD's fills may leave stores out.
	 */
	if (non_temporal ||
	    (kernel_does(kernel, ACCESS_STORE) &&
	     (run_is_amd(run) || (vector && run_cpu_profile(run)->stores_may_skip_read))))
		return;
	outcomes->must_count = any_request();
	/* No document says which requests a split access makes, but some must fetch its lines. */
	if (splits)
		return;
	outcomes->must_count |= (reads ? READS | FILLS : 0) | (owns ? RFOS : 0);
	/* Retired-load events report the source of scalar loads only, and a store may get there
	 * first. */
	if (reads && !owns && !vector && conditions->stage.stride >= LINE_BYTES)
		outcomes->must_count |= LOADS;
}

/* What else another L3 of this package may count as. */
static uint32_t near_alternatives(const struct run *run, const struct stage *stage)
{
	const struct topology_cpu *reader = topology_cpu(&run->topology, stage->cpu);
	const struct topology_cpu *holder = topology_cpu(&run->topology, stage->holders[0]);

	/* AMD's documents differ on whether the line's node or the cache's makes it remote. */
	if (run_is_amd(run))
		return holder && holder->node == reader->node ? 0 : SOURCE_REMOTE_CACHE;
	/* The home's slice of the L3 snoops the holder. Before Ice Lake no event names a cluster.
	 */
	if (profile_event(run_cpu_profile(run), ROLE_FROM(READ, NEAR_CACHE)))
		return reader->l3 < 0 ? 0 : SOURCE_LLC_HIT;
	return SOURCE_LLC_HIT | SOURCE_REMOTE_CACHE | SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM;
}

static uint32_t cached_alternatives(const struct run *run, const struct stage *stage, bool dirty,
				    uint32_t home)
{
	uint32_t source = stage->source;
	bool inclusive = llc_is_inclusive(run);

	/* Only an inclusive L3 may snoop a core that no longer has the line. */
	if (source == SOURCE_LLC_HIT_PLAIN && !inclusive && !run->machine.hardware->hypervisor)
		return home;
	/* A victim L3 may drop what an L2 evicts, and need not serve a line that a peer holds. */
	if (source & SOURCE_LLC_HIT)
		return SOURCE_LLC_HIT | (inclusive ? 0 : home);
	if (source == SOURCE_NEAR_CACHE)
		return near_alternatives(run, stage) | (dirty ? 0 : home);
	/* A shared copy answers without data, and a directory may prefer memory to a clean one. */
	return source == SOURCE_REMOTE_FWD ? home : 0;
}

static uint32_t alternatives_of(const struct run *run, const struct experiment *experiment,
				const struct stage *stage, uint32_t home)
{
	bool guest = run->machine.hardware->hypervisor;
	uint32_t alternatives =
		experiment_cache_source(experiment)
			? cached_alternatives(run, stage, experiment->state == LINES_DIRTY, home)
			: home;

	/* Processors differ in who supplies a held line that is asked for in order to write it. */
	if (stage->holder_count && (guest || experiment->kernel > KERNEL_LOAD))
		return SOURCE_ANY;
	/* How often a line changes hands is a race. Prefetchers take the next line with it. */
	if (experiment->kernel == KERNEL_FALSE_SHARING && experiment->stride < 2 * LINE_BYTES)
		return SOURCE_ANY;
	if (!experiment_cache_source(experiment) && !(stage->source & SOURCE_ANY_MISS))
		return 0;
	/* Events classify a forward by its home, too. */
	if (stage->holder_count && (stage->source & SOURCE_ANY_MISS) && home_is_unknown(run, stage))
		return SOURCE_ANY_MISS;
	/* A guest's caches need not have the sizes that it is told: QEMU makes up a 4 MiB L2. */
	if (guest && experiment->footprint == FOOTPRINT_IN_L2)
		alternatives |= SOURCE_LLC_HIT;
	/* The L2 may keep two thirds of a set that was shrunk to just past it. */
	if (experiment->footprint == FOOTPRINT_IN_L3 &&
	    (guest || stage->bytes < 2 * topology_cpu(&run->topology, stage->cpu)->l2_bytes))
		alternatives |= SOURCE_L2_HIT;
	return alternatives;
}

static uint32_t spill_of(const struct experiment *experiment, uint32_t source, uint32_t home)
{
	/* Replacement is not quite LRU, and no register stops the next-page prefetcher. */
	if (source == SOURCE_L2_HIT)
		return PRIVATE_CACHES | SOURCE_LLC_HIT_PLAIN;
	if (experiment->footprint == FOOTPRINT_IN_L3 || !experiment_is_random(experiment))
		return PRIVATE_CACHES;
	/* A holder may have written some lines back, and may or may not have kept a clean copy. */
	if (experiment->state == LINES_DIRTY && (source & SOURCE_ANY_MISS))
		return home | (source == SOURCE_REMOTE_HITM ? SOURCE_REMOTE_FWD : 0);
	return 0;
}

static uint32_t sources_of(const struct run *run, struct thread_home home)
{
	const struct hardware *hardware = run->machine.hardware;
	uint32_t sources = home_sources(run, &(struct stage){ home.cpu, .node = home.node });

	/* In memory mode, DRAM is only a cache of persistent memory. */
	if (topology_node(&run->topology, home.node)->cache_bytes && !hardware->mcdram)
		sources |= SOURCE_OTHER;
	/* A guest's CPUs and nodes need not be where they seem to be. */
	return hardware->hypervisor ? ANY_DRAM : sources;
}

bool homes_are_mixed(const struct stage *stage)
{
	return stage->homes.count && (stage->source & (stage->source - 1));
}

struct estimate share_homed_in(const struct run *run, const struct stage *stage, uint32_t sources)
{
	struct estimate share = exactly(0);

	for_each (home, stage->homes) {
		uint32_t possible = sources_of(run, home);

		share.lowest += possible & ~sources ? 0 : home.share;
		share.value += possible & -possible & sources ? home.share : 0;
		share.highest += possible & sources ? home.share : 0;
	}
	return share;
}

/* Whatever the replacement policy, a cache keeps no more of a set than it can hold. */
static double share_kept(const struct run *run, const struct measurement *measurement)
{
	const struct stage *stage = &measurement->conditions->stage;
	const struct topology_cpu *cpu = topology_cpu(&run->topology, stage->cpu);
	size_t further = stage->source == SOURCE_L2_HIT ? 0 : cpu->l2_bytes + cpu->l3_bytes;
	double set = (double)stage->bytes * LINE_BYTES / (double)MAX(stage->stride, LINE_BYTES);

	if (!measurement->experiment->keep_cached || stage->source == SOURCE_L1_HIT)
		return 0;
	/* A guest's caches need not have the sizes that it is told. */
	if (!cpu->l1_bytes || run->machine.hardware->hypervisor)
		return 1;
	return MIN((double)(cpu->l1_bytes + further) / set, 1);
}

struct outcomes outcomes_of(const struct run *run, const struct measurement *measurement)
{
	const struct stage *stage = &measurement->conditions->stage;
	uint32_t home =
		stage->homes.count
			? 0
			: sources_of(run, (struct thread_home){ stage->cpu, stage->node, 1 });

	for_each (each, stage->homes)
		home |= sources_of(run, each);

	struct outcomes outcomes = {
		.alternatives =
			alternatives_of(run, measurement->experiment, stage, home) & ~stage->source,
		.spill = spill_of(measurement->experiment, stage->source, home) & ~stage->source,
		.kept = share_kept(run, measurement),
	};

	if (!measurement->experiment->basic)
		add_quantities(&outcomes, run, measurement->conditions,
			       measurement->experiment->offset % sizeof(uint64_t));
	return outcomes;
}
