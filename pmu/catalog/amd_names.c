/*
 * AMD's cache events, Zen 2 to Zen 5. The tools' names differ with each generation and the numbers
 * hardly at all, so a name gives the numbers, and the numbers give the role.
 */
#include <stdio.h>
#include <string.h>

#include "pmu/catalog/names.h"
#include "pmu/pattern.h"

#define ZEN3_ON (CPUS_AMD & ~CPUS_ZEN2)
#define ZEN4_ON (CPUS_ZEN4 | CPUS_ZEN5)
#define L2_FILL 0x165

/* The events whose unit mask says where a line came from. */
static const struct fill_event {
	uint16_t code;
	unsigned cpus;
	const char *population, *perf, *others, *includes;
} fill_events[] = {
	/* clang-format off */
	{ 0x43, CPUS_AMD, "fill", "ls_@(refills|dmnd_fills)_from_sys",
	  "@(data_cache_refills|demand_data_cache_fills)?(_from_system)",
	  "lines that loads and stores bring into L1; one that the L2 prefetched is an L2 hit" },
	{ 0x5a, CPUS_AMD, "prefetch", "ls_hw_pf_dc_fill?(s)", "@(hwpref|hardware_prefetch)_data_cache_fill?(s)",
	  "lines that the L1's hardware prefetchers bring in" },
	{ 0x59, CPUS_AMD, "software_fill", "ls_sw_pf_dc_fill?(s)", "@(swpref|software_prefetch)_data_cache_fill?(s)",
	  "lines that prefetch instructions bring into L1" },
	{ 0x44, ZEN3_ON, "any_fill", "ls_any_fills_from_sys|l1_data_cache_fills",
	  "l1_dc_refills|any_data_cache_fills?(_from_system)",
	  "lines brought into L1, on demand or by a prefetch; one that the L2 prefetched is an L2 hit" },
	{ L2_FILL, CPUS_ZEN5, "l2_fill", "l2_fill_rsp_src", "l2_fill_by", "lines brought into L2, prefetched ones too" },
	/* clang-format on */
};

#define LOCAL  "@(lcl|local)"
#define REMOTE "@(rmt|remote)"

/* perf and LIKWID give two names to different masks. `sources` is set where one bit is. */
static const struct fill_mask {
	uint8_t umask;
	uint32_t sources;
	const char *names, *perf, *others;
} fill_masks[] = {
	/* clang-format off */
	{ 0x01, SOURCE_L2_HIT, .names = LOCAL "_l2" },
	{ 0x02, SOURCE_LLC_HIT, .names = LOCAL "_@(cache|ccx)|int_cache" },
	{ 0x04, SOURCE_NEAR_CACHE, .names = "ext_cache_" LOCAL "|near_cache?(_near_far)|near_far_cache_near" },
	{ 0x08, SOURCE_LOCAL_DRAM, .names = LOCAL "_dram|mem_io_" LOCAL "|dram_io_near" },
	{ 0x10, SOURCE_REMOTE_FWD | SOURCE_REMOTE_HITM,
	  "rmt_cache|ext_cache_" REMOTE "|ext_remote_cache|far_cache?(_near_far)|near_far_cache_far", .others = "remote_cache" },
	{ 0x40, SOURCE_REMOTE_DRAM, .names = REMOTE "_dram|mem_io_" REMOTE "|dram_io_far" },
	{ 0x80, SOURCE_OTHER, .names = "alternate_memories?(_near_far)|alt_mem?(_near_far)" },
	{ 0x03, .names = "from_?(within_)same_ccx|local_cache_l2_l3", .perf = "local_all" },
	{ 0x0f, .others = "local_all" },
	{ 0x14, .names = "from_external_ccx_cache|ext_cache", .perf = "remote_cache" },
	{ 0x48, .names = "dram_io_all|all_dram_io|from_memory|dram" },
	{ 0x50, .names = "far_all|from_remote_node" },
	{ 0xd0, .names = "remote_all" },
	{ 0xdf, .names = "all" },
	/* clang-format on */
};

#define REQUESTS "@(l2_request_g1|requests_to_l2_@(grp1|gpr1|group1))"
#define STATUS	 "@(l2_cache_req_stat|core_to_l2_cache@(_requests|able_request_access_status))"
#define DATA	 "L2 requests from the L1 data cache, its prefetches too"
#define CODE	 "L2 requests from the L1 instruction cache"
#define BOTH	 "L2 requests for data and code, without the L2's own prefetches"
#define PREFETCH "prefetches into L2"
#define ACCESSES "loads and stores, speculative ones too"

static const struct other_event {
	uint16_t code;
	uint8_t umask;
	unsigned cpus;
	const char *role, *names, *includes;
} other_events[] = {
	/* clang-format off */
	{ 0x29, 0x07, CPUS_AMD, "l1.accesses", "all_d@(c|ata_cache)_accesses|ls_dispatch_all", ACCESSES },
	{ 0x40, 0x00, CPUS_AMD, "l1.accesses", "ls_dc_accesses|data_cache_accesses", ACCESSES },
	{ 0x45, 0xf0, CPUS_AMD, "page_walks", "l2_dtlb_misses|ls_l1_d_tlb_miss_all_l2_miss", "page walks for loads and stores" },
	{ 0x60, 0xc8, CPUS_ZEN2, "l2_data.l1_miss", "l2_cache_accesses_from_dc_misses", DATA },
	{ 0x60, 0xc8, CPUS_ZEN2 | CPUS_ZEN3, "l2_data.l1_miss", REQUESTS "_data_cache_misses", DATA },
	{ 0x60, 0xe0, CPUS_ZEN5, "l2_data.l1_miss", REQUESTS "_@(all_dc|l1_miss)", DATA },
	{ 0x60, 0xe8, CPUS_AMD, "l2_data.l1_miss",
	  "l2_cache_access@(es_from_dc_misses|_after_l1d_miss)|" REQUESTS "_@(all_dc|data_cache_misses)", DATA },
	{ 0x60, 0x10, CPUS_AMD, "l2_code.l1_miss",
	  "l2_cache_access@(es_from_ic_misses|_after_l1i_miss)|" REQUESTS "_cacheable_ic_read", CODE },
	{ 0x60, 0xf1, CPUS_ZEN5, "l2.references", REQUESTS "_@(all_no_prefetch|rd_any)", BOTH },
	{ 0x60, 0xf9, CPUS_AMD, "l2.references", REQUESTS "_all_no_@(prefetch|pf)", BOTH },
	{ 0x60, 0xf7, CPUS_ZEN5, "l2.references", REQUESTS "_all", "L2 requests of any kind" },
	{ 0x60, 0xff, CPUS_AMD, "l2.references", REQUESTS "_all", "L2 requests of any kind" },
	{ 0x64, 0xf8, CPUS_AMD, "l2_data.l1_miss", STATUS "_dc_access_in_l2", DATA },
	{ 0x64, 0x70, CPUS_ZEN2, "l2_data.l2_hit", "l2_cache_hits_from_dc_misses", DATA },
	{ 0x64, 0xf0, CPUS_AMD, "l2_data.l2_hit", "l2_cache_hit@(s_from_dc_misses|_after_l1d_miss)|" STATUS "_dc_hit_in_l2", DATA },
	{ 0x64, 0x08, CPUS_AMD, "l2_data.l2_miss",
	  "l2_cache_miss@(es_from_dc_misses|_after_l1d_miss)|" STATUS "_l[sd]_@(rd|read)_blk_c", DATA },
	{ 0x64, 0x07, CPUS_AMD, "l2_code.l1_miss", STATUS "_ic_access_in_l2", CODE },
	{ 0x64, 0x06, CPUS_AMD, "l2_code.l2_hit", "l2_cache_hit@(s_from_ic_misses|_after_l1i_miss)|" STATUS "_ic_hit_in_l2", CODE },
	{ 0x64, 0x01, CPUS_AMD, "l2_code.l2_miss", "l2_cache_miss@(es_from_ic_miss|_after_l1i_miss)|" STATUS "_ic_fill_miss", CODE },
	{ 0x64, 0xff, CPUS_AMD, "l2.references", STATUS "_all", BOTH },
	{ 0x64, 0xf6, CPUS_AMD, "l2.hits", STATUS "_@(ic_dc_hit_in_l2|hits)", BOTH },
	{ 0x64, 0x09, CPUS_AMD, "l2.misses", "l2_cache_miss_after_l1_miss|" STATUS "_@(ic_dc_miss_in_l2|misses)", BOTH },
	{ 0x70, 0x1f, CPUS_ZEN2, "l2_prefetch.l2_hit", "l2_pf_hit_in_l2", PREFETCH },
	{ 0x71, 0x1f, CPUS_ZEN2, "l2_prefetch.llc_hit", "l2_pf_hit_in_l3", PREFETCH },
	{ 0x72, 0x1f, CPUS_ZEN2, "l2_prefetch.any_miss", "l2_pf_miss_in_l3", PREFETCH },
	{ 0x70, 0xff, CPUS_AMD, "l2_prefetch.l2_hit",
	  "l2_cache_hits_from_l2_hwpf|l2_pf_hit_?(in_)l2?(_all|_l1_dc_l2_hwpf)", PREFETCH },
	{ 0x71, 0xff, CPUS_AMD, "l2_prefetch.llc_hit", "l2_pf_@(miss_l2_hit|hit_in)_l3?(_all|_l1_dc_l2_hwpf)", PREFETCH },
	{ 0x72, 0xff, CPUS_AMD, "l2_prefetch.any_miss", "l2_pf_miss_@(l2|in)_l3?(_all|_l1_dc_l2_hwpf)", PREFETCH },
	{ 0x70, 0x1f, ZEN3_ON, "l2_prefetch.l2_hit", "l2_pf_hit_?(in_)l2_l2_hwpf", "the L2's own prefetches" },
	{ 0x71, 0x1f, ZEN3_ON, "l2_prefetch.llc_hit", "l2_pf_@(miss_l2_hit|hit_in)_l3_@(l2_hwpf|miss_l2)", "the L2's own prefetches" },
	{ 0x72, 0x1f, ZEN3_ON, "l2_prefetch.any_miss", "l2_pf_miss_@(l2|in)_l3_@(l2_hwpf|miss_l2)", "the L2's own prefetches" },
	/* These are only parts of a role. */
	{ 0x60, 0x80, CPUS_AMD, .names = REQUESTS "_rd_bl?(oc)k_l" },
	{ 0x60, 0x40, CPUS_AMD, .names = REQUESTS "_rd_bl?(oc)k_x" },
	{ 0x60, 0x20, CPUS_AMD, .names = REQUESTS "_ls_rd_bl?(oc)k_c_s" },
	{ 0x60, 0x08, CPUS_AMD & ~CPUS_ZEN5, .names = REQUESTS "_change_to_x" },
	{ 0x60, 0x04, CPUS_AMD, .names = REQUESTS "_@(prefetch_l2_cmd|pref_l2)" },
	{ 0x60, 0x02, CPUS_AMD, .names = REQUESTS "_l2_hw_p?(re)f" },
	{ 0x60, 0x01, CPUS_AMD, .names = REQUESTS "_@(group|grp)2" },
	{ 0x60, 0x88, CPUS_AMD & ~CPUS_ZEN5, .names = REQUESTS "_l1_caches_miss" },
	{ 0x64, 0x80, CPUS_AMD, .names = STATUS "_l[sd]_@(rd|read)_blk_cs" },
	{ 0x64, 0x40, CPUS_AMD, .names = STATUS "_l[sd]_@(rd|read)_blk_l_hit_x" },
	{ 0x64, 0x20, CPUS_AMD, .names = STATUS "_l[sd]_@(rd|read)_blk_l_hit_s" },
	{ 0x64, 0x10, CPUS_AMD, .names = STATUS "_l[sd]_@(rd|read)_blk_x" },
	{ 0x64, 0x04, CPUS_AMD, .names = STATUS "_ic_fill_hit_x" },
	{ 0x64, 0x02, CPUS_AMD, .names = STATUS "_ic_fill_hit_s" },
	/* clang-format on */
};

/* From Zen 4 on, events 0x70 to 0x72 have a bit for each prefetcher. None is a whole role. */
static const char *const prefetch_events[] = { "l2_pf_hit_?(in_)l2",
					       "l2_pf_@(miss_l2_hit|hit_in)_l3",
					       "l2_pf_miss_@(l2|in)_l3" };
static const char *const prefetchers[] = { "l2_stream", "l2_next_line", "l2_up_down",
					   "l2_burst",	"l2_stride",	"l1_stream",
					   "l1_stride", "l1_region",	"l1_dc_hwpf" };

static bool is_one_of(const char *pattern, const char *key)
{
	return pattern && pattern_matches(pattern, key);
}

/* The unit mask bits that the newest of `cpus` has. */
static uint8_t defined_bits(uint16_t code, unsigned cpus)
{
	uint8_t bits = cpus & ZEN4_ON ? 0xdf : cpus & CPUS_ZEN3 ? 0x5f : 0x5b;

	return code == L2_FILL ? bits & ~0x01 : bits;
}

static uint8_t umask_named(const char *key, bool by_perf)
{
	if (pattern_matches("?(ls_)mabresp_*", key)) /* Zen 2's names all start so */
		key = strstr(key, "mabresp_") + strlen("mabresp_");
	for (size_t i = 0; i < ARRAY_SIZE(fill_masks); i++)
		if (is_one_of(fill_masks[i].names, key) ||
		    is_one_of(by_perf ? fill_masks[i].perf : fill_masks[i].others, key))
			return fill_masks[i].umask;
	return 0;
}

static bool encode_fill(const char *key, unsigned cpus, struct pmu_event *event)
{
	for (const char *cut = strchr(key, '_'); cut; cut = strchr(cut + 1, '_')) {
		char head[EVENT_NAME_SIZE];

		snprintf(head, sizeof(head), "%.*s", (int)(cut - key), key);
		for (size_t i = 0; i < ARRAY_SIZE(fill_events); i++) {
			const struct fill_event *fill = &fill_events[i];
			bool by_perf = pattern_matches(fill->perf, head);

			if (!(fill->cpus & cpus) ||
			    !(by_perf || pattern_matches(fill->others, head)))
				continue;
			event->code = fill->code;
			event->umask =
				umask_named(cut + 1, by_perf) & defined_bits(fill->code, cpus);
			if (event->umask)
				return true;
		}
	}
	return false;
}

static bool encode_prefetcher(const char *key, struct pmu_event *event)
{
	char pattern[EVENT_NAME_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(prefetch_events); i++) {
		for (size_t bit = 0; bit < ARRAY_SIZE(prefetchers); bit++) {
			snprintf(pattern, sizeof(pattern), "%s_%s", prefetch_events[i],
				 prefetchers[bit]);
			if (!pattern_matches(pattern, key))
				continue;
			event->code = 0x70 + i;
			event->umask = bit < 8 ? BIT(bit) : 0xe0; /* the last is the L1's three */
			return true;
		}
	}
	return false;
}

bool amd_encode(const char *key, unsigned cpus, struct pmu_event *event)
{
	if (!(cpus & CPUS_AMD))
		return false;
	if (strstr(key, "fill") && encode_fill(key, cpus, event))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(other_events); i++) {
		if (other_events[i].cpus & cpus && pattern_matches(other_events[i].names, key)) {
			event->code = other_events[i].code;
			event->umask = other_events[i].umask;
			return true;
		}
	}
	return cpus & ZEN4_ON && strstr(key, "l2_pf_") && encode_prefetcher(key, event);
}

static const struct fill_event *fill_event_of(uint16_t code)
{
	for (size_t i = 0; i < ARRAY_SIZE(fill_events); i++)
		if (fill_events[i].code == code)
			return &fill_events[i];
	return NULL;
}

bool amd_has_part(const struct pmu_event *event, const char *key)
{
	const struct fill_event *fill = fill_event_of(event->code);

	if (fill)
		return pattern_matches(fill->perf, key) || pattern_matches(fill->others, key) ||
		       umask_named(key, true) == event->umask;
	return (event->code == 0x60 && pattern_matches(REQUESTS, key)) ||
	       (event->code == 0x64 && pattern_matches(STATUS "|l2_cache", key));
}

static uint32_t fill_sources(const struct pmu_event *event, unsigned cpus)
{
	uint8_t beyond_l3 = defined_bits(event->code, cpus) & ~0x03;
	uint32_t sources = (event->umask & beyond_l3) == beyond_l3 ? SOURCE_ANY_MISS : 0;

	for (size_t i = 0; i < ARRAY_SIZE(fill_masks); i++)
		if (fill_masks[i].umask & event->umask & defined_bits(event->code, cpus))
			sources |= fill_masks[i].sources;
	return sources;
}

bool meaning_from_amd(const struct pmu_event *event, unsigned cpus, struct meaning *meaning)
{
	const struct fill_event *fill = fill_event_of(event->code);
	char sources[ROLE_SIZE - 16];

	if (event->kind != EVENT_CORE || event->cmask || event->edge || event->invert)
		return false;
	if (fill && fill_sources(event, cpus)) {
		*meaning = (struct meaning){ .includes = fill->includes };
		snprintf(meaning->role, ROLE_SIZE, "%s.%s", fill->population,
			 sources_name(fill_sources(event, cpus), sources, sizeof(sources)));
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(other_events); i++) {
		const struct other_event *other = &other_events[i];

		if (other->role && other->cpus & cpus && other->code == event->code &&
		    other->umask == event->umask) {
			*meaning = (struct meaning){ .includes = other->includes };
			snprintf(meaning->role, ROLE_SIZE, "%s", other->role);
			return true;
		}
	}
	return false;
}
