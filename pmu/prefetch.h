/* The hardware prefetchers of one core. */
#pragma once

#include "pmu/counters/counters.h"

enum prefetch_state {
	PREFETCH_UNKNOWN, /* they could not be controlled */
	PREFETCH_OFF,
	PREFETCH_ON,
	PREFETCH_L1_ONLY,
	PREFETCH_SOME, /* the experiment names them */
};

#define L1_PREFETCHERS                                                                             \
	(BIT(PREFETCHER_L1_STREAM) | BIT(PREFETCHER_L1_STRIDE) | BIT(PREFETCHER_L1_REGION))

/* By enum, each ending with NULL. */
extern const char *const prefetch_state_names[];
extern const char *const prefetcher_names[];

/*
 * Switches them all on or off, leaving the register's other bits alone. Where the CPU has no
 * documented control, or does not take the write, it fails with the reason.
 */
int prefetch_set(struct msr_session *session, const struct pmu *pmu, unsigned cpu, bool on,
		 struct error *err);

/* The prefetchers that this CPU can switch one by one, as bits by enum. */
uint32_t prefetch_switches(const struct pmu *pmu);

/* After prefetch_set(): switches those in `which`, a set of such bits, and no other. */
int prefetch_switch(struct msr_session *session, const struct pmu *pmu, unsigned cpu,
		    uint32_t which, bool on, struct error *err);
