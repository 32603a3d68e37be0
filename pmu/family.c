#include "pmu/family.h"

#include <string.h>

#include "pmu/registers.h"

/* From Linux's arch/x86/events/intel/core.c and Intel's event lists; the stricter where they
 * differ. */
/* clang-format off */
#define ONLY(from, to, mask)      { from, to, .counters = (mask) }
#define ONLY_IF(code, bits, mask) { code, code, .counters = (mask), .umask = (bits) }

static const struct counter_constraint core2_constraints[] = {
	ONLY(0x10, 0x10, 0x1), ONLY(0x11, 0x13, 0x2), ONLY(0x14, 0x14, 0x1), ONLY(0x18, 0x18, 0x1),
	ONLY(0x19, 0x19, 0x2), ONLY(0xa1, 0xa1, 0x1), ONLY(0xc9, 0xc9, 0x1), ONLY(0xcb, 0xcb, 0x1),
	{ 0 },
};

#define L1D_EVENTS ONLY(0x4c, 0x4e, 0x3), ONLY(0x51, 0x53, 0x3), ONLY(0x63, 0x63, 0x3)
#define WESTMERE   L1D_EVENTS, ONLY(0x60, 0x60, 0x1), ONLY(0xb3, 0xb3, 0x1)
static const struct counter_constraint nehalem_constraints[] = {
	L1D_EVENTS, ONLY(0x40, 0x43, 0x3), ONLY(0x48, 0x48, 0x3), ONLY(0xb7, 0xb7, 0x4), { 0 },
};
static const struct counter_constraint westmere_constraints[] = { WESTMERE, { 0 } };
static const struct counter_constraint westmere_ex_constraints[] = {
	WESTMERE, ONLY(0xb7, 0xb7, 0x4), { 0 },
};

/* From Sandy Bridge to Cascade Lake a core without SMT has eight counters, but not for these. */
#define LOW_FOUR                                                                                   \
	ONLY(0x79, 0x79, 0xf), ONLY(0x9c, 0x9c, 0xf), ONLY(0xa3, 0xa3, 0xf), ONLY(0xb7, 0xbc, 0xf),\
	ONLY(0xc6, 0xc6, 0xf), ONLY(0xcd, 0xcd, 0xf), ONLY(0xd0, 0xd4, 0xf), ONLY_IF(0xc0, 0x01, 0x2)
/* Before Skylake, only one counter sees pending L1 misses, and one the latency of loads. */
#define PENDING_MISSES ONLY_IF(0x48, 0x01, 0x4), ONLY_IF(0xa3, 0x08, 0x4), ONLY(0xcd, 0xcd, 0x8)
static const struct counter_constraint sandy_bridge_constraints[] = {
	LOW_FOUR, PENDING_MISSES, ONLY_IF(0xa3, 0x02, 0x4), { 0 },
};
static const struct counter_constraint haswell_constraints[] = { LOW_FOUR, PENDING_MISSES, { 0 } };
static const struct counter_constraint skylake_constraints[] = { LOW_FOUR, { 0 } };

static const struct counter_constraint ice_lake_constraints[] = {
	ONLY(0x03, 0x0a, 0xf), ONLY(0x1f, 0x28, 0xf), ONLY(0x32, 0x32, 0xf), ONLY(0x48, 0x56, 0xf),
	ONLY(0x60, 0x8b, 0xf), ONLY_IF(0xa3, 0x0b, 0xf), ONLY(0xa8, 0xb0, 0xf),
	ONLY(0xb7, 0xbd, 0xf), ONLY(0xd0, 0xe6, 0xf), ONLY(0xef, 0xf4, 0xf), { 0 },
};

static const struct counter_constraint lion_cove_constraints[] = {
	ONLY(0xd0, 0xdf, 0xf), ONLY(0x20, 0x20, 0xf), ONLY(0xe0, 0xe0, 0xf),
	ONLY_IF(0x48, 0x01, 0x4), ONLY_IF(0x75, 0x01, 0x4), ONLY_IF(0xa3, 0x08, 0x4),
	ONLY_IF(0xa4, 0x0c, 0x1), ONLY_IF(0xa4, 0x10, 0x8), ONLY_IF(0xb1, 0x01, 0x8), { 0 },
};

static const struct counter_constraint sapphire_rapids_constraints[] = {
	ONLY(0x01, 0x2d, 0xf), ONLY(0x2f, 0x3b, 0xf), ONLY(0x3d, 0x8f, 0xf),
	ONLY_IF(0xa3, 0x0b, 0xf), ONLY_IF(0xa4, 0x0c, 0x1), ONLY(0xd0, 0xdf, 0xf), { 0 },
};
/* clang-format on */

#define FOUR_PREFETCHERS(dcu, ip, streamer, adjacent)                                              \
	{                                                                                          \
		[PREFETCHER_L1_STREAM] = BIT(dcu), [PREFETCHER_L1_STRIDE] = BIT(ip),               \
		[PREFETCHER_L2_STREAM] = BIT(streamer), [PREFETCHER_L2_ADJACENT] = BIT(adjacent)   \
	}

#define BIG_CORE                                                                                   \
	.vendor = VENDOR_INTEL, .prefetch_msr = MSR_MISC_FEATURE_CONTROL,                          \
	.prefetch_off = FOUR_PREFETCHERS(2, 3, 0, 1)

#define NEHALEM_STYLE(registers)                                                                   \
	BIG_CORE, .counters = 4, .offcore_count = (registers),                                     \
		  .offcore = { { 0xb7, 0x01, 0xffff }, { 0xbb, 0x01, 0xffff } },                   \
		  .request_bits = 0xff, .offcore_shared = true, .needs_reset = true

#define SNOOP_STYLE(code0, code1, valid)                                                           \
	BIG_CORE, .offcore_count = 2,                                                              \
		  .offcore = { { code0, 0x01, valid }, { code1, 0x01, valid } },                   \
		  .request_bits = OFFCORE_REQUESTS & (valid), .supplier_and_snoop = true

#define SANDY_BRIDGE_STYLE(valid, rules)                                                           \
	SNOOP_STYLE(0xb7, 0xbb, valid), .counters = 4, .constraints = (rules),                     \
					.linux_lacks_constraints = true

#define ATOM_CORE                                                                                  \
	.vendor = VENDOR_INTEL, .prefetch_msr = MSR_MISC_FEATURE_CONTROL,                          \
	.prefetch_off = { [PREFETCHER_L1_STREAM] = BIT(2),                                         \
			  [PREFETCHER_L1_STRIDE] = BIT(3),                                         \
			  [PREFETCHER_L2_STREAM] = BIT(0) },                                       \
	.prefetch_off_optional = MSR_BITS(5, 4)

/* Linux allows Crestmont further bits, from 38 up, which no event here needs. */
#define ATOM_STYLE(general)                                                                        \
	ATOM_CORE, .counters = (general), .offcore_count = 2,                                      \
		   .offcore = { { 0xb7, 0x01, 0x3fffffffff }, { 0xb7, 0x02, 0x3fffffffff } },      \
		   .request_bits = OFFCORE_REQUESTS, .supplier_and_snoop = true

static const struct pmu_family families[] = {
	{ .name = "architectural", .vendor = VENDOR_INTEL, .counters = 2 },
	{ .name = "core2",
	  .vendor = VENDOR_INTEL,
	  .counters = 2,
	  .constraints = core2_constraints,
	  .prefetch_msr = IA32_MISC_ENABLE,
	  .prefetch_off = FOUR_PREFETCHERS(37, 39, 9, 19) },
	{ .name = "nehalem", NEHALEM_STYLE(1), .constraints = nehalem_constraints },
	{ .name = "westmere", NEHALEM_STYLE(2), .constraints = westmere_constraints },
	{ .name = "westmere-ex", NEHALEM_STYLE(1), .constraints = westmere_ex_constraints },
	{ .name = "sandy-bridge",
	  SANDY_BRIDGE_STYLE(0x3f807f8fff, sandy_bridge_constraints),
	  .sibling_corrupts = true },
	{ .name = "sandy-bridge-ep",
	  SANDY_BRIDGE_STYLE(0x3fffff8fff, sandy_bridge_constraints),
	  .linked_suppliers = MSR_BITS(30, 23),
	  .sibling_corrupts = true },
	{ .name = "haswell-ep",
	  SANDY_BRIDGE_STYLE(0x3fffff8fff, haswell_constraints),
	  .sibling_corrupts = true },
	{ .name = "broadwell-ep", SANDY_BRIDGE_STYLE(0x3fffff8fff, haswell_constraints) },
	{ .name = "skylake-sp", SANDY_BRIDGE_STYLE(0x3fffff8fff, skylake_constraints) },
	{ .name = "ice-lake",
	  SNOOP_STYLE(0xb7, 0xbb, 0x3fffffbfff),
	  .counters = 8,
	  .constraints = ice_lake_constraints },
	{ .name = "sapphire-rapids",
	  SNOOP_STYLE(0x2a, 0x2b, 0x3fffffffff),
	  .counters = 8,
	  .constraints = sapphire_rapids_constraints,
	  /* Next page and AMP; on Granite Rapids also LLC page and array of pointers. */
	  .prefetch_off_optional = MSR_BITS(7, 4) },
	/* These have no adjacent-line prefetcher, and so no bit 1. */
	{ .name = "gracemont", ATOM_STYLE(6) },
	{ .name = "crestmont", ATOM_STYLE(8) },
	/* These two have OFFCORE_RSP, but with more bits than the allowlist opens. */
	{ .name = "lion-cove",
	  BIG_CORE,
	  .counters = 8,
	  .constraints = lion_cove_constraints,
	  .prefetch_off_optional = MSR_BITS(7, 4) },
	{ .name = "skymont", ATOM_CORE, .counters = 8 },
	{ .name = "knights-landing",
	  .vendor = VENDOR_INTEL,
	  .counters = 2,
	  .offcore_count = 2,
	  .offcore = { { 0xb7, 0x01, 0x799ffbb6e7 }, { 0xb7, 0x02, 0x399ffbffe7 } },
	  .request_bits = 0xffe7,
	  .supplier_and_snoop = true,
	  .offcore_shared = true,
	  .prefetch_msr = MSR_MISC_FEATURE_CONTROL,
	  .prefetch_off = { [PREFETCHER_L1_STREAM] = BIT(0), [PREFETCHER_L2_STREAM] = BIT(1) } },
	{ .name = "amd-before-zen", .vendor = VENDOR_AMD, .counters = 4 },
	/* The prefetch control exists only where CPUID says so, which Zen 2 never does. */
	{ .name = "zen",
	  .vendor = VENDOR_AMD,
	  .counters = 6,
	  .prefetch_msr = AMD_PREFETCH_CONTROL,
	  .prefetch_off = { [PREFETCHER_L1_STREAM] = BIT(0),
			    [PREFETCHER_L1_STRIDE] = BIT(1),
			    [PREFETCHER_L1_REGION] = BIT(2),
			    [PREFETCHER_L2_STREAM] = BIT(3),
			    [PREFETCHER_L2_UP_DOWN] = BIT(5) } },
};

const struct pmu_family *family_at(size_t index)
{
	return index < ARRAY_SIZE(families) ? &families[index] : NULL;
}

const struct pmu_family *family_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (strcmp(families[i].name, name) == 0)
			return &families[i];
	return NULL;
}

uint32_t family_counters_for(const struct pmu_family *family, const struct pmu_event *event)
{
	unsigned code = event->kind == EVENT_OFFCORE ? family->offcore[0].code : event->code;
	uint32_t counters = event->counters ? event->counters & 0xff : 0xff;

	for (const struct counter_constraint *row = family->constraints; row && row->counters;
	     row++)
		if (code >= row->first && code <= row->last &&
		    (!row->umask || row->umask & event->umask))
			counters &= row->counters;
	return family_needs_pair(family, event) ? counters & 0x55 : counters;
}

/* Retired FLOPs can rise by more in a cycle than one counter takes. */
bool family_needs_pair(const struct pmu_family *family, const struct pmu_event *event)
{
	return family->vendor == VENDOR_AMD && event->kind == EVENT_CORE && event->code == 0x003;
}

bool family_corrupts(const struct pmu_family *family, const struct pmu_event *event)
{
	return family->sibling_corrupts && event->kind == EVENT_CORE && event->code >= 0xd0 &&
	       event->code <= 0xd3;
}

unsigned family_offcore_for(const struct pmu_family *family, uint64_t mask)
{
	unsigned registers = 0;

	for (unsigned i = 0; i < family->offcore_count; i++)
		if (!(mask & ~family->offcore[i].valid))
			registers |= 1U << i;
	return registers;
}

/* INT stays clear: we poll, and no handler expects an overflow interrupt from us. */
bool family_response_matches(const struct pmu_family *family, uint64_t bits)
{
	return family->supplier_and_snoop ? (bits & OFFCORE_SUPPLIERS) && (bits & OFFCORE_SNOOPS)
					  : bits != 0;
}

uint64_t family_select(const struct pmu_family *family, const struct pmu_event *event,
		       unsigned offcore)
{
	static const uint64_t rings[] = {
		[RINGS_USER] = EVTSEL_USR,
		[RINGS_KERNEL] = EVTSEL_OS,
		[RINGS_BOTH] = EVTSEL_USR | EVTSEL_OS,
	};
	bool through_offcore = event->kind == EVENT_OFFCORE;
	unsigned code = through_offcore ? family->offcore[offcore].code : event->code;
	unsigned umask = through_offcore ? family->offcore[offcore].umask : event->umask;
	bool amd = family->vendor == VENDOR_AMD;

	return msr_field(EVTSEL_EVENT, code) | msr_field(EVTSEL_EVENT_HIGH, amd ? code >> 8 : 0) |
	       msr_field(EVTSEL_UMASK, umask) | msr_field(EVTSEL_CMASK, event->cmask) |
	       msr_field(EVTSEL_EDGE, event->edge) | msr_field(EVTSEL_INV, event->invert) |
	       msr_field(EVTSEL_ANY, event->any_thread && !amd) | rings[event->rings] | EVTSEL_EN;
}

uint32_t family_counter_msr(const struct pmu_family *family, unsigned index)
{
	return family->vendor == VENDOR_AMD ? AMD_PERF_CTR0 + 2 * index : IA32_PMC0 + index;
}

uint32_t family_select_msr(const struct pmu_family *family, unsigned index)
{
	return family->vendor == VENDOR_AMD ? AMD_PERF_CTL0 + 2 * index : IA32_PERFEVTSEL0 + index;
}
