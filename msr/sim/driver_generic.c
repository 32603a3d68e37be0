/* What Linux 6.12 opens for perf's generic events. Source: arch/x86/events/{intel,amd}/core.c. */
#include "msr/sim/driver.h"

/* Rows name only the columns that they need. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* By operation (read, write, prefetch), then result (access, miss). 0 where Linux has nothing. */
struct cache_events {
	uint16_t l1[3][2], tlb[3][2];
	uint64_t llc[2], node[2]; /* the response bits of an offcore event */
	uint16_t requests[3];
};

/* clang-format off */
static const struct cache_events nehalem = {
	{ { 0x010b, 0x0151 }, { 0x020b, 0x0251 }, { 0x014e, 0x024e } }, { { 0x0f40, 0x0108 }, { 0x0f41, 0x010c } },
	{ 0xf700, 0xf000 }, { 0x7000, 0x2000 }, { 0x01, 0x0a, 0x30 },
}, westmere = {
	{ { 0x010b, 0x0151 }, { 0x020b, 0x0251 }, { 0x014e, 0x024e } }, { { 0x010b, 0x0108 }, { 0x020b, 0x010c } },
	{ 0xf700, 0xf000 }, { 0x7000, 0x2000 }, { 0x01, 0x0a, 0x30 },
}, haswell = {
	{ { 0x81d0, 0x0151 }, { 0x82d0 } }, { { 0x81d0, 0x0108 }, { 0x82d0, 0x0149 } },
	{ 0x10000, 0x3fb8400000 }, { 0x1f80400000, 0x1fb8000000 }, { 0x01, 0x02 },
}, broadwell = {
	{ { 0x81d0, 0x0151 }, { 0x82d0 } }, { { 0x81d0, 0x0108 }, { 0x82d0, 0x0149 } },
	{ 0x10000, 0x1fbc000000 }, { 0x1f84000000, 0x1fb8000000 }, { 0x01, 0x02 },
}, skylake = {
	{ { 0x81d0, 0x0151 }, { 0x82d0 } }, { { 0x81d0, 0x0e08 }, { 0x82d0, 0x0e49 } },
	{ 0x3fc0010000, 0x3ffc020000 }, { 0x1fc4000000, 0x1ff8000000 }, { 0x01, 0x02 },
}, sapphire = {
	{ { 0x81d0, 0xe124 }, { 0x82d0 } }, { { 0x81d0, 0x0e12 }, { 0x82d0, 0x0e13 } },
	{ 0x10000, 0x3fbfc00000 }, { 0x10c000000, 0x3fb3000000 }, { 0x01 },
}, zen = {
	{ { 0x0040, 0xc860 }, { 0 }, { 0xff5a } }, { { 0xff45, 0xf045 } },
};
/* clang-format on */

static const struct cache_events *cache_events_of(const struct model *model)
{
	static const struct {
		unsigned number;
		const struct cache_events *events;
	} intel[] = {
		{ 0x1a, &nehalem }, { 0x2c, &westmere }, { 0x3f, &haswell },  { 0x4f, &broadwell },
		{ 0x55, &skylake }, { 0x8f, &sapphire }, { 0xad, &sapphire },
	};

	for (size_t i = 0; i < ARRAY_SIZE(intel) && !model->pmu->amd; i++)
		if (intel[i].number == model->number)
			return intel[i].events;
	return model->pmu->amd ? &zen : NULL;
}

static uint64_t cache_event(const struct model *model, uint64_t config, uint64_t *offcore)
{
	static const uint64_t sapphire_llc_stores[] = { 0x3f3ffc0002, 0x3f3fc00002 };
	const struct cache_events *events = cache_events_of(model);
	unsigned cache = config & 0xff, operation = config >> 8 & 0xff, miss = config >> 16 & 0xff;
	bool llc = cache == PERF_COUNT_HW_CACHE_LL;

	if (!events || operation > PERF_COUNT_HW_CACHE_OP_PREFETCH || miss > 1)
		return 0;
	if (cache == PERF_COUNT_HW_CACHE_L1D || cache == PERF_COUNT_HW_CACHE_DTLB)
		return (cache == PERF_COUNT_HW_CACHE_L1D ? events->l1
							 : events->tlb)[operation][miss];
	if (events == &sapphire && llc && operation == PERF_COUNT_HW_CACHE_OP_WRITE)
		*offcore = sapphire_llc_stores[miss];
	else if (events->requests[operation] && (llc || cache == PERF_COUNT_HW_CACHE_NODE))
		*offcore = events->requests[operation] | (llc ? events->llc : events->node)[miss];
	else
		return 0;
	return model->pmu->offcore.codes[0];
}

uint64_t sim_generic_event(const struct model *model, const struct perf_event_attr *attr,
			   uint64_t *offcore)
{
	static const uint16_t codes[PERF_COUNT_HW_MAX][2] = {
		[PERF_COUNT_HW_CPU_CYCLES] = { 0x003c, 0x0076 },
		[PERF_COUNT_HW_INSTRUCTIONS] = { 0x00c0, 0x00c0 },
		[PERF_COUNT_HW_CACHE_REFERENCES] = { 0x4f2e, 0xff60 },
		[PERF_COUNT_HW_CACHE_MISSES] = { 0x412e, 0x0964 },
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = { 0x00c4, 0x00c2 },
		[PERF_COUNT_HW_BRANCH_MISSES] = { 0x00c5, 0x00c3 },
		[PERF_COUNT_HW_REF_CPU_CYCLES] = { 0x0300, 0 },
	};
	uint32_t config = attr->config; /* the upper half names a hybrid CPU's PMU */

	if (attr->type == PERF_TYPE_HW_CACHE)
		return cache_event(model, config, offcore);
	/* Erratum AAJ80. */
	if (config == PERF_COUNT_HW_BRANCH_MISSES && model->pmu == &sim_nehalem_pmu)
		return 0x7f89;
	return config < PERF_COUNT_HW_MAX ? codes[config][model->pmu->amd] : 0;
}
