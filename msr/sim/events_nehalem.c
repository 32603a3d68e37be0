/* What the bits mean on Nehalem and Westmere. */
#include "msr/sim/events_intel.h"

/* clang-format off */
static const struct rule nehalem_common[] = {
	ARCHITECTURAL_RULES,
	{ 0x08, 0x01, LOAD_WALKS },
	{ 0x08, 0x02, LOAD_WALKS },
	{ 0x08, 0x10, LOAD_STLB_HITS },
	{ 0x0b, 0x01, ALL_LOADS },
	{ 0x0b, 0x02, ALL_STORES },
	{ 0x10, 0x10, BIT(FP_OPERATION), PACKED_DOUBLE | PACKED_SINGLE },
	{ 0x10, 0x20, BIT(FP_OPERATION), BIT(SCALAR_DOUBLE) | BIT(SCALAR_SINGLE) },
	{ 0x10, 0x40, BIT(FP_OPERATION), PACKED_SINGLE | BIT(SCALAR_SINGLE) },
	{ 0x10, 0x80, BIT(FP_OPERATION), PACKED_DOUBLE | BIT(SCALAR_DOUBLE) },
	{ 0x0c, 0x01, STORE_WALKS },
	{ 0x24, 0x01, L1_READS, BIT(L2) },
	{ 0x24, 0x02, L1_READS, L2_MISS },
	{ 0x24, 0x04, BIT(STORE), BIT(L2) },
	{ 0x24, 0x08, BIT(STORE), L2_MISS },
	{ 0x24, 0x20, BIT(CODE), L2_MISS },
	{ 0x24, 0x80, L2_PREFETCHES, L2_MISS },
	{ 0x2e, 0x41, L1_REQUESTS, LLC_MISS },
	{ 0x2e, 0x4e, L1_REQUESTS, L3_HIT },
	{ 0x49, 0x01, LOAD_WALKS | STORE_WALKS },
	{ 0x49, 0x02, LOAD_WALKS | STORE_WALKS },
	{ 0x4e, 0x01, BIT(L1_PREFETCH) },
	{ 0x4e, 0x02, BIT(L1_PREFETCH), L1_MISS },
	{ 0x51, 0x01, L1_FILLS, L1_MISS },
	{ 0x51, 0x02, BIT(STORE), L1_MISS },
	{ 0x51, 0x04, BIT(L1_WRITE_BACK) },
	{ 0x89, 0x7f, BIT(MISPREDICTION) },
	{ 0xc4, 0x01, CONDITIONAL },
	{ 0xc4, 0x04, CONDITIONAL | BIT(BRANCH_ALWAYS) },
	{ 0xc0, 0x01, BIT(INSTRUCTION) },
	{ 0xcb, 0x01, BIT(LOAD), BIT(L1) },
	{ 0xcb, 0x02, BIT(LOAD), BIT(L2) },
	{ 0xcb, 0x04, BIT(LOAD), L3_UNSNOOPED },
	{ 0xcb, 0x08, BIT(LOAD), L3_SNOOPED },
	{ 0xcb, 0x10, BIT(LOAD), LLC_MISS },
	{ 0xcb, 0x40, BIT(LOAD), BIT(FILL_BUFFER) },
	{ 0xcb, 0x80, LOAD_WALKS },
	{ 0x0f, 0x02, BIT(LOAD), BIT(PEER_DIRTY) },
	{ 0x0f, 0x10, BIT(LOAD), LLC_MISS, REMOTE },
	{ 0xf0, 0x10, BIT(L1_WRITE_BACK) },
	{ 0xf0, 0x40, BIT(L2_WRITE_BACK) },
	{ 0xf1, 0x04, FETCHES, L2_MISS },
	{ 0xf2, 0x01, BIT(L2_DROP) },
	{ 0xf2, 0x02, BIT(L2_WRITE_BACK) },
	{ 0 },
};

static const struct rule nehalem_rules[] = {
	{ 0x40, 0x0f, ALL_LOADS },
	{ 0x41, 0x0f, ALL_STORES },
	{ 0x42, 0x08, BIT(LOCKED) },
	{ 0x0f, 0x08, BIT(LOAD), BIT(FAR_CLEAN), LOCAL },
	{ 0x0f, 0x20, BIT(LOAD), DRAM | BIT(FAR_DIRTY), LOCAL },
	{ 0 },
};

static const struct rule westmere_rules[] = {
	PERHAPS_AT_LLC(L2_PREFETCHES),
	{ 0x08, 0x80, BIT(LOAD_WALK_2M) },
	{ 0x0f, 0x04, BIT(LOAD), BIT(FAR_DIRTY), LOCAL },
	{ 0x0f, 0x08, BIT(LOAD), DRAM | BIT(FAR_CLEAN), LOCAL },
	{ 0xb0, 0x01, L1_READS, L2_MISS },
	{ 0xb0, 0x02, BIT(CODE), L2_MISS },
	{ 0xb0, 0x04, BIT(STORE), L2_MISS },
	{ 0xb0, 0x08, FETCHES & ~RFOS, L2_MISS },
	{ 0xb0, 0x10, RFOS, L2_MISS },
	{ 0xc5, 0x04, BIT(MISPREDICTION) },
	{ 0 },
};

/* The two differ only in the bit that local DRAM sets. */
#define RESPONSES(local_dram)                                                                      \
	{ BIT(15), .kinds = BIT(FLUSH) },                                                          \
	{ BIT(8), L3_UNSNOOPED },                                                                  \
	{ BIT(10), BIT(PEER_DIRTY) },                                                              \
	{ BIT(9), L3_SNOOPED },                                                                    \
	{ BIT(11), BIT(FAR_DIRTY) },                                                               \
	{ BIT(13), LLC_MISS, REMOTE },                                                             \
	{ BIT(12), BIT(FAR_CLEAN) },                                                               \
	{ local_dram, DRAM }

#define REQUESTS                                                                                   \
	[LOAD] = 0x1, [TABLE_READ] = 0x1, [L1_PREFETCH] = 0x1, [STORE] = 0x2, [CODE] = 0x4,        \
	[L2_WRITE_BACK] = 0x8, [L2_PREFETCH] = 0x10, [L2_PREFETCH_RFO] = 0x20,                     \
	[STORE_NT] = 0x80, [FLUSH] = 0x80

static const struct response nehalem_responses[] = { RESPONSES(BIT(14)), { 0 } };
static const struct response westmere_responses[] = { RESPONSES(BIT(12)), { 0 } };

static const struct constraint nehalem_constraints[] = {
	{ 0x40, 0x43, 0x3 }, { 0x48, 0x48, 0x3 }, { 0x4e, 0x4e, 0x3 },
	{ 0x51, 0x51, 0x3 }, { 0x63, 0x63, 0x3 }, { 0 },
};

static const struct constraint westmere_constraints[] = {
	{ 0x51, 0x51, 0x3 }, { 0x63, 0x63, 0x3 }, { 0x60, 0x60, 0x1 }, { 0xb3, 0xb3, 0x1 }, { 0 },
};

const struct core_pmu sim_nehalem_pmu = {
	.version = 3, .counters = 4, .fixed_counters = 3, .width = 48, .needs_reset = true,
	.select_valid = MSR_BITS(31, 0),
	.rules = { nehalem_common, nehalem_rules },
	.constraints = nehalem_constraints, .linux_constraints = nehalem_constraints,
	.offcore = {
		.registers = 1, .sharers = 2, .codes = { 0x01b7 }, .valid = { 0xffff },
		.requests = { REQUESTS }, .responses = nehalem_responses,
	},
	.prefetch = { BIG_CORE_PREFETCHERS, .valid = 0xf },
};

const struct core_pmu sim_westmere_pmu = {
	.version = 3, .counters = 4, .fixed_counters = 3, .width = 48, .needs_reset = true,
	.select_valid = MSR_BITS(31, 0),
	.rules = { nehalem_common, westmere_rules },
	.constraints = westmere_constraints, .linux_constraints = westmere_constraints,
	.offcore = {
		.registers = 2, .sharers = 2, .codes = { 0x01b7, 0x01bb },
		.valid = { 0xffff, 0xffff },
		.requests = { REQUESTS }, .responses = westmere_responses,
	},
	.prefetch = { BIG_CORE_PREFETCHERS, .valid = 0xf },
};
/* clang-format on */
