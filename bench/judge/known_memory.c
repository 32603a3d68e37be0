#include "bench/judge/known_memory.h"

#include <math.h>

#define SMALL_PAGE (4.0 * KIB)
#define HUGE_PAGE  (2.0 * MIB)

/* The share of a cached set that may come from further away: the audit's "lesser part". */
#define MOST_SPILL 0.5
/* Lines of a dense stream that are prefetched, evicted unused and fetched again. */
#define MOST_REFETCHED 0.5

#define MOST_CONTESTED 4

/* The turns of a loop that a core may run past its end, before it sees the misprediction. */
#define MOST_SQUASHED 64

/* The entries of the smallest and the largest data TLB of any CPU that has a profile. */
struct tlb {
	double fewest_small, fewest_huge, most;
};

static const struct tlb first_level = { 32, 8, 128 }, both_levels = { 256, 32, 4096 + 128 };

/* AMD puts up to eight adjacent small pages in an entry, but no Zen then reaches further. */
#define AMD_COALESCED 8
#define AMD_REACH     (66.0 * MIB)

bool scene_of(struct scene *scene, const struct run *run, const struct measurement *measurement)
{
	const struct conditions *conditions = measurement->conditions;
	const struct experiment *experiment = measurement->experiment;

	if (!conditions || !experiment || experiment->with_set_up || !conditions->stage.stride ||
	    !run->machine.hardware || !topology_cpu(&run->topology, conditions->stage.cpu) ||
	    !topology_node(&run->topology, conditions->stage.node))
		return false;

	const struct stage *stage = &conditions->stage;
	struct kernel_plan plan =
		kernel_plan(conditions->kernel, conditions->isa, stage->bytes, stage->stride);
	unsigned arrays = kernel_of(plan.kind)->arrays;

	plan.offset = experiment->offset;
	plan.chains = experiment->chains;
	if (experiment->sections && experiment->sections <= MAX_SECTIONS)
		kernel_split(&plan, experiment->sections);
	*scene = (struct scene){
		run,
		experiment,
		conditions,
		topology_cpu(&run->topology, stage->cpu),
		plan,
		/* Without a profile, nothing says which sources this CPU may use. */
		.outcomes = run->profile ? outcomes_of(run, measurement)
					 : (struct outcomes){ .alternatives = SOURCE_L2_MISS },
		.steps = (double)LINE_BYTES / (double)(arrays * MIN(plan.stride, LINE_BYTES)),
		.lines = fmin(1 + kernel_split_share(&plan, LINE_BYTES),
			      fmax((double)plan.stride / LINE_BYTES, 1)),
		.flushed = experiment_flushes(experiment),
	};
	/* The latency of an L3 chase leaves room for a lesser part from memory, and no more. */
	if (stage->source == SOURCE_LLC_HIT_PLAIN && conditions->latencies &&
	    staging_decide(stage->source, llc_is_inclusive(run), conditions->latencies) ==
		    STAGING_CONFIRMED) {
		scene->outcomes.spill |= scene->outcomes.alternatives & SOURCE_ANY_MISS;
		scene->outcomes.alternatives &= ~SOURCE_ANY_MISS;
	}
	scene->set_lines = (double)plan.steps / scene->steps * scene->lines;
	/* A vector kernel ignores a stride that the number of accesses was worked out from. */
	return plan.steps > 0 && MAX(plan.stride, LINE_BYTES) == MAX(stage->stride, LINE_BYTES);
}

/* Nothing times infinity is nothing. */
static double times(double one, double other)
{
	return one == 0 || other == 0 ? 0 : one * other;
}

static struct estimate product(struct estimate one, struct estimate other)
{
	return (struct estimate){ times(one.lowest, other.lowest), times(one.value, other.value),
				  times(one.highest, other.highest) };
}

struct estimate estimate_scaled(struct estimate estimate, double factor)
{
	return product(estimate, exactly(factor));
}

static struct estimate sum(struct estimate one, struct estimate other)
{
	return (struct estimate){ one.lowest + other.lowest, one.value + other.value,
				  one.highest + other.highest };
}

static bool is_chase(const struct scene *scene)
{
	return scene->plan.kind == KERNEL_CHASE;
}

static bool is_prefetching(const struct scene *scene)
{
	return scene->conditions->prefetch != PREFETCH_OFF;
}

/* The share of the kernel's arrays that `op` accesses. */
static double share_with(const struct scene *scene, enum access_op op)
{
	const struct kernel *kernel = kernel_of(scene->plan.kind);
	double arrays = 0;

	for (unsigned i = 0; i < kernel->arrays; i++)
		arrays += kernel->accesses[i].op == op;
	return arrays / kernel->arrays;
}

static double share_dirtied(const struct scene *scene)
{
	return share_with(scene, ACCESS_STORE) + share_with(scene, ACCESS_UPDATE) +
	       share_with(scene, ACCESS_ATOMIC) + share_with(scene, ACCESS_STRING_STORE);
}

/* The share of the kernel's lines that `by` is the first to ask for, in a request for `sources`. */
static struct estimate share_asked(const struct scene *scene, unsigned by, uint32_t sources)
{
	const struct profile *profile = run_cpu_profile(scene->run);
	double loads = (by & BY_LOADS) != 0, stores = (by & BY_STORES) != 0;
	double software = (by & BY_SOFTWARE) != 0, both = loads * stores,
	       either = fmax(loads, stores);
	enum prefetch_hint hint = kernel_of(scene->plan.kind)->hint;
	/* A store that fills its line may take it without a read. */
	bool whole = scene->plan.isa != ISA_SCALAR || scene->plan.stride <= sizeof(uint64_t);
	bool skips = whole && !(sources & SOURCE_L2_HIT) &&
		     (!profile || profile->stores_may_skip_read || run_is_amd(scene->run));
	bool stops_at_l2 = (hint == HINT_T1 || hint == HINT_T2) && sources == SOURCE_L1_MISS;
	const struct estimate shares[] = {
		[ACCESS_CHASE] = exactly(loads),
		[ACCESS_LOAD] = exactly(loads),
		[ACCESS_STORE] = { skips ? 0 : stores, stores, stores },
		/* No document says which caches see it pass. */
		[ACCESS_STORE_NT] = { 0, 0, stores },
		/* The store may get there first, or ask again for ownership. */
		[ACCESS_UPDATE] = { both, loads, either },
		[ACCESS_ATOMIC] = { both, stores, either },
		[ACCESS_FLUSH] = { 0, 0, either },
		/* A prefetch is a hint, and may be dropped. */
		[ACCESS_PREFETCH] = { 0, stops_at_l2 ? 0 : software, software },
		[ACCESS_STRING_LOAD] = { 0, loads, loads },
		[ACCESS_STRING_STORE] = { 0, stores, stores },
		[ACCESS_NONE] = exactly(0),
	};
	struct estimate all = exactly(0);

	for (enum access_op op = 0; op < ARRAY_SIZE(shares); op++)
		all = sum(all, estimate_scaled(shares[op], share_with(scene, op)));
	return all;
}

/* The most of a lap's lines that the caches nearer than `sources` can hold. */
static double share_held(const struct scene *scene, uint32_t sources)
{
	const struct topology_cpu *cpu = scene->cpu;
	size_t bytes = cpu->l1_bytes + (sources & SOURCE_L2_HIT ? 0 : cpu->l2_bytes) +
		       (sources & (SOURCE_L2_HIT | SOURCE_LLC_HIT) ? 0 : cpu->l3_bytes);

	return cpu->l1_bytes ? fmin((double)bytes / LINE_BYTES / scene->set_lines, 1) : 1;
}

/* The share of the kernel's lines that start out in one of `sources`. */
static struct estimate share_from(const struct scene *scene, uint32_t sources)
{
	uint32_t usual = scene->conditions->stage.source;
	uint32_t possible = usual | scene->outcomes.alternatives;
	/* What nearer caches keep is bounded by their size instead. */
	uint32_t spill = scene->outcomes.spill & SOURCE_L2_MISS;
	struct estimate share = { !(possible & ~sources), (usual & sources) != 0,
				  (possible & sources) != 0 };
	double kept = scene->flushed || usual == SOURCE_L1_HIT ? 0 : 1;

	if (homes_are_mixed(&scene->conditions->stage))
		share = share_homed_in(scene->run, &scene->conditions->stage, sources);
	if (spill & ~sources)
		share.lowest *= 1 - MOST_SPILL;
	if (spill & sources)
		share.highest = fmax(share.highest, MOST_SPILL);
	share.lowest *= 1 - kept * share_held(scene, sources & usual ? sources : usual);
	if (scene->experiment->keep_cached)
		share.value *= 1 - share_held(scene, sources);
	if (sources & (usual - 1) && !(sources & usual))
		share.highest = fmax(share.highest, kept * share_held(scene, usual));
	return share;
}

/* The most of the kernel's own lines that a prefetcher takes from `sources` ahead of it. */
static double share_prefetched(const struct scene *scene, uint32_t sources)
{
	const struct profile *profile = run_cpu_profile(scene->run);

	/* What is fetched beside one line of a large chase is gone before the chase comes to it. */
	if (is_chase(scene))
		return !is_prefetching(scene) ? 0
		       : !experiment_is_random(scene->experiment)
			       ? 1
			       : share_held(scene, sources) *
					 (sources & SOURCE_L2_HIT ? 1 : MOST_SPILL);
	/* Firmware's prefetcher into the L3 is beyond the register. */
	if (is_prefetching(scene) ||
	    (!(sources & SOURCE_LLC_HIT) && !(sources & SOURCE_L2_HIT) &&
	     (!profile || profile_event(profile, ROLE_FROM(L3_PREFETCH, ANY_MISS)))))
		return 1;
	/* So is the one that fetches the first line of the next page. */
	return fmin((double)MAX(scene->plan.stride, LINE_BYTES) / SMALL_PAGE, 1);
}

/* The most lines that prefetchers fetch from `sources` in vain. */
static double lines_in_vain(const struct scene *scene, uint32_t sources)
{
	if (scene->conditions->stage.source == SOURCE_L1_HIT ||
	    kernel_does(scene->plan.kind, ACCESS_NONE))
		return 0;
	if (!is_chase(scene) && scene->plan.stride <= LINE_BYTES)
		return is_prefetching(scene) ? MOST_REFETCHED * share_from(scene, sources).highest
					     : 0;
	/* The lines between the kernel's own may be anywhere. */
	return is_prefetching(scene) || share_prefetched(scene, sources) == 1
		       ? INFINITY
		       : share_prefetched(scene, sources);
}

struct estimate squashed_steps(const struct scene *scene, unsigned by, uint32_t sources)
{
	(void)by, (void)sources;
	return (struct estimate){
		0, 0, MOST_SQUASHED * kernel_work(&scene->plan).loop_exits * scene->steps
	};
}

struct estimate lines_from(const struct scene *scene, unsigned by, uint32_t sources)
{
	struct estimate from = estimate_scaled(share_from(scene, sources), scene->lines);
	struct estimate lines = product(from, share_asked(scene, by, sources));
	double all = from.highest * share_asked(scene, BY_ANY, sources).highest;
	double prefetched = share_prefetched(scene, sources);
	uint32_t usual = scene->conditions->stage.source;

	if (!(by & BY_HARDWARE))
		lines.lowest *= 1 - prefetched;
	else
		lines.highest =
			fmax(lines.highest, all * prefetched) + lines_in_vain(scene, sources);
	/* A line that was prefetched is found nearer than it started. */
	if (!(by & BY_HARDWARE) && (sources & (usual - 1)) && !(sources & usual))
		lines.highest =
			fmax(lines.highest, scene->lines * share_asked(scene, by, sources).highest *
						    share_prefetched(scene, usual));
	/* A contested line may be read, lost and asked for again before one update is done. */
	if (scene->plan.kind == KERNEL_FALSE_SHARING)
		lines.highest *= MOST_CONTESTED;
	/* A loop that runs past its end fetches what lies there, which is as near as the rest. */
	if (usual & sources)
		lines.highest *= 1 + squashed_steps(scene, by, sources).highest;
	/* A walk reads an entry or two that the paging-structure caches lack. */
	if (by & BY_WALKER)
		lines.highest += 2 * walks(scene, BY_ANY, PAGES_ANY).highest;
	return lines;
}

/* The L2's own prefetchers look up lines that it already has. */
struct estimate l2_requests(const struct scene *scene, unsigned by, uint32_t sources)
{
	struct estimate requests = lines_from(scene, by, sources);

	if (is_prefetching(scene) && requests.highest >= 1)
		requests.highest = INFINITY;
	return requests;
}

/* An inclusive L3 of which the reader gets less than its L2 takes lines out before the L2 can. */
static bool l3_leaves_l2_alone(const struct run *run)
{
	for_each (measurement, run->measurements) {
		const struct conditions *conditions = measurement->conditions;

		if (conditions && conditions->latencies &&
		    conditions->stage.source == SOURCE_LLC_HIT_PLAIN &&
		    staging_decide(SOURCE_LLC_HIT_PLAIN, true, conditions->latencies) ==
			    STAGING_CONFIRMED)
			return true;
	}
	return run_cpu_profile(run) && !run_cpu_profile(run)->inclusive_llc;
}

struct estimate lines_evicted(const struct scene *scene, unsigned by, uint32_t sources)
{
	struct estimate lines = lines_from(scene, BY_ANY, sources);
	double stay = scene->flushed ? share_held(scene, sources) : 0;

	if (by == BY_STORES) {
		lines = estimate_scaled(share_from(scene, sources),
					scene->lines * share_dirtied(scene));
		/* String stores may go around the caches. */
		lines.lowest *= !kernel_is_string(scene->plan.kind);
		/* A line that another core had written may stay dirty. */
		lines.highest += scene->experiment->state == LINES_DIRTY ? scene->lines : 0;
	}
	if (sources == SOURCE_L2_MISS && !l3_leaves_l2_alone(scene->run))
		lines.lowest = 0;
	/* The last lines of a single lap are still there when it ends. */
	lines.lowest *= 1 - stay;
	lines.value *= 1 - stay;
	return lines;
}

/* A home agent may read memory while it snoops. */
struct estimate dram_reads(const struct scene *scene, unsigned by, uint32_t sources)
{
	struct estimate reads = lines_from(scene, by, sources);

	reads.highest = fmax(reads.highest, lines_from(scene, by, SOURCE_ANY_MISS).highest);
	return reads;
}

struct estimate dram_writes(const struct scene *scene, unsigned by, uint32_t sources)
{
	struct estimate dirty = scene->flushed ? exactly(1) : share_from(scene, sources);
	struct estimate writes = sum(estimate_scaled(dirty, share_dirtied(scene)),
				     exactly(share_with(scene, ACCESS_STORE_NT)));
	uint32_t possible = scene->conditions->stage.source | scene->outcomes.alternatives;

	(void)by;
	/* A directory in memory notes who has a line, and a forward writes a dirty one back. */
	if (possible & (SOURCE_REMOTE_DRAM | SOURCE_REMOTE_CACHE) ||
	    scene->experiment->state == LINES_DIRTY)
		writes.highest += 2;
	return estimate_scaled(writes, scene->lines);
}

struct estimate tlb_accesses(const struct scene *scene, unsigned by, uint32_t pages)
{
	double accesses =
		kernel_declares(&scene->plan, "loads") + kernel_declares(&scene->plan, "stores");
	double prefetches = kernel_declares(&scene->plan, "software_prefetches");

	(void)by, (void)pages;
	/* A locked access may be translated once, and a split one twice. */
	return (struct estimate){ accesses - kernel_declares(&scene->plan, "locked_accesses"),
				  accesses + prefetches,
				  accesses * (1 + kernel_split_share(&scene->plan, LINE_BYTES)) +
					  prefetches };
}

/* For each access, with `entries` that each map `page` bytes. */
static double misses_with(const struct scene *scene, double entries, double page)
{
	double stride = (double)MAX(scene->plan.stride, LINE_BYTES);
	double pages = (double)scene->conditions->stage.bytes / fmax(page, stride);
	double missing = fmax(1 - entries / pages, 0);

	return is_chase(scene) ? missing : missing * fmin(stride / page, 1);
}

/* A set that nearly fits may conflict all the same, or be in the order that LRU does worst on. */
static double most_misses(const struct scene *scene, double entries, double page)
{
	double pages = ceil((double)scene->conditions->stage.bytes / page);
	double twice = 1 + kernel_split_share(&scene->plan, (size_t)page);
	/* Walks are repeated, and made for prefetchers and for loads that are then squashed. */
	double again = is_chase(scene) && !is_prefetching(scene) ? 1.25 : 2;

	if (pages <= entries / 2)
		return scene->flushed ? pages / scene->set_lines : 0;
	return again * twice * misses_with(scene, 0, page);
}

static double fewest_misses(const struct scene *scene, const struct tlb *tlb, double page)
{
	bool amd = run_is_amd(scene->run), coalesces = amd && page == SMALL_PAGE;
	double entry = coalesces ? AMD_COALESCED * page : page;

	/* A prefetcher may translate the next page of an ascending walk. */
	if (!is_chase(scene) &&
	    ((double)scene->plan.stride < 2 * page || (amd && is_prefetching(scene))))
		return 0;
	return misses_with(scene, coalesces ? fmin(tlb->most, AMD_REACH / entry) : tlb->most,
			   entry);
}

static struct estimate tlb_misses(const struct scene *scene, const struct tlb *tlb, unsigned by,
				  uint32_t pages)
{
	bool huge = scene->conditions->huge_pages, small = scene->experiment->pages == PAGES_SMALL;
	/* Transparent huge pages may cover part of a set, and a host may back them with small. */
	bool sure = small || (huge && !scene->run->machine.hardware->hypervisor);
	double page = huge ? HUGE_PAGE : SMALL_PAGE;
	double nt = by & BY_STORES ? share_with(scene, ACCESS_STORE_NT) : 0;
	struct estimate misses = exactly(0);
	struct estimate asked = share_asked(scene, by, SOURCE_L1_MISS);

	if (pages & (huge ? PAGES_2M : PAGES_4K)) {
		misses.lowest = sure || pages == PAGES_ANY
					? fewest_misses(scene, tlb, small ? SMALL_PAGE : HUGE_PAGE)
					: 0;
		misses.value = fmax(misses_with(scene, tlb->most / 2, page), misses.lowest);
	}
	if ((pages & PAGES_2M) && !small)
		misses.highest = most_misses(scene, tlb->fewest_huge, HUGE_PAGE);
	if (((pages & PAGES_4K) && small) || ((pages & (PAGES_4K | PAGES_2M)) && !sure))
		misses.highest = most_misses(scene, tlb->fewest_small, SMALL_PAGE);
	/* A TLB may hold a 1 GiB page whole, or in pieces of 2 MiB. */
	if (scene->experiment->pages == PAGES_GIGANTIC)
		misses = (struct estimate){
			0, 0, fmax(misses.highest, most_misses(scene, tlb->fewest_huge, HUGE_PAGE))
		};
	/* A non-temporal store is translated like any other, and a prefetch like a load. */
	asked.lowest += nt;
	asked.value += nt;
	if ((by & BY_LOADS) && kernel_does(scene->plan.kind, ACCESS_PREFETCH))
		asked.highest = 1;
	return product(misses, asked);
}

struct estimate l1_tlb_misses(const struct scene *scene, unsigned by, uint32_t pages)
{
	return tlb_misses(scene, &first_level, by, pages);
}

struct estimate walks(const struct scene *scene, unsigned by, uint32_t pages)
{
	return tlb_misses(scene, &both_levels, by, pages);
}
