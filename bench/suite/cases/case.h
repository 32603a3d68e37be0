/* A case is a well-known discrepancy: its reporter's run, and variants that change one thing. */
#pragma once

#include "bench/suite/witness.h"
#include "bench/verdict/cases/cases.h"

/* The first variant is the reporter's. */
struct variant {
	struct experiment experiment; /* its summary says what it changes */
	enum prefetch_state prefetch;
	const char *roles; /* globs, separated by spaces: counted besides the case's own */
	bool witnessed;	   /* by the uncore */
	bool optional;	   /* the case can do without it */
};

struct forum_case {
	const char *name;
	const char *summary;
	const char *report;  /* what was seen, in a sentence or two */
	const char *machine; /* a simulated machine that can host it */

	const struct variant *variants;
	size_t variant_count;
	const char *roles;	   /* globs, separated by spaces: counted in every variant */
	uint64_t response_bits;	   /* of OFFCORE_RSP: demand reads are counted with each, singly */
	enum witness_need witness; /* with WITNESS_ANY, it can do without */

	/* NULL, or what the CPU lacks. The hook itself may be NULL. */
	const char *(*obstacle)(const struct lab *lab);
	void (*judge)(struct inquiry *inquiry);
};

/* For a variant that is judged as the audit would: they tell strays and prefetches from faults. */
#define CONTROL_ROLES "all.any_miss *prefetch.* llc_references l2_data.l2_miss fill.l1_miss"

#define VARIANTS(table) .variants = (table), .variant_count = ARRAY_SIZE(table)

extern const struct forum_case case_remote_cache_fwd, case_missing_llc_misses, case_shared_uncore,
	case_uncore_units, case_l1_miss_ratio, case_prefetch_hides_misses;
