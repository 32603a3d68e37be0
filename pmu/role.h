/* A role says what an event claims to count: `population.source`, or a stand-alone name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where a line can come from. A set of sources is a uint32_t of these bits. */
enum source {
	SOURCE_L1_HIT = 1 << 0,
	SOURCE_FB_HIT = 1 << 1, /* the line was already on its way */
	SOURCE_L2_HIT = 1 << 2,
	SOURCE_LLC_HIT_PLAIN = 1 << 3, /* no other core had to be asked */
	SOURCE_LLC_HIT_CLEAN = 1 << 4, /* a core that shares the L3 held it clean */
	SOURCE_LLC_HIT_HITM = 1 << 5,  /* a core that shares the L3 held it dirty */
	SOURCE_LOCAL_DRAM = 1 << 6,
	SOURCE_REMOTE_DRAM = 1 << 7,
	SOURCE_REMOTE_FWD = 1 << 8,
	SOURCE_REMOTE_HITM = 1 << 9,
	SOURCE_SNC_DRAM = 1 << 10, /* another cluster of this package */
	SOURCE_MCDRAM = 1 << 11,
	SOURCE_NEAR_CACHE = 1 << 12, /* another cluster, CCX or tile of this package */
	SOURCE_OTHER = 1 << 13,	     /* I/O, persistent or CXL memory, or undocumented */

	SOURCE_LLC_HIT = SOURCE_LLC_HIT_PLAIN | SOURCE_LLC_HIT_CLEAN | SOURCE_LLC_HIT_HITM,
	SOURCE_ANY_MISS = (SOURCE_OTHER << 1) - SOURCE_LOCAL_DRAM,
	SOURCE_L2_MISS = SOURCE_LLC_HIT | SOURCE_ANY_MISS,
	SOURCE_L1_MISS = SOURCE_L2_HIT | SOURCE_L2_MISS,
	SOURCE_ANY = SOURCE_L1_HIT | SOURCE_FB_HIT | SOURCE_L1_MISS,
};

enum population {
	POPULATION_READ, /* this and the next four are offcore requests */
	POPULATION_RFO,
	POPULATION_PREFETCH, /* on AMD, the fills of the L1's prefetchers */
	POPULATION_CODE,
	POPULATION_ALL,		/* every request that LLC_MISSES includes on this CPU */
	POPULATION_LOAD,	/* retired loads */
	POPULATION_FILL,	/* AMD demand fills */
	POPULATION_L2_PREFETCH, /* AMD: the L2's prefetches, which fill no L1 */
	POPULATION_L3_PREFETCH, /* Intel: prefetches into the L3 alone */
	POPULATION_NONE,	/* a stand-alone role */
};

#define ROLE_SIZE	    96
#define ROLE_LLC_MISSES	    "llc_misses"
#define ROLE_LLC_REFERENCES "llc_references"
#define ROLE_ALL_MISSES	    "all.any_miss"
#define ROLE_L2_DATA_MISSES "l2_data.l2_miss"
#define ROLE_PAGE_WALKS	    "page_walks"
#define ROLE_IMC_READS	    "imc.reads"
#define ROLE_IMC_WRITES	    "imc.writes"

/* Roles that no profile has, since no experiment of the audit judges them. */
#define ROLE_STORES	     "stores"
#define ROLE_L1_LINES_IN     "l1.lines_in"
#define ROLE_L2_LINES_IN     "l2.lines_in"
#define ROLE_L2_WRITEBACKS   "l2.writebacks"
#define ROLE_L2_MISSES	     "l2.misses"
#define ROLE_L2_REFERENCES   "l2.references"
#define ROLE_L2_TRANSACTIONS "l2.transactions" /* requests, and fills and writebacks too */
#define ROLE_L3_REFERENCES   "l3.references"
#define ROLE_IMC_TRAFFIC     "imc.traffic" /* reads and writes together */

struct role {
	enum population population;
	uint32_t sources; /* 0 for a stand-alone role that has none */
};

/* False for an unknown role. */
bool role_parse(const char *name, struct role *role);

/* Whether it is only evidence for other roles: what it includes is documented too loosely to test.
 */
bool role_is_witness(const char *name);

bool population_is_prefetch(enum population population);

const char *population_name(enum population population);

/* What its members are called in a sentence: "reads", "retired loads". */
const char *population_words(enum population population);

/* "local_dram+remote_fwd" as a set; 0 if any part is unknown. */
uint32_t sources_parse(const char *names);

/* The reverse, with a group's name wherever the whole group is there. Returns `text`. */
const char *sources_name(uint32_t sources, char *text, size_t size);

/* For a sentence: "local DRAM or a remote cache's clean copy". Returns `text`. */
const char *sources_words(uint32_t sources, char *text, size_t size);
