#include "bench/import/cpu_clues.h"

#include <math.h>

#include "pmu/cpu_name.h"
#include "pmu/pattern.h"

/* Two multiplexed counters of one event agree about so well. */
#define SAME_EVENT 0.03

/* Misses above this multiple of their accesses are no part of them, even multiplexed. */
#define NO_SUBSET 1.5

/* The CPUs that have a PMU or a name. perf knows its aliases on any CPU, so they must count. */
static const struct {
	unsigned cpus;
	const char *pmus, *keys, *aliases;
} clues[] = {
	/* clang-format off */
	{ CPUS_NOT_X86, "@(arm|apple_|hisi_|hv_24x7|hv_gpci|nest_|thread_imc)*",
	  .keys = "pm_*|l[123][di]_@(cache|tlb)_@(refill|wb|rd|wr)*|ll_cache_*rd|[di]tlb_walk|stall_@(front|back)end" },
	{ CPUS_AMD, "amd*",
	  .keys = "ls_*|ex_ret_*|all_d@(c|ata_cache)_accesses|l2_cache_@(req_stat|*_from|*_after)_*|l2_request_g1_*|"
	  "l2_pf_@(hit|miss)_*|l2_fill_@(rsp_src|by)_*|l1_data_cache_fills_*|data_cache_refills_*|*_data_cache_fills_*|"
	  "l1_dc_refills_*|requests_to_l2_*|core_to_l2_*|fp_ret_sse_avx_ops*|fp_ops_retired_*|dram_channel_*|"
	  "data_@(from|to)_local_dram_channel" },
	{ CPUS_GOLDEN_COVE_ON, "cpu_core|cpu_atom", .keys = "topdown_@(heavy_ops|mem_bound|fetch_lat|br_mispredict)" },
	{ CPUS_HASWELL_ON, "uncore_cha*",
	  .keys = "mem_load_l3_*|mem_load_uops_l3_*|mem_load_retired_@(fb_hit|l1_*)|mem_inst_retired_all_*|ocr_*|unc_cha_*|slots" },
	{ CPUS_SANDY_BRIDGE, .keys = "mem_load_uops_@(llc|retired_llc|misc_retired)_*" },
	{ CPUS_BEFORE_SANDY_BRIDGE, .keys = "mem_uncore_retired_*" },
	{ CPUS_INTEL, "uncore*", .keys = "mem_@(load|uops|inst)_*|offcore_*|longest_lat_*|l2_rqsts_*|l1d_replacement|cycle_activity_*" },
	{ CPUS_BEFORE_HASWELL | CPUS_NOT_X86, .aliases = "@(node|llc)_prefetch*|l1_dcache_store_misses" },
	{ CPUS_BEFORE_HASWELL | CPUS_AMD | CPUS_NOT_X86, .aliases = "@(stalled|idle)_cycles_@(front|back)end" },
	{ CPUS_BEFORE_SANDY_BRIDGE | CPUS_AMD | CPUS_NOT_X86, .aliases = "l1_dcache_prefetches" },
	{ CPUS_INTEL | CPUS_NOT_X86, .aliases = "@(llc|node)_@(load|store)*|l1_dcache_stores|bus_cycles" },
	/* clang-format on */
};

static const struct imported_event *event_of(const struct imported_events *events, const char *key)
{
	for (size_t i = 0; i < events->count; i++)
		if (strcmp(events->all[i].name.key, key) == 0)
			return &events->all[i];
	return NULL;
}

static double value_of(const struct imported_events *events, const char *key)
{
	return event_of(events, key) ? event_of(events, key)->value : 0;
}

static bool agree(double one, double other)
{
	return one > 0 && fabs(one - other) <= SAME_EVENT * one;
}

/*
 * On Arm and POWER, cache-references and cache-misses are L1's events under a second name. On x86
 * the pairs agree only where every load misses, as in a pointer chase.
 */
static bool aliases_count_l1(const struct imported_events *events)
{
	double loads = value_of(events, "l1_dcache_loads");
	double misses = value_of(events, "l1_dcache_load_misses");

	return agree(loads, value_of(events, "cache_references")) &&
	       agree(misses, value_of(events, "cache_misses")) && 2 * misses < loads;
}

/* A clue that contradicts all that is known is a typed name, or another tool's. */
static void narrow(struct imported_events *events, unsigned cpus, const struct imported_event *clue)
{
	if (!(events->cpus & cpus))
		return;
	if (!(events->cpus & CPUS_HASWELL_ON & cpus) && events->cpus & CPUS_HASWELL_ON && clue)
		events->clue = clue->spelling;
	events->cpus &= cpus;
}

static void narrow_by_names(struct imported_events *events)
{
	char pmu[NAME_LIMIT + 1];

	for (size_t i = 0; i < ARRAY_SIZE(clues); i++) {
		for (size_t j = 0; j < events->count && events->cpus & ~clues[i].cpus; j++) {
			const struct imported_event *event = &events->all[j];
			const char *keys = clues[i].keys ? clues[i].keys : clues[i].aliases;

			SPAN_COPY(pmu, event->name.pmu);
			if ((clues[i].pmus && pattern_matches(clues[i].pmus, pmu)) ||
			    ((clues[i].keys || event->value > 0) &&
			     pattern_matches(keys, event->name.key)))
				narrow(events, clues[i].cpus, event);
		}
	}
}

static void narrow_by_counts(struct imported_events *events)
{
	const struct imported_event *llc = event_of(events, "llc_loads");

	if (aliases_count_l1(events))
		narrow(events, CPUS_NOT_X86, NULL);
	/* Every Intel CPU that counts stalled cycles has LLC-loads too. */
	if (llc && llc->unsupported && !(events->cpus & CPUS_HASWELL_ON) &&
	    value_of(events, "l1_dcache_loads") > 0)
		narrow(events, CPUS_AMD | CPUS_NOT_X86, llc);
	if (value_of(events, "node_loads") > 0 &&
	    value_of(events, "node_load_misses") > NO_SUBSET * value_of(events, "node_loads"))
		narrow(events, CPUS_HASWELL_ON | CPUS_NOT_X86, NULL);
}

void cpu_clues_find(struct imported_events *events, const char *cpu, const struct profile *profile)
{
	events->cpus = profile			? profile_cpus(profile)
		       : cpu_is_not_x86(cpu)	? CPUS_NOT_X86
		       : strcasestr(cpu, "AMD") ? CPUS_AMD
						: CPUS_ANY;
	narrow_by_names(events);
	narrow_by_counts(events);
	if (events->cpus & CPUS_X86)
		events->cpus &= CPUS_X86;
	if (!profile && !(events->cpus & CPUS_INTEL))
		events->maker = events->cpus & CPUS_AMD ? MAKER_AMD : MAKER_NOT_X86;
	if (events->clue && !(events->cpus & ~CPUS_BEFORE_HASWELL))
		events->generation = "older than Haswell";
}
