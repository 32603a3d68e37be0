/* An experiment is a declaration: a kernel, where its lines are put, and what is counted. */
#pragma once

#include "msr/base/pool.h"
#include "pmu/prefetch.h"

/* Fewer would let a few stray counts exceed the tolerance. */
#define MIN_LINES 65536

/* Out of reach of the adjacent-line prefetcher. */
#define CHASE_STRIDE (2 * LINE_BYTES)

/* One for each register that a loop can spare. */
#define MAX_CHAINS 14

enum kernel_kind {
	KERNEL_CHASE,
	KERNEL_LOAD,
	KERNEL_STORE,	 /* a[i] = 1.0 */
	KERNEL_STORE_NT, /* ends with a fence */
	KERNEL_UPDATE,	 /* a[i]++: on integers if scalar, otherwise on doubles */
	KERNEL_COPY,	 /* a[i] = b[i] */
	KERNEL_TRIAD,	 /* a[i] = b[i] + 3.0 * c[i] */
	KERNEL_COPY_NT,
	KERNEL_TRIAD_NT,
	KERNEL_FLUSH, /* evicts each line from every cache, and waits until that is done */

	KERNEL_STORE_PARTIAL, /* one word of a line, however wide the CPU's vectors are */
	KERNEL_ATOMIC,	      /* a locked add */
	KERNEL_PREFETCH,      /* PREFETCHT0 */
	KERNEL_PREFETCH_T1,
	KERNEL_PREFETCH_T2,
	KERNEL_PREFETCH_NTA,
	KERNEL_PREFETCH_W,
	KERNEL_MEMSET,	      /* REP STOSB */
	KERNEL_MEMCPY,	      /* REP MOVSB */
	KERNEL_FALSE_SHARING, /* each thread updates a word of its own, `stride` from the next */

	/* The rest work in registers. A step of theirs stands for an access. */
	KERNEL_INTEGER,
	KERNEL_BRANCH_TAKEN,
	KERNEL_BRANCH_NOT_TAKEN,
	KERNEL_BRANCH_RANDOM,
	KERNEL_JUMP,
	KERNEL_ADD_DOUBLE,
	KERNEL_ADD_SINGLE,
	KERNEL_FMA_DOUBLE,
	KERNEL_FMA_SINGLE,
	KERNEL_MULTIPLY_DOUBLE,
	KERNEL_DIVIDE_DOUBLE,
	KERNEL_KINDS,
};

/* A kernel that has no vector form is scalar, whatever it is given. */
enum kernel_isa {
	ISA_SCALAR, /* one 8-byte access every `stride` bytes, in ascending order */
	ISA_SSE2,   /* this and the wider ones touch every byte, and ignore `stride` */
	ISA_AVX,
	ISA_AVX512,
};

enum footprint {
	FOOTPRINT_MEMORY, /* flushed, then touched once: caches play no part */
	FOOTPRINT_IN_L1,
	FOOTPRINT_IN_L2,
	FOOTPRINT_IN_L3,
};

enum home {
	HOME_LOCAL,
	HOME_REMOTE,	  /* a node of another package */
	HOME_OTHER_NODE,  /* another node of this package */
	HOME_NODE,	  /* the one in `node` */
	HOME_INTERLEAVE,  /* every node in turn, page by page */
	HOME_FIRST_TOUCH, /* no policy: each thread writes its own pages first */
};

enum pages {
	PAGES_HUGE, /* transparent, so they may be withheld */
	PAGES_SMALL,
	PAGES_GIGANTIC, /* 1 GiB, from hugetlb's pool */
};

/* Who has the lines in its cache when the reader asks for them. */
enum holder {
	HOLDER_NONE,
	HOLDER_PEER,   /* shares the reader's L3 and node, but not its L2 */
	HOLDER_NEAR,   /* behind another L3 of this package: a CCX, a cluster or a tile */
	HOLDER_REMOTE, /* in another package */
};

enum line_state {
	LINES_CLEAN,
	LINES_DIRTY,
	LINES_SHARED, /* a second holder, a peer of the first, has read them too */
};

/* Other cores that read from memory meanwhile, each through a set that no cache can hold. */
enum streamers {
	STREAMERS_NONE,
	STREAMERS_PEER,	     /* one that shares the reader's L3 and node */
	STREAMERS_PEER_PAIR, /* two of those */
	STREAMERS_REMOTE,    /* one in another package, on its own memory */
};

/* Who runs it again in an audit of many CPUs. */
enum each {
	EACH_NONE,
	EACH_CPU,  /* several at once, so it must need only its own core */
	EACH_L3,   /* one CPU behind each */
	EACH_NODE, /* that CPU, on each node that is chosen for it at the distance of `home` */
};

enum uncore_need {
	UNCORE_ANY,
	UNCORE_CHANNELS, /* no stand-in for the memory channels will do */
	UNCORE_WITH_L3,	 /* the L3's misses too, where they can be counted */
};

/* By enum, each ending with NULL. */
extern const char *const kernel_names[];
extern const char *const isa_names[];
extern const char *const footprint_names[];
extern const char *const home_names[];
extern const char *const pages_names[];
extern const char *const holder_names[];
extern const char *const line_state_names[];
extern const char *const streamers_names[];
extern const char *const each_names[];

struct texts {
	const char **at;
	size_t count;
};

/* What a user's file expects: expressions, as bench/judge/audit/own_checks.h describes them. */
struct own_check {
	const char *count;
	const char *equals, *at_least, *at_most; /* NULL where it says nothing */
	double tolerance;			 /* 0: the run's */
	const char *summary;
};

/* All zeros is a random chase over flushed local memory. */
struct experiment {
	const char *name;
	const char *summary;
	enum kernel_kind kernel;
	enum kernel_isa isa; /* unless `vector` asks for the widest */
	enum footprint footprint;
	enum home home;
	unsigned node;
	enum pages pages;
	enum holder holder;
	enum line_state state; /* in the holder's cache */
	enum streamers streamers;
	enum each each;
	bool vector;	   /* full-width accesses instead of one scalar access a line */
	bool saturated;	   /* other cores load the memory system meanwhile */
	bool every_slot;   /* one known answer through every counter and register */
	bool keep_cached;  /* no flush: a lap finds what the last one left in the caches */
	bool with_set_up;  /* each window starts by initialising every line of the set */
	unsigned copies;   /* other cores that run the same kernel meanwhile, each on its own set */
	size_t stride;	   /* 0: two lines for a chase, one for a stream */
	size_t bytes;	   /* 0: what the footprint asks for */
	size_t offset;	   /* of the first access in its page: 60 splits a line, and 4092 a page */
	unsigned threads;  /* which share `bytes`, and are each counted; 0 is one */
	unsigned chains;   /* that a chase follows side by side; 0 is one */
	unsigned sections; /* of a vector stream, walked side by side; 0: as its size suggests */
	size_t window;	   /* within which a chase is shuffled; 0: fully random */

	enum prefetch_state prefetch; /* PREFETCH_UNKNOWN: as the command has set them */
	uint32_t prefetch_except; /* by enum prefetcher: those that are switched the other way */
	const char *roles; /* to count, as globs separated by spaces; NULL: as the audit does */
	bool basic;	   /* only roles with an answer are judged, not where lines come from */
	bool uncore;	   /* a forum case counts it on the memory controllers too */
	bool optional;	   /* a forum case can do without it; the audit runs it only by name */

	struct texts events; /* to count besides, as -e spells them */
	LIST(struct own_check) checks;
	LIST(struct pmu_event) resolved; /* what those two need on this CPU; not saved */
};

struct experiments {
	struct experiment **at;
	size_t count;
};

/* One file of bench/experiments/, or of a user. */
struct experiment_file {
	const char *schema; /* for an editor; never opened */
	unsigned format;
	const char *name;
	const char *summary;
	unsigned rank; /* its place among the built-in files of its folder */
	struct experiments experiments;
};

/* NULL if there is none of that name. */
struct experiment *experiment_named(const struct experiments *experiments, const char *name);

/* Where its lines must come from, unless that is the home's memory: then 0. */
uint32_t experiment_cache_source(const struct experiment *experiment);

unsigned experiment_threads(const struct experiment *experiment);

/* Whether each lap starts with none of its lines in the reader's caches. */
bool experiment_flushes(const struct experiment *experiment);

/* Whether it is a chase in which no prefetcher can foresee a line, or fetch it beside another. */
bool experiment_is_random(const struct experiment *experiment);
