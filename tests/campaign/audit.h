/* The campaign's one way into bench/: `pmuaudit run` on a simulated machine that is observed. */
#pragma once

#include "msr/sim/sim.h"

#define MOST_FAULTS 8
#define MOST_ALARMS 16
#define WORD_SIZE   64

struct setup {
	const char *machine;
	char faults[MOST_FAULTS][WORD_SIZE];
	size_t fault_count;
	uint64_t seed;
	bool perf, prefetch_on;
};

/* A cause that failed the audit, or that kept it from testing. */
struct alarm {
	char cause[WORD_SIZE];
	bool failure;
};

struct audited {
	bool passed, failed; /* neither: it could not test */
	struct alarm alarms[MOST_ALARMS];
	size_t alarm_count;
};

/* `begin` is given each experiment's name before its first reading. */
int audit(const struct setup *setup, void (*begin)(const char *name), sim_observer *observer,
	  struct audited *audited, struct error *err);
