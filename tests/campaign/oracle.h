/*
 * What an audit must catch, from what each simulated counter counted and what a sound one would
 * have. It sees neither the record nor the judge. The profile only says which event has which name.
 */
#pragma once

#include "msr/sim/sim.h"
#include "pmu/profile.h"

/* As a share of the lines. An error must exceed this by what errata and stray misses may hide. */
#define MUST_CATCH 0.05

struct symptoms {
	bool miscounted; /* some counter was wrong, by however little */
	double worst; /* the largest error of an event with a known answer, less what may hide it */
	char where[160];
};

/* There is one oracle, since the audit announces its experiments without a context. */
void oracle_open(const struct profile *profile, bool prefetching);
void oracle_begin(const char *experiment);
sim_observer oracle_observe;
struct symptoms oracle_close(void);
