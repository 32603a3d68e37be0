/*
 * What happens in the machine, before any counter looks at it. Each transaction has a kind, the
 * source that answered it and the place where its line is homed; an event is a rule over the three.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "msr/base/util.h"

enum kind {
	LOAD, /* of one line, and a demand read if it leaves the L1 */
	STORE,
	STORE_ITOM, /* takes a line that it will fill, without reading it */
	STORE_NT,
	CODE,
	TABLE_READ, /* by the page walker */
	L1_PREFETCH,
	L2_PREFETCH,
	L2_PREFETCH_RFO,
	L3_PREFETCH,
	L3_PREFETCH_RFO,
	SOFTWARE_PREFETCH,
	SOFTWARE_L2_PREFETCH,
	SOFTWARE_RFO,
	FLUSH,
	L2_WRITE_BACK,
	MEMORY_WRITE_BACK,
	DIRECTORY_UPDATE,
	/* The rest have neither source nor place. */
	LOAD_WALK_4K,
	LOAD_WALK_2M,
	STORE_WALK_4K,
	STORE_WALK_2M,
	LOAD_STLB_HIT_4K,
	LOAD_STLB_HIT_2M,
	STORE_STLB_HIT_4K,
	STORE_STLB_HIT_2M,
	L1_WRITE_BACK,
	L2_DROP,	 /* of a clean line */
	L2_CLEAN_VICTIM, /* which goes to the L3 */
	INSTRUCTION,
	CYCLE,
	RETIRED_LOAD,
	RETIRED_STORE,
	LOCKED, /* and neither of those */
	SPLIT_LOAD,
	SPLIT_STORE,
	PAGE_SPLIT_LOAD,
	RETIRED_T0, /* the prefetch instructions */
	RETIRED_T1,
	RETIRED_T2,
	RETIRED_NTA,
	RETIRED_PREFETCHW,
	BRANCH_TAKEN_IF,
	BRANCH_NOT_TAKEN_IF,
	BRANCH_ALWAYS,
	MISPREDICTION,
	/* These have the form of their operands in place of a source. */
	FP_OPERATION, /* an instruction, of which an FMA is two */
	FLOP_ADD,
	FLOP_MULTIPLY,
	FLOP_DIVIDE,
	FLOP_FMA,
	KIND_COUNT,
};

enum source {
	NO_SOURCE,
	L1,
	FILL_BUFFER,
	L2,
	L3_EXCLUSIVE, /* these three need no snoop */
	L3_SHARED,
	L3_MODIFIED,
	L3_SNOOP_MISS, /* the core that was snooped had dropped the line */
	PEER_CLEAN,    /* another core of this L3 */
	PEER_DIRTY,
	NEAR_CLEAN, /* another cluster or CCX of this package; a tile of this quadrant */
	NEAR_DIRTY,
	FAR_CLEAN, /* the other package; a tile of another quadrant */
	FAR_DIRTY,
	DRAM_UNSNOOPED,
	DRAM_SNOOP_MISS,
	DRAM_SNOOP_HIT, /* other caches hold shared copies, which are not forwarded */
	SCALAR_DOUBLE,
	SCALAR_SINGLE,
	DOUBLE_128,
	SINGLE_128,
	DOUBLE_256,
	SINGLE_256,
	DOUBLE_512,
	SINGLE_512,
	SOURCE_COUNT,
};

/* The home of a line, seen from the requester. It is told apart only on a last-level miss. */
enum place {
	OWN_NODE,
	OTHER_NODE, /* of this package */
	OTHER_PACKAGE,
	OWN_NODE_FAR, /* Knights Landing: a controller in another quadrant */
	OTHER_NODE_FAR,
	PLACE_COUNT,
};

enum transfer {
	TRANSFER_LOCAL_READ,
	TRANSFER_REMOTE_READ, /* for the other package */
	TRANSFER_WRITE,
	TRANSFER_PARTIAL_WRITE,
	TRANSFER_COUNT,
};

/* Where the sources leave two answers open, the other one. The seed chooses a set of these. */
enum habit {
	ITOM_STORES = 0x01,
	FIRMWARE_PREFETCH = 0x02,
	ERRATA_SHORTFALL = 0x04,
	OTHER_NODE_RELABELLED = 0x08,
	WIDE_MISS_EVENTS = 0x10,
	EARLY_WRITE_BACKS = 0x20,
	NARROW_MISS_EVENTS = 0x40,
	ALL_HABITS = 0x7f,
};

#define DEMAND_READS	      (BIT(LOAD) | BIT(TABLE_READ))
#define L1_READS	      (DEMAND_READS | BIT(L1_PREFETCH) | BIT(SOFTWARE_PREFETCH))
#define SOFTWARE	      (BIT(SOFTWARE_PREFETCH) | BIT(SOFTWARE_L2_PREFETCH) | BIT(SOFTWARE_RFO))
#define L1_REQUESTS	      (DEMAND_READS | BIT(L1_PREFETCH) | BIT(STORE) | BIT(CODE) | SOFTWARE)
#define L2_PREFETCHES	      (BIT(L2_PREFETCH) | BIT(L2_PREFETCH_RFO))
#define FETCHES		      (L1_REQUESTS | L2_PREFETCHES)
#define L3_PREFETCHES	      (BIT(L3_PREFETCH) | BIT(L3_PREFETCH_RFO))
#define HOME_READS	      (FETCHES | L3_PREFETCHES)
#define CACHED_STORES	      (BIT(STORE) | BIT(STORE_ITOM))
#define RFOS		      (CACHED_STORES | BIT(L2_PREFETCH_RFO) | BIT(SOFTWARE_RFO))
#define WRITES		      (BIT(MEMORY_WRITE_BACK) | BIT(STORE_NT))
#define STORES		      (CACHED_STORES | BIT(STORE_NT))
#define LOAD_WALKS	      (BIT(LOAD_WALK_4K) | BIT(LOAD_WALK_2M))
#define STORE_WALKS	      (BIT(STORE_WALK_4K) | BIT(STORE_WALK_2M))
#define L1_FILLS	      (L1_READS | CACHED_STORES | BIT(SOFTWARE_RFO))
#define ALL_LOADS	      (BIT(RETIRED_LOAD) | BIT(LOCKED))
#define ALL_STORES	      (BIT(RETIRED_STORE) | BIT(LOCKED))
#define LOAD_STLB_HITS	      (BIT(LOAD_STLB_HIT_4K) | BIT(LOAD_STLB_HIT_2M))
#define STORE_STLB_HITS	      (BIT(STORE_STLB_HIT_4K) | BIT(STORE_STLB_HIT_2M))
#define CONDITIONAL	      (BIT(BRANCH_TAKEN_IF) | BIT(BRANCH_NOT_TAKEN_IF))
#define TAKEN		      (BIT(BRANCH_TAKEN_IF) | BIT(BRANCH_ALWAYS))
#define PREFETCH_INSTRUCTIONS MSR_BITS(RETIRED_PREFETCHW, RETIRED_T0)

#define PACKED_DOUBLE (BIT(DOUBLE_128) | BIT(DOUBLE_256) | BIT(DOUBLE_512))
#define PACKED_SINGLE (BIT(SINGLE_128) | BIT(SINGLE_256) | BIT(SINGLE_512))

#define L3_UNSNOOPED (BIT(L3_EXCLUSIVE) | BIT(L3_SHARED) | BIT(L3_MODIFIED))
#define L3_SNOOPED   (BIT(L3_SNOOP_MISS) | BIT(PEER_CLEAN) | BIT(PEER_DIRTY))
#define L3_HIT	     (L3_UNSNOOPED | L3_SNOOPED)
#define NEAR_CACHE   (BIT(NEAR_CLEAN) | BIT(NEAR_DIRTY))
#define FAR_CACHE    (BIT(FAR_CLEAN) | BIT(FAR_DIRTY))
#define DRAM	     (BIT(DRAM_UNSNOOPED) | BIT(DRAM_SNOOP_MISS) | BIT(DRAM_SNOOP_HIT))
#define LLC_MISS     (NEAR_CACHE | FAR_CACHE | DRAM)
#define L2_MISS	     (L3_HIT | LLC_MISS)
#define L1_MISS	     (BIT(L2) | L2_MISS)

#define LOCAL  (BIT(OWN_NODE) | BIT(OTHER_NODE))
#define REMOTE BIT(OTHER_PACKAGE)

/* Sets of sources and places in the tables; one that is left out means any. */
static inline bool admits(uint64_t set, unsigned member)
{
	return !set || (set & BIT(member));
}

/* Which uncore box sees a transaction. */
enum viewpoint {
	AT_REQUESTER,
	AT_HOME,
	AT_CONTROLLER, /* at home too, and standing in for the memory channel of its number */
	AT_FORWARDER,
	AT_CHANNEL, /* `kinds` is a set of transfers on the box's channel number `channel` */
};

/*
 * The event counts these transactions whenever its unit mask has all the bits of `umask`, so that
 * masks combine by OR. A zero `umask` asks for zero. Tables end with a rule that has no kinds.
 */
struct rule {
	uint16_t event, umask;
	uint64_t kinds;
	uint32_t sources, places;
	enum viewpoint viewpoint;
	unsigned channel;
	uint32_t filter_mask, filter; /* what the box's filter must hold */
	uint8_t unless;		      /* unit-mask bits that rule it out */
	uint8_t with, without;	      /* habits that the machine must have, and must not */
};

/* In a rule's `umask`: the select must have edge detection on. */
#define WITH_EDGE 0x100

/* Transactions of one class. */
struct flow {
	enum kind kind;
	enum source source;
	enum place place;
	uint64_t count;
};

static inline bool rule_selected(const struct rule *rule, unsigned event, unsigned umask)
{
	return rule->event == event && !(umask & rule->unless) &&
	       (rule->umask ? (umask & rule->umask) == rule->umask : (uint8_t)umask == 0);
}

static inline bool rule_holds(const struct rule *rule, unsigned habits)
{
	return !(rule->with & ~habits) && !(rule->without & habits);
}

static inline bool rule_covers(const struct rule *rule, const struct flow *flow)
{
	return (rule->kinds & BIT(flow->kind)) && admits(rule->sources, flow->source) &&
	       admits(rule->places, flow->place);
}
