/* What the bits mean on Knights Landing, whose last-level cache is the L2. */
#include "msr/sim/events_intel.h"

/* clang-format off */
static const struct rule knights_rules[] = {
	ARCHITECTURAL_RULES,
	{ 0x04, 0x01, BIT(LOAD), L1_MISS },
	{ 0x04, 0x02, BIT(LOAD), BIT(L2) },
	{ 0x04, 0x04, BIT(LOAD), L2_MISS },
	{ 0x04, 0x08, LOAD_WALKS },
	{ 0x04, 0x20, BIT(LOAD), BIT(NEAR_DIRTY) | BIT(FAR_DIRTY) },
	{ 0x04, 0x40, ALL_LOADS },
	{ 0x04, 0x80, ALL_STORES },
	{ 0xc4, 0x7e, CONDITIONAL, .unless = 0x81 },
	{ 0xc4, 0xfe, BIT(BRANCH_TAKEN_IF), .unless = 0x01 },
	{ 0x05, 0x01 | WITH_EDGE, LOAD_WALKS | STORE_WALKS },
	{ 0x2e, 0x41, L1_REQUESTS & ~BIT(L1_PREFETCH), L2_MISS },
	{ 0x2e, 0x41, BIT(L1_PREFETCH), L2_MISS, .without = NARROW_MISS_EVENTS },
	{ 0x2e, 0x41, FETCHES, L2_MISS, .with = WIDE_MISS_EVENTS },
	{ 0x2e, 0x4e, L1_REQUESTS, BIT(L2) },
	{ 0 },
};

static const struct response knights_responses[] = {
	{ BIT(26), BIT(L2) },
	{ BIT(19) | SNOOP_FORWARD, BIT(NEAR_CLEAN) },
	{ BIT(19) | SNOOP_HITM, BIT(NEAR_DIRTY) },
	{ BIT(22) | SNOOP_FORWARD, BIT(FAR_CLEAN) },
	{ BIT(22) | SNOOP_HITM, BIT(FAR_DIRTY) },
	{ BIT(21) | SNOOP_UNKNOWN, DRAM, BIT(OTHER_NODE) },
	{ BIT(22) | SNOOP_NEEDLESS, DRAM, BIT(OTHER_NODE_FAR) },
	{ BIT(23) | SNOOP_UNKNOWN, DRAM, BIT(OWN_NODE) },
	{ BIT(24) | SNOOP_NEEDLESS, DRAM, BIT(OWN_NODE_FAR) },
	{ 0 },
};

const struct core_pmu sim_knights_pmu = {
	.version = 3, .counters = 2, .fixed_counters = 3, .width = 40, .full_width_writes = true,
	.select_valid = MSR_BITS(31, 0),
	.rules = { knights_rules },
	.offcore = {
		.registers = 2, .sharers = 8, .codes = { 0x01b7, 0x02b7 },
		.valid = { 0x799ffbb6e7, 0x399ffbffe7 }, .any_response = true,
		/* Bit 15 is any request. */
		.requests = { [LOAD] = 0x8001, [TABLE_READ] = 0x8001, [STORE] = 0x8002,
			      [CODE] = 0x8004, [L2_PREFETCH] = 0x8020, [L2_PREFETCH_RFO] = 0x8020,
			      [STORE_NT] = 0x8800, [L1_PREFETCH] = 0xa000 },
		.responses = knights_responses,
	},
	.prefetch = { .msr = 0x1a4, .valid = 0x3, .stride = BIT(0), .streamer = BIT(1) },
};
/* clang-format on */
