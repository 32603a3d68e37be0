/* One kernel at one size: set up, tuned, sampled and checked. */
#pragma once

#include "bench/commands/bench/team.h"

struct effort {
	double tune_ns, measure_ns;
	unsigned setups; /* at most: a slow one is not repeated */
};

/* For a figure that stands alone, and for one of many. */
extern const struct effort effort_full, effort_brief;

/* Fills in the point, and notes in the run whatever weakens its figures. */
int time_point(struct timing_point *point, struct team *team, size_t bytes,
	       const struct effort *effort, struct error *err);
