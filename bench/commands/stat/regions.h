/*
 * A region is open while any thread or process is in it, and takes all that is counted meanwhile.
 * The counters never stop for one: its counts are differences between readings.
 */
#pragma once

#include "bench/commands/stat/marks.h"

#define MOST_REGIONS 256
/* Over all regions, which matters with --per-cpu. */
#define MOST_REGION_COUNTS 100000
/* Pairs of a region and a process that is in it. */
#define MOST_VISITS 16384

/* Every count of one run, since that began. One that was lost is NAN. */
struct snapshot {
	double seconds;
	size_t first, count; /* among the counts of the program's measurement */
	const double *values;
};

/* Zeros are none. */
struct regions {
	LIST(struct region_sum *) sums;
	LIST(struct visit) visits;
	unsigned run;
	bool lost_marks;
};

void regions_mark(struct regions *regions, struct run *run, const struct mark *mark,
		  const struct snapshot *now);

/* Closes those that are still open. */
void regions_end_run(struct regions *regions, struct run *run, const struct snapshot *last);

/* Adds a measurement for each, with the events of the program's, but without totals. */
void regions_add_measurements(const struct regions *regions, struct run *run,
			      const struct measurement *program);
