/* The hardware prefetchers of one core. */
#pragma once

#include "pmu/counters/counters.h"

enum prefetch_state {
	PREFETCH_UNKNOWN, /* they could not be controlled */
	PREFETCH_OFF,
	PREFETCH_ON,
	PREFETCH_L1_ONLY,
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

/* By enum, each ending with NULL. */
extern const char *const prefetch_state_names[];
extern const char *const prefetcher_names[];

/*
 * Switches them all on or off, leaving the register's other bits alone. Where the CPU has no
 * documented control, or does not take the write, it fails with the reason.
 */
int prefetch_set(struct msr_session *session, const struct pmu *pmu, unsigned cpu, bool on,
		 struct error *err);

/* Switches only the L1's prefetchers back on, once prefetch_set() has switched all of them off. */
int prefetch_enable_l1(struct msr_session *session, const struct pmu *pmu, unsigned cpu,
		       struct error *err);
