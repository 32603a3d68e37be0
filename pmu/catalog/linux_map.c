#include "pmu/catalog/linux_map.h"

#include <linux/perf_event.h>
#include <string.h>

#include "msr/base/util.h"

enum {
	NHM = 1 << 0,
	WSM = 1 << 1,
	SNB = 1 << 2,
	IVB = 1 << 3,
	HSW = 1 << 4,
	BDW = 1 << 5,
	SKX = 1 << 6, /* and Ice Lake */
	SPR = 1 << 7,
	ZEN = 1 << 8,
};

/* From arch/x86/events. The first row that has the CPU decides. */
/* clang-format off */
static const struct {
	const char *key;
	unsigned cpus;
	uint64_t value; /* umask and event; for the LLC and the node, an OFFCORE_RSP value */
} rows[] = {
	{ "l1_dcache_loads",           NHM | WSM, 0x010b }, { "l1_dcache_stores", NHM | WSM, 0x020b },
	{ "l1_dcache_loads",           SNB | IVB, 0xf1d0 }, { "l1_dcache_stores", SNB | IVB, 0xf2d0 },
	{ "l1_dcache_loads",           ~ZEN,      0x81d0 }, { "l1_dcache_stores", ~ZEN,      0x82d0 },
	{ "l1_dcache_loads",           ZEN,       0x0040 },
	{ "l1_dcache_load_misses",     SPR,       0xe124 },
	{ "l1_dcache_load_misses",     ~ZEN,      0x0151 },
	{ "l1_dcache_load_misses",     ZEN,       0xc860 },
	{ "l1_dcache_store_misses",    NHM | WSM, 0x0251 },
	{ "l1_dcache_store_misses",    SNB | IVB, 0x0851 },
	{ "l1_dcache_prefetches",      NHM | WSM, 0x014e },
	{ "l1_dcache_prefetches",      ZEN,       0xff5a },
	{ "l1_dcache_prefetch_misses", NHM | WSM | SNB | IVB, 0x024e },

	{ "dtlb_loads",        NHM,  0x0f40 }, { "dtlb_stores", NHM,  0x0f41 },
	{ "dtlb_loads",        WSM,  0x010b }, { "dtlb_stores", WSM,  0x020b },
	{ "dtlb_loads",        ~ZEN, 0x81d0 }, { "dtlb_stores", ~ZEN, 0x82d0 },
	{ "dtlb_loads",        ZEN,  0xff45 },
	{ "dtlb_load_misses",  IVB,  0x8108 }, { "dtlb_store_misses", NHM | WSM, 0x010c },
	{ "dtlb_load_misses",  SKX,  0x0e08 }, { "dtlb_store_misses", SKX,       0x0e49 },
	{ "dtlb_load_misses",  SPR,  0x0e12 }, { "dtlb_store_misses", SPR,       0x0e13 },
	{ "dtlb_load_misses",  ~ZEN, 0x0108 }, { "dtlb_store_misses", ~ZEN,      0x0149 },
	{ "dtlb_load_misses",  ZEN,  0xf045 },

#define FORMS(cpus, one, many, request, llc, llc_miss, node, node_miss)                            \
	{ "llc_" many,   cpus, (request) | (llc) },  { "llc_" one "_misses",  cpus, (request) | (llc_miss) }, \
	{ "node_" many,  cpus, (request) | (node) }, { "node_" one "_misses", cpus, (request) | (node_miss) }
#define LOADS(cpus, ...)      FORMS(cpus, "load", "loads", __VA_ARGS__)
#define STORES(cpus, ...)     FORMS(cpus, "store", "stores", __VA_ARGS__)
#define PREFETCHES(cpus, ...) FORMS(cpus, "prefetch", "prefetches", __VA_ARGS__)
#define ALL_THREE(cpus, load, store, ...)                                                          \
	LOADS(cpus, load, __VA_ARGS__), STORES(cpus, store, __VA_ARGS__), PREFETCHES(cpus, 0x30, __VA_ARGS__)
#define DEMAND(cpus, ...) LOADS(cpus, 0x01, __VA_ARGS__), STORES(cpus, 0x02, __VA_ARGS__)

	ALL_THREE(NHM | WSM, 0x01, 0x00a, 0xf700,  0xf000,       0x7000,       0x2000),
	ALL_THREE(SNB | IVB, 0x81, 0x102, 0x10000, 0x3fffc00000, 0x1fffc00000, 0x1fff800000),
	DEMAND(HSW,      0x10000,      0x3fb8400000, 0x1f80400000, 0x1fb8000000),
	DEMAND(BDW,      0x10000,      0x1fbc000000, 0x1f84000000, 0x1fb8000000),
	DEMAND(SKX,      0x3fc0010000, 0x3ffc020000, 0x1fc4000000, 0x1ff8000000),
	LOADS(SPR, 0x01, 0x10000,      0x3fbfc00000, 0x10c000000,  0x3fb3000000),
	{ "llc_stores", SPR, 0x3f3ffc0002 }, { "llc_store_misses", SPR, 0x3f3fc00002 },
};
/* clang-format on */

/* 0 for a CPU that the rows do not cover. */
static unsigned generation_of(const struct profile *profile)
{
	static const struct {
		unsigned generation;
		uint8_t models[4];
	} intel[] = {
		{ NHM, { 0x1a, 0x1e, 0x1f, 0x2e } },
		{ WSM, { 0x25, 0x2c, 0x2f } },
		{ SNB, { 0x2a, 0x2d } },
		{ IVB, { 0x3a, 0x3e } },
		{ HSW, { 0x3c, 0x3f, 0x45, 0x46 } },
		{ BDW, { 0x3d, 0x47, 0x4f, 0x56 } },
		{ SKX, { 0x55, 0x6a, 0x6c } },
		{ SKX, { 0x4e, 0x5e, 0x8e, 0x9e } },
		{ SPR, { 0x8f, 0xcf, 0xad, 0xae } },
	};

	if (profile->family->vendor == VENDOR_AMD)
		return profile->cpu.family >= 0x17 ? ZEN : 0;
	for (size_t i = 0; i < ARRAY_SIZE(intel) && profile->cpu.family == 6; i++)
		if (profile->cpu.model && memchr(intel[i].models, (int)profile->cpu.model, 4))
			return intel[i].generation;
	return 0;
}

/* perf_event_open(2), PERF_TYPE_HW_CACHE. */
static uint32_t config_of(const char *key)
{
	unsigned cache = strstr(key, "l1_")    ? PERF_COUNT_HW_CACHE_L1D
			 : strstr(key, "llc_") ? PERF_COUNT_HW_CACHE_LL
			 : strstr(key, "tlb_") ? PERF_COUNT_HW_CACHE_DTLB
					       : PERF_COUNT_HW_CACHE_NODE;
	unsigned operation = strstr(key, "_load")    ? PERF_COUNT_HW_CACHE_OP_READ
			     : strstr(key, "_store") ? PERF_COUNT_HW_CACHE_OP_WRITE
						     : PERF_COUNT_HW_CACHE_OP_PREFETCH;

	return cache | operation << 8 | (strstr(key, "_misses") != NULL) << 16;
}

bool linux_cache_event(struct pmu_event *event, const struct profile *profile, const char *key)
{
	unsigned generation = generation_of(profile), config = config_of(key);
	bool offcore = (config & 0xff) == PERF_COUNT_HW_CACHE_LL ||
		       (config & 0xff) == PERF_COUNT_HW_CACHE_NODE;

	event->generic = (struct generic_event){ GENERIC_CACHE, config, .only_perf = false };
	event->kind = offcore && profile->family->offcore_count ? EVENT_OFFCORE : EVENT_CORE;
	if (!generation || (offcore && generation != ZEN && event->kind != EVENT_OFFCORE)) {
		event->generic.only_perf = true;
		event->counters = BIT(1); /* one a pass, as what it needs is not known */
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (!(rows[i].cpus & generation) || strcmp(rows[i].key, key) != 0)
			continue;
		event->offcore = offcore ? rows[i].value : 0;
		event->code = offcore ? profile->family->offcore[0].code : rows[i].value & 0xff;
		event->umask = offcore ? profile->family->offcore[0].umask : rows[i].value >> 8;
		return true;
	}
	return false;
}
