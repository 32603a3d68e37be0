/* What the bits mean on Zen cores. Source: Linux's amdzen2, amdzen3 and amdzen5 event lists. */
#include "msr/sim/model.h"

/* Rows name only the columns that they need. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define DEMAND (BIT(LOAD) | BIT(STORE))
#define DATA_READS                                                                                 \
	(BIT(LOAD) | BIT(L1_PREFETCH) | BIT(SOFTWARE_PREFETCH) | BIT(SOFTWARE_L2_PREFETCH))
#define SOFTWARE_FILLS (BIT(SOFTWARE_PREFETCH) | BIT(SOFTWARE_RFO))
#define OTHER_CCX      (NEAR_CACHE | FAR_CACHE)
#define OFF_NODE       (BIT(OTHER_NODE) | REMOTE)

/* clang-format off */
/* From Zen 5 on, bits 5 to 7 are a number that chooses the operands. */
#define FLOP_RULES(choice, not_chosen, forms)                                                      \
	{ 0x03, (choice) | 0x01, BIT(FLOP_ADD), forms, .unless = (not_chosen) },                   \
	{ 0x03, (choice) | 0x02, BIT(FLOP_MULTIPLY), forms, .unless = (not_chosen) },              \
	{ 0x03, (choice) | 0x04, BIT(FLOP_DIVIDE), forms, .unless = (not_chosen) },                \
	{ 0x03, (choice) | 0x08, BIT(FLOP_FMA), forms, .unless = (not_chosen) }

#define BEFORE_ZEN4_RULES                                                                          \
	FLOP_RULES(0, 0, 0),                                                                       \
	{ 0x25, 0x02, BIT(LOCKED) },                                                               \
	{ 0x40, 0x00, ALL_LOADS | ALL_STORES | PREFETCH_INSTRUCTIONS }

#define MISALIGNED_RULES { 0x47, 0x01, BIT(SPLIT_LOAD) }, { 0x47, 0x02, BIT(PAGE_SPLIT_LOAD) }

static const struct rule zen_common[] = {
	{ 0x29, 0x01, BIT(RETIRED_LOAD) },
	{ 0x29, 0x02, BIT(RETIRED_STORE) },
	{ 0x29, 0x04, BIT(LOCKED) },
	{ 0x45, 0x01, BIT(LOAD_STLB_HIT_4K) | BIT(STORE_STLB_HIT_4K) },
	{ 0x45, 0x04, BIT(LOAD_STLB_HIT_2M) | BIT(STORE_STLB_HIT_2M) },
	{ 0x45, 0x10, BIT(LOAD_WALK_4K) | BIT(STORE_WALK_4K) },
	{ 0x45, 0x40, BIT(LOAD_WALK_2M) | BIT(STORE_WALK_2M) },
	{ 0x4b, 0x01, BIT(RETIRED_T0) | BIT(RETIRED_T1) | BIT(RETIRED_T2) },
	{ 0x4b, 0x02, BIT(RETIRED_PREFETCHW) },
	{ 0x4b, 0x04, BIT(RETIRED_NTA) },
	{ 0x60, 0x02, L2_PREFETCHES },
	{ 0x60, 0x10, BIT(CODE) },
	{ 0x60, 0x40, BIT(STORE) | BIT(SOFTWARE_RFO), L1_MISS },
	{ 0x60, 0x80, DATA_READS, L1_MISS },
	{ 0x64, 0x01, BIT(CODE), L2_MISS },
	{ 0x64, 0x08, DATA_READS | BIT(STORE), L2_MISS },
	{ 0x64, 0x10, BIT(STORE), BIT(L2) },
	{ 0x64, 0x40, DATA_READS, BIT(L2) },
	{ 0x71, 0x01, L2_PREFETCHES, L3_HIT },
	{ 0x72, 0x01, L2_PREFETCHES, LLC_MISS },
	{ 0x76, 0x00, BIT(CYCLE) },
	{ 0xc0, 0x00, BIT(INSTRUCTION) },
	{ 0xc2, 0x00, CONDITIONAL | BIT(BRANCH_ALWAYS) },
	{ 0xc3, 0x00, BIT(MISPREDICTION) },
	{ 0xc4, 0x00, TAKEN },
	{ 0xd1, 0x00, CONDITIONAL },
	{ 0 },
};

/* Before Zen 4 the lists do not say whether 0x71 and 0x72 see the L1's prefetches too. */
#define L1_PREFETCHES_AT_L2(...)                                                                   \
	{ 0x71, 0x20, BIT(L1_PREFETCH), L3_HIT, __VA_ARGS__ },                                     \
	{ 0x72, 0x20, BIT(L1_PREFETCH), LLC_MISS, __VA_ARGS__ }

/* Zen 2 goes by the die of the address, and all the quadrants of a socket are on its I/O die. */
#define ZEN2_HOMES(code, kinds, local, remote, habit)                                              \
	{ code, 0x02, kinds, OTHER_CCX, local, habit },                                            \
	{ code, 0x08, kinds, DRAM, local, habit },                                                 \
	{ code, 0x10, kinds, OTHER_CCX, remote, habit },                                           \
	{ code, 0x40, kinds, DRAM, remote, habit }

#define ZEN2_FILLS(code, kinds)                                                                    \
	{ code, 0x01, kinds, BIT(L2) },                                                            \
	{ code, 0x02, kinds, L3_HIT },                                                             \
	ZEN2_HOMES(code, kinds, LOCAL, REMOTE, .without = OTHER_NODE_RELABELLED),                  \
	ZEN2_HOMES(code, kinds, BIT(OWN_NODE), OFF_NODE, .with = OTHER_NODE_RELABELLED)

static const struct rule zen2_rules[] = {
	BEFORE_ZEN4_RULES,
	{ 0x47, 0x00, BIT(SPLIT_LOAD) | BIT(SPLIT_STORE) },
	ZEN2_FILLS(0x59, SOFTWARE_FILLS),
	ZEN2_FILLS(0x43, DEMAND),
	ZEN2_FILLS(0x5a, BIT(L1_PREFETCH)),
	L1_PREFETCHES_AT_L2(.with = WIDE_MISS_EVENTS),
	{ 0 },
};

/* Zen 3 goes by the cache that answered. */
#define ZEN3_FILLS(code, kinds)                                                                    \
	{ code, 0x01, kinds, BIT(L2) },                                                            \
	{ code, 0x02, kinds, L3_HIT },                                                             \
	{ code, 0x04, kinds, NEAR_CACHE },                                                         \
	{ code, 0x08, kinds, DRAM, LOCAL },                                                        \
	{ code, 0x10, kinds, FAR_CACHE },                                                          \
	{ code, 0x40, kinds, DRAM, REMOTE }

static const struct rule zen3_rules[] = {
	BEFORE_ZEN4_RULES,
	MISALIGNED_RULES,
	ZEN3_FILLS(0x59, SOFTWARE_FILLS),
	ZEN3_FILLS(0x43, DEMAND),
	ZEN3_FILLS(0x44, DEMAND | BIT(L1_PREFETCH) | SOFTWARE_FILLS),
	ZEN3_FILLS(0x5a, BIT(L1_PREFETCH)),
	L1_PREFETCHES_AT_L2(.with = WIDE_MISS_EVENTS),
	{ 0 },
};

/* Zen 5 goes by the NUMA node of the address. */
#define ZEN5_L2_FILLS(code, kinds)                                                                 \
	{ code, 0x02, kinds, L3_HIT },                                                             \
	{ code, 0x04, kinds, OTHER_CCX, BIT(OWN_NODE) },                                           \
	{ code, 0x08, kinds, DRAM, BIT(OWN_NODE) },                                                \
	{ code, 0x10, kinds, OTHER_CCX, OFF_NODE },                                                \
	{ code, 0x40, kinds, DRAM, OFF_NODE }

#define ZEN5_FILLS(code, kinds) { code, 0x01, kinds, BIT(L2) }, ZEN5_L2_FILLS(code, kinds)

static const struct rule zen5_rules[] = {
	FLOP_RULES(0x00, 0xe0, 0),
	FLOP_RULES(0x40, 0xa0, BIT(SCALAR_SINGLE)),
	FLOP_RULES(0x60, 0x80, PACKED_SINGLE),
	FLOP_RULES(0x80, 0x60, BIT(SCALAR_DOUBLE)),
	FLOP_RULES(0xa0, 0x40, PACKED_DOUBLE),
	MISALIGNED_RULES,
	{ 0x25, 0x1f, BIT(LOCKED) },
	ZEN5_FILLS(0x59, SOFTWARE_FILLS),
	ZEN5_FILLS(0x43, DEMAND),
	ZEN5_FILLS(0x44, DEMAND | BIT(L1_PREFETCH) | SOFTWARE_FILLS),
	ZEN5_FILLS(0x5a, BIT(L1_PREFETCH)),
	ZEN5_L2_FILLS(0x165, FETCHES),
	L1_PREFETCHES_AT_L2(),
	{ 0 },
};

#define ZEN_CORE                                                                                   \
	.amd = true, .counters = 6, .width = 48,                                                   \
	.select_valid = (MSR_BITS(35, 0) & ~(BIT(19) | BIT(21))) | MSR_BITS(41, 40)

/* Bit 2 belongs to the region prefetcher, which is not modelled. */
#define ZEN_PREFETCHERS                                                                            \
	.next_line = BIT(0), .stride = BIT(1), .streamer = BIT(3), .adjacent = BIT(5)

const struct core_pmu sim_zen2_pmu = {
	ZEN_CORE, .rules = { zen_common, zen2_rules }, .prefetch = { ZEN_PREFETCHERS },
};

const struct core_pmu sim_zen3_pmu = {
	ZEN_CORE, .rules = { zen_common, zen3_rules },
	.prefetch = { ZEN_PREFETCHERS, .msr = 0xc0000108, .valid = 0x2f },
};

/* Bits 6 to 9 of the control choose how aggressive the prefetchers are. */
const struct core_pmu sim_zen5_pmu = {
	ZEN_CORE, .version = 2, .rules = { zen_common, zen5_rules },
	.prefetch = { ZEN_PREFETCHERS, .msr = 0xc0000108, .valid = 0x3ef },
};
/* clang-format on */
