/* What the bits mean on Alder Lake's E-cores. From Intel's list for Gracemont, and Linux. */
#include "msr/sim/events_intel.h"

/* clang-format off */
static const struct rule gracemont_rules[] = {
	ARCHITECTURAL_RULES,
	{ 0x08, 0x02, BIT(LOAD_WALK_4K) },
	{ 0x08, 0x04, BIT(LOAD_WALK_2M) },
	{ 0x49, 0x02, BIT(STORE_WALK_4K) },
	{ 0x49, 0x04, BIT(STORE_WALK_2M) },
	{ 0x2e, 0x41, L1_REQUESTS, LLC_MISS },
	{ 0x2e, 0x4e, L1_REQUESTS, L3_HIT },
	PERHAPS_AT_LLC(L2_PREFETCHES),
	{ 0xc4, 0x7e, CONDITIONAL, .unless = 0x81 },
	{ 0xc4, 0xc0, TAKEN, .unless = 0x3f },
	{ 0xd0, 0x21, BIT(LOCKED) },
	{ 0xd0, 0x41, BIT(SPLIT_LOAD) },
	{ 0xd0, 0x42, BIT(SPLIT_STORE) },
	{ 0xd0, 0x81, ALL_LOADS },
	{ 0xd0, 0x82, ALL_STORES },
	{ 0xd1, 0x01, BIT(LOAD), BIT(L1) },
	{ 0xd1, 0x02, BIT(LOAD), BIT(L2) },
	{ 0xd1, 0x04, BIT(LOAD), L3_UNSNOOPED | BIT(L3_SNOOP_MISS) },
	{ 0xd1, 0x04, BIT(LOAD), L3_HIT, .without = NARROW_MISS_EVENTS },
	{ 0xd1, 0x08, BIT(LOAD), L1_MISS },
	{ 0xd1, 0x08, BIT(LOAD), BIT(FILL_BUFFER), .with = WIDE_MISS_EVENTS },
	{ 0xd1, 0x10, BIT(LOAD), L2_MISS },
	{ 0xd1, 0x20, BIT(LOAD), BIT(PEER_DIRTY) },
	{ 0xd1, 0x80, BIT(LOAD), DRAM },
	{ 0xd2, 0x20, BIT(LOAD), LLC_MISS },
	{ 0xd2, 0x40, BIT(LOAD), BIT(PEER_CLEAN) },
	{ 0 },
};

/* The list gives bits 18 to 21 only together. */
static const struct response gracemont_responses[] = {
	{ BIT(19) | SNOOP_NEEDLESS, L3_UNSNOOPED },
	{ BIT(19) | SNOOP_MISS, BIT(L3_SNOOP_MISS) },
	{ BIT(19) | SNOOP_FORWARD, BIT(PEER_CLEAN) },
	{ BIT(18) | SNOOP_HITM, BIT(PEER_DIRTY) },
	{ BIT(26) | SNOOP_NEEDLESS, DRAM },
	{ 0 },
};

/* The list has no request bit for hardware prefetches, so those of the L1 are taken for reads. */
const struct core_pmu sim_gracemont_pmu = {
	.version = 5, .counters = 6, .fixed_counters = 3, .width = 48, .full_width_writes = true,
	.itom = true, .halves_wide = true, .select_valid = MSR_BITS(34, 0) & ~BIT(21),
	.rules = { gracemont_rules },
	.offcore = {
		.registers = 2, .sharers = 1, .codes = { 0x01b7, 0x02b7 },
		.valid = { 0x3fffffffff, 0x3fffffffff }, .any_response = true,
		.requests = { [LOAD] = 0x1, [TABLE_READ] = 0x1, [L1_PREFETCH] = 0x1, [STORE] = 0x2,
			      [STORE_ITOM] = 0x2, [CODE] = 0x4, [L2_WRITE_BACK] = 0x8,
			      [L2_PREFETCH] = 0x10, [L2_PREFETCH_RFO] = 0x20, [STORE_NT] = 0x800,
			      [SOFTWARE_PREFETCH] = 0x4000, [SOFTWARE_L2_PREFETCH] = 0x4000 },
		.responses = gracemont_responses,
	},
	.prefetch = { .msr = 0x1a4, .valid = 0x3d, .streamer = BIT(0), .next_line = BIT(2),
		      .stride = BIT(3), .firmware_llc = true },
};
/* clang-format on */
