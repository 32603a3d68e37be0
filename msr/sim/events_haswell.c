/* What the bits mean from Haswell on, where an answer has a supplier bit and a snoop bit. */
#include "msr/sim/events_intel.h"

/* clang-format off */
#define HIT_M	      BIT(18)
#define HIT_E	      BIT(19)
#define HIT_S	      BIT(20)
#define OTHER_CLUSTER BIT(27)
#define ONE_HOP	      BIT(28)

#define DRAM_RESPONSES(supplier, places)                                                           \
	{ (supplier) | SNOOP_NEEDLESS, BIT(DRAM_UNSNOOPED), places },                              \
	{ (supplier) | SNOOP_MISS, BIT(DRAM_SNOOP_MISS), places },                                 \
	{ (supplier) | SNOOP_HIT, BIT(DRAM_SNOOP_HIT), places }

/* An inclusive L3 has the data of a clean peer; beside a victim L3 the peer forwards it. */
#define CACHE_RESPONSES(clean_peer)                                                                \
	{ HIT_E | SNOOP_NEEDLESS, BIT(L3_EXCLUSIVE) },                                             \
	{ HIT_S | SNOOP_NEEDLESS, BIT(L3_SHARED) },                                                \
	{ HIT_M | SNOOP_NEEDLESS, BIT(L3_MODIFIED) },                                              \
	{ HIT_E | SNOOP_MISS, BIT(L3_SNOOP_MISS) },                                                \
	{ HIT_E | (clean_peer), BIT(PEER_CLEAN) },                                                 \
	{ HIT_M | SNOOP_HITM, BIT(PEER_DIRTY) },                                                   \
	{ ONE_HOP | SNOOP_FORWARD, BIT(FAR_CLEAN) },                                               \
	{ ONE_HOP | SNOOP_HITM, BIT(FAR_DIRTY) }

/* These two groups move between event codes. */
#define WALK_RULES(loads, stores)                                                                  \
	{ loads, 0x02, BIT(LOAD_WALK_4K) },                                                        \
	{ loads, 0x04, BIT(LOAD_WALK_2M) },                                                        \
	{ stores, 0x02, BIT(STORE_WALK_4K) },                                                      \
	{ stores, 0x04, BIT(STORE_WALK_2M) }

#define REQUEST_RULES(code)                                                                        \
	{ code, 0x01, L1_READS, L2_MISS },                                                         \
	{ code, 0x02, BIT(CODE), L2_MISS },                                                        \
	{ code, 0x04, CACHED_STORES, L2_MISS },                                                    \
	{ code, 0x08, L1_READS | BIT(L2_PREFETCH), L2_MISS }

#define PREFETCH_INSTRUCTION_RULES(code)                                                           \
	{ code, 0x01, BIT(RETIRED_NTA) },                                                          \
	{ code, 0x02, BIT(RETIRED_T0) },                                                           \
	{ code, 0x04, BIT(RETIRED_T1) | BIT(RETIRED_T2) },                                         \
	{ code, 0x08, BIT(RETIRED_PREFETCHW) }

/* Beside a victim L3. What is not silent goes there, clean or dirty. */
#define EVICTION_RULES(lines_out, transactions)                                                    \
	{ lines_out, 0x01, BIT(L2_DROP) },                                                         \
	{ lines_out, 0x02, BIT(L2_WRITE_BACK) | BIT(L2_CLEAN_VICTIM) },                            \
	{ transactions, 0x40, BIT(L2_WRITE_BACK) | BIT(L2_CLEAN_VICTIM) }

#define FP_RULE(umask, form) { 0xc7, umask, BIT(FP_OPERATION), BIT(form) }
#define FP_RULES                                                                                   \
	FP_RULE(0x01, SCALAR_DOUBLE), FP_RULE(0x02, SCALAR_SINGLE),                                \
	FP_RULE(0x04, DOUBLE_128), FP_RULE(0x08, SINGLE_128),                                      \
	FP_RULE(0x10, DOUBLE_256), FP_RULE(0x20, SINGLE_256)

static const struct rule haswell_common[] = {
	ARCHITECTURAL_RULES,
	{ 0x24, 0x21, L1_READS | BIT(SOFTWARE_L2_PREFETCH), L2_MISS },
	{ 0x24, 0x22, CACHED_STORES | BIT(SOFTWARE_RFO), L2_MISS },
	{ 0x24, 0x24, BIT(CODE), L2_MISS },
	{ 0x24, 0x30, L2_PREFETCHES, L2_MISS },
	{ 0x24, 0x41, L1_READS | BIT(SOFTWARE_L2_PREFETCH), BIT(L2) },
	{ 0x24, 0x42, BIT(STORE) | BIT(SOFTWARE_RFO), BIT(L2) },
	{ 0x51, 0x01, L1_FILLS, L1_MISS },
	{ 0x51, 0x04, BIT(L1_WRITE_BACK) },
	{ 0xc4, 0x10, BIT(BRANCH_NOT_TAKEN_IF) },
	{ 0xc4, 0x20, TAKEN },
	{ 0xd0, 0x11, LOAD_WALKS },
	{ 0xd0, 0x12, STORE_WALKS },
	{ 0xd0, 0x21, BIT(LOCKED) },
	{ 0xd0, 0x41, BIT(SPLIT_LOAD) },
	{ 0xd0, 0x42, BIT(SPLIT_STORE) },
	{ 0xd0, 0x81, ALL_LOADS | PREFETCH_INSTRUCTIONS },
	{ 0xd0, 0x82, ALL_STORES },
	{ 0xd1, 0x01, BIT(LOAD), BIT(L1) },
	{ 0xd1, 0x02, BIT(LOAD), BIT(L2) },
	{ 0xd1, 0x08, BIT(LOAD), L1_MISS },
	{ 0xd1, 0x10, BIT(LOAD), L2_MISS },
	{ 0xd1, 0x20, BIT(LOAD), LLC_MISS },
	{ 0xd1, 0x40, BIT(LOAD), BIT(FILL_BUFFER) },
	{ 0xd2, 0x01, BIT(LOAD), BIT(L3_SNOOP_MISS) },
	{ 0xd2, 0x02, BIT(LOAD), BIT(PEER_CLEAN) },
	{ 0xd2, 0x04, BIT(LOAD), BIT(PEER_DIRTY) },
	{ 0xd2, 0x08, BIT(LOAD), L3_UNSNOOPED },
	{ 0xd3, 0x01, BIT(LOAD), DRAM, LOCAL },
	{ 0 },
};

static const struct rule haswell_rules[] = {
	WALK_RULES(0x08, 0x49),
	REQUEST_RULES(0xb0),
	{ 0x08, 0x01, LOAD_WALKS },
	{ 0x49, 0x01, STORE_WALKS },
	{ 0x2e, 0x41, L1_REQUESTS, LLC_MISS },
	{ 0x2e, 0x4e, L1_REQUESTS, L3_HIT },
	{ 0xd1, 0x04, BIT(LOAD), L3_UNSNOOPED },
	{ 0xd3, 0x04, BIT(LOAD), DRAM, REMOTE },
	{ 0xd3, 0x10, BIT(LOAD), BIT(FAR_DIRTY) },
	{ 0xd3, 0x20, BIT(LOAD), BIT(FAR_CLEAN) },
	{ 0x08, 0x20, BIT(LOAD_STLB_HIT_4K) },
	{ 0x08, 0x40, BIT(LOAD_STLB_HIT_2M) },
	{ 0x49, 0x20, BIT(STORE_STLB_HIT_4K) },
	{ 0x49, 0x40, BIT(STORE_STLB_HIT_2M) },
	{ 0xc4, 0x01, CONDITIONAL },
	{ 0xc5, 0x01, BIT(MISPREDICTION) },
	{ 0xf0, 0x10, BIT(L1_WRITE_BACK) },
	{ 0xf0, 0x40, BIT(L2_WRITE_BACK) },
	{ 0xf1, 0x04, FETCHES, L2_MISS },
	{ 0xf2, 0x05, BIT(L2_DROP) },
	{ 0xf2, 0x06, BIT(L2_WRITE_BACK) },
	{ 0 },
};

static const struct rule haswell_only[] = { PERHAPS_AT_LLC(L2_PREFETCHES), { 0 } };

static const struct rule broadwell_only[] = {
	FP_RULES,
	{ 0xb0, 0x80, FETCHES | BIT(STORE_NT) | BIT(L2_WRITE_BACK), L2_MISS },
	{ 0 },
};

#define SKYLAKE_RULES                                                                              \
	FP_RULES, FP_RULE(0x40, DOUBLE_512), FP_RULE(0x80, SINGLE_512),                            \
	{ 0x2e, 0x41, FETCHES, LLC_MISS },                                                         \
	{ 0x2e, 0x4e, FETCHES, L3_HIT },                                                           \
	{ 0xd1, 0x04, BIT(LOAD), L3_HIT },                                                         \
	{ 0xd3, 0x02, BIT(LOAD), DRAM, REMOTE },                                                   \
	{ 0xd3, 0x04, BIT(LOAD), BIT(NEAR_DIRTY) | BIT(FAR_DIRTY) },                               \
	{ 0xd3, 0x08, BIT(LOAD), BIT(NEAR_CLEAN) | BIT(FAR_CLEAN) }

static const struct rule skylake_rules[] = {
	SKYLAKE_RULES,
	PERHAPS_AT_LLC(L3_PREFETCHES),
	WALK_RULES(0x08, 0x49),
	REQUEST_RULES(0xb0),
	{ 0x08, 0x01, LOAD_WALKS },
	{ 0x49, 0x01, STORE_WALKS },
	{ 0xb0, 0x10, DEMAND_READS, LLC_MISS },
	{ 0xb0, 0x80, FETCHES | BIT(STORE_NT) | BIT(L2_WRITE_BACK), L2_MISS },
	PREFETCH_INSTRUCTION_RULES(0x32),
	EVICTION_RULES(0xf2, 0xf0),
	{ 0x08, 0x20, LOAD_STLB_HITS },
	{ 0x49, 0x20, STORE_STLB_HITS },
	{ 0xc4, 0x01, CONDITIONAL },
	{ 0xc5, 0x01, BIT(MISPREDICTION) },
	{ 0xf1, 0x1f, FETCHES, L2_MISS },
	{ 0x83, 0x02, BIT(CODE), L1_MISS },
	{ 0 },
};

static const struct rule sapphire_rules[] = {
	SKYLAKE_RULES,
	PERHAPS_AT_LLC(BIT(STORE_ITOM)),
	WALK_RULES(0x12, 0x13),
	REQUEST_RULES(0x21),
	{ 0x21, 0x10, DEMAND_READS, LLC_MISS },
	{ 0x21, 0x80, FETCHES | BIT(STORE_ITOM) | BIT(STORE_NT) | BIT(L2_WRITE_BACK), L2_MISS },
	{ 0x51, 0x20, BIT(L1_PREFETCH), L1_MISS },
	PREFETCH_INSTRUCTION_RULES(0x40),
	EVICTION_RULES(0x26, 0x23),
	{ 0x12, 0x20, LOAD_STLB_HITS },
	{ 0x13, 0x20, STORE_STLB_HITS },
	{ 0xc4, 0x01, BIT(BRANCH_TAKEN_IF) },
	{ 0xc5, 0x11, BIT(MISPREDICTION) },
	{ 0x25, 0x1f, FETCHES | BIT(STORE_ITOM), L2_MISS },
	{ 0 },
};

static const struct response haswell_responses[] = {
	CACHE_RESPONSES(SNOOP_HIT),
	DRAM_RESPONSES(BIT(22), LOCAL),
	DRAM_RESPONSES(ONE_HOP, REMOTE),
	{ 0 },
};

static const struct response broadwell_responses[] = {
	CACHE_RESPONSES(SNOOP_HIT),
	DRAM_RESPONSES(BIT(26), LOCAL),
	DRAM_RESPONSES(ONE_HOP, REMOTE),
	{ 0 },
};

static const struct response skylake_responses[] = {
	CACHE_RESPONSES(SNOOP_FORWARD),
	DRAM_RESPONSES(BIT(26), LOCAL),
	DRAM_RESPONSES(ONE_HOP, REMOTE),
	{ 0 },
};

/* From Ice Lake on, the answer to these tells nothing of the snoop, nor of the cluster. */
#define UNREPORTED (BIT(STORE_NT) | BIT(STORE_ITOM) | L3_PREFETCHES)

#define SAPPHIRE_RESPONSES                                                                         \
	{ BIT(26) | SNOOP_UNKNOWN, LLC_MISS, LOCAL, UNREPORTED },                                  \
	{ ONE_HOP | SNOOP_UNKNOWN, LLC_MISS, REMOTE, UNREPORTED },                                 \
	CACHE_RESPONSES(SNOOP_FORWARD),                                                            \
	{ OTHER_CLUSTER | SNOOP_FORWARD, BIT(NEAR_CLEAN) },                                        \
	{ OTHER_CLUSTER | SNOOP_HITM, BIT(NEAR_DIRTY) },                                           \
	DRAM_RESPONSES(BIT(26), BIT(OWN_NODE)),                                                    \
	DRAM_RESPONSES(OTHER_CLUSTER, BIT(OTHER_NODE)),                                            \
	DRAM_RESPONSES(ONE_HOP, REMOTE)

static const struct response sapphire_responses[] = { SAPPHIRE_RESPONSES, { 0 } };

/* Intel withdrew SNC_DRAM here, so another cluster's DRAM may well answer as local. */
static const struct response granite_responses[] = {
	{ BIT(26) | SNOOP_NEEDLESS, DRAM, BIT(OTHER_NODE), FETCHES, OTHER_NODE_RELABELLED },
	SAPPHIRE_RESPONSES,
	{ 0 },
};

/* Alder Lake's list has DRAM answer with either of two snoop bits. */
static const struct response golden_cove_responses[] = {
	{ BIT(26) | SNOOP_UNKNOWN, DRAM, .with = OTHER_NODE_RELABELLED },
	{ BIT(26) | SNOOP_NEEDLESS, DRAM },
	CACHE_RESPONSES(SNOOP_FORWARD),
	{ 0 },
};

/* With SMT off there are eight counters. Linux knows only part of what needs the first four. */
static const struct constraint smt_off_constraints[] = {
	{ 0xb7, 0xb7, 0x0f }, { 0xbb, 0xbb, 0x0f }, { 0xd0, 0xd3, 0x0f }, { 0 },
};
static const struct constraint smt_off_linux_constraints[] = { { 0xd0, 0xd2, 0x0f }, { 0 } };

static const struct constraint sapphire_constraints[] = {
	{ 0x2e, 0x2e, 0xff },
	{ 0x3c, 0x3c, 0xff },
	{ 0x00, 0x8f, 0x0f },
	{ 0xd0, 0xdf, 0x0f },
	{ 0 },
};

/* BDM100 and BDE70; SKL057. */
static const struct erratum broadwell_errata[] = {
	{ 0xd1, 0x24 }, { 0xd2, 0xff }, { 0xd3, 0xff }, { 0 },
};
static const struct erratum skylake_errata[] = { { 0x2e, 0xff }, { 0 } };

#define SMT_OFF                                                                                    \
	.counters = 8, .constraints = smt_off_constraints,                                         \
	.linux_constraints = smt_off_linux_constraints

#define HASWELL_CORE(answers)                                                                      \
	.version = 3, .fixed_counters = 3, .width = 48, .full_width_writes = true,                 \
	.select_valid = MSR_BITS(33, 0),                                                           \
	.offcore = {                                                                               \
		.registers = 2, .sharers = 1, .codes = { 0x01b7, 0x01bb },                         \
		.valid = { 0x3fffff8fff, 0x3fffff8fff }, .any_response = true,                     \
		.requests = { [LOAD] = 0x1, [TABLE_READ] = 0x1, [L1_PREFETCH] = 0x1,               \
			      [STORE] = 0x2, [CODE] = 0x4, [L2_WRITE_BACK] = 0x8,                  \
			      [L2_PREFETCH] = 0x10, [L2_PREFETCH_RFO] = 0x20, [STORE_NT] = 0x800 },\
		.responses = (answers),                                                            \
	},                                                                                         \
	.prefetch = { BIG_CORE_PREFETCHERS, .valid = 0xf }

const struct core_pmu sim_haswell_pmu = {
	HASWELL_CORE(haswell_responses), .counters = 4, .leaks_to_sibling = true,
	.rules = { haswell_common, haswell_rules, haswell_only },
};

const struct core_pmu sim_broadwell_pmu = {
	HASWELL_CORE(broadwell_responses), SMT_OFF, .kernel_only_counters = 0xf0,
	.rules = { haswell_common, haswell_rules, broadwell_only }, .errata = broadwell_errata,
};

#define SKYLAKE_REQUESTS                                                                           \
	[LOAD] = 0x1, [TABLE_READ] = 0x1, [STORE] = 0x2, [CODE] = 0x4, [L2_PREFETCH] = 0x10,       \
	[L2_PREFETCH_RFO] = 0x20, [L3_PREFETCH] = 0x80, [L3_PREFETCH_RFO] = 0x100,                 \
	[L1_PREFETCH] = 0x400

#define SKYLAKE_CORE                                                                               \
	.version = 4, .fixed_counters = 3, .width = 48, .full_width_writes = true,                 \
	.select_valid = MSR_BITS(33, 0),                                                           \
	.rules = { haswell_common, skylake_rules }, .errata = skylake_errata,                      \
	.offcore = {                                                                               \
		.registers = 2, .sharers = 1, .codes = { 0x01b7, 0x01bb },                         \
		.valid = { 0x3fffff8fff, 0x3fffff8fff }, .any_response = true,                     \
		.requests = { SKYLAKE_REQUESTS, [STORE_NT] = 0x8000 },                             \
		.responses = skylake_responses,                                                    \
	},                                                                                         \
	.prefetch = { BIG_CORE_PREFETCHERS, .valid = 0xf, .firmware_llc = true }

const struct core_pmu sim_skylake_pmu = { SKYLAKE_CORE, .counters = 4 };
const struct core_pmu sim_cascade_pmu = { SKYLAKE_CORE, SMT_OFF };

#define SAPPHIRE_CORE(answers)                                                                     \
	.version = 5, .counters = 8, .fixed_counters = 4, .width = 48, .full_width_writes = true,  \
	.itom = true, .select_valid = MSR_BITS(34, 0) & ~BIT(21),                                  \
	.rules = { haswell_common, sapphire_rules },                                               \
	.constraints = sapphire_constraints, .linux_constraints = sapphire_constraints,            \
	.offcore = {                                                                               \
		.registers = 2, .sharers = 1, .codes = { 0x012a, 0x012b },                         \
		.valid = { 0x3fffffffff, 0x3fffffffff }, .any_response = true,                     \
		.requests = { SKYLAKE_REQUESTS, [STORE_ITOM] = 0x2, [L2_WRITE_BACK] = 0x8,         \
			      [STORE_NT] = 0x800 },                                                \
		.responses = (answers),                                                            \
	}

/* Bits 5 and 7 belong to prefetchers that are not modelled. */
const struct core_pmu sim_sapphire_pmu = {
	SAPPHIRE_CORE(sapphire_responses),
	.prefetch = { BIG_CORE_PREFETCHERS, .valid = 0x2f, .firmware_llc = true },
};

const struct core_pmu sim_golden_cove_pmu = {
	SAPPHIRE_CORE(golden_cove_responses),
	.prefetch = { BIG_CORE_PREFETCHERS, .valid = 0x2f },
};

const struct core_pmu sim_granite_pmu = {
	SAPPHIRE_CORE(granite_responses),
	.prefetch = { BIG_CORE_PREFETCHERS, .llc_page = BIT(6), .valid = 0xef, .firmware_llc = true },
};
/* clang-format on */
