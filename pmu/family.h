/*
 * A register family: what a group of CPUs has in common at the register level. A profile picks one
 * by name, and that is all the say that a data file has over which registers are written.
 */
#pragma once

#include "pmu/cpu.h"
#include "pmu/event.h"

#define OFFCORE_REGISTERS 2

struct offcore_register {
	uint8_t code, umask; /* the event that counts through this register */
	uint64_t valid;	     /* Linux's mask: any other bit may fault */
};

/* Events `first` to `last` count correctly only on `counters`. */
struct counter_constraint {
	uint8_t first, last;
	uint32_t counters;
	uint8_t umask; /* if not 0, only events with one of these unit mask bits */
};

/* Each has the same name on every CPU that has it. */
enum prefetcher {
	PREFETCHER_L1_STREAM, /* Intel's DCU, or next-line, prefetcher */
	PREFETCHER_L1_STRIDE, /* Intel's DCU IP prefetcher */
	PREFETCHER_L1_REGION,
	PREFETCHER_L2_STREAM,
	PREFETCHER_L2_ADJACENT,
	PREFETCHER_L2_UP_DOWN,
	PREFETCHERS,
};

struct pmu_family {
	const char *name;
	enum vendor vendor;
	unsigned counters; /* per thread with SMT on: assumed only where CPUID shows no PMU */
	const struct counter_constraint *constraints; /* ends with a row of zeros; may be NULL */

	unsigned offcore_count;
	struct offcore_register offcore[OFFCORE_REGISTERS];
	uint64_t request_bits;
	uint64_t linked_suppliers; /* must be set all together or not at all */
	bool supplier_and_snoop;   /* a response must match a bit of both fields */
	bool offcore_shared;	   /* one register for all threads that share an L2 */

	uint32_t prefetch_msr;		    /* 0 if there is no documented control */
	uint64_t prefetch_off[PREFETCHERS]; /* the bit that disables each; 0 if there is none */
	uint64_t prefetch_off_optional;	    /* each is tried too, but the CPU may refuse it */

	bool linux_lacks_constraints; /* it puts some events on counters where they stay at zero */
	bool needs_reset;	      /* errata AAK100, AAP53, BD53 */
	bool sibling_corrupts;	      /* errata BJ122, BV98, HSD29: across SMT siblings */
};

/* NULL past the last family, or for an unknown name. */
const struct pmu_family *family_at(size_t index);
const struct pmu_family *family_find(const char *name);

/* The general counters, of the first eight, on which `event` counts correctly. */
uint32_t family_counters_for(const struct pmu_family *family, const struct pmu_event *event);

/* Whether `event` takes an even counter and the next, which holds the merge event. */
bool family_needs_pair(const struct pmu_family *family, const struct pmu_event *event);

/* Whether `event` is one of those that corrupt the SMT sibling's counter of the same number. */
bool family_corrupts(const struct pmu_family *family, const struct pmu_event *event);

/* Bit i is set if OFFCORE_RSP_i accepts `mask`; 0 means that no register does. */
unsigned family_offcore_for(const struct pmu_family *family, uint64_t mask);

/* Whether response bits can match anything, leaving the bit for any response aside. */
bool family_response_matches(const struct pmu_family *family, uint64_t bits);

/* The event select, enabled, for `event` through OFFCORE_RSP_`offcore` if it needs one. */
uint64_t family_select(const struct pmu_family *family, const struct pmu_event *event,
		       unsigned offcore);

/* The addresses of general counter `index` and of its event select. */
uint32_t family_counter_msr(const struct pmu_family *family, unsigned index);
uint32_t family_select_msr(const struct pmu_family *family, unsigned index);
