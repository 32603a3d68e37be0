/* Tables of an experiment's core counts, for the views of every command that runs experiments. */
#pragma once

#include "bench/report/report.h"

/* A cell with a count as a whole percentage of the measurement's lines; "-" for NAN. */
void cell_percent(struct page *page, const struct measurement *measurement, double count);

/* A cell with its time for each access. */
void cell_latency(struct page *page, const struct measurement *measurement);

/* A heading, the set-up, each raw count with its registers and bounds, and the uncore's units. */
void add_experiment_details(struct page *page, const struct analysis *analysis);

/* A table of the experiments that were timed, if there are any. */
void add_timings(struct page *page, const struct record *record);

/* A table for each event that was counted besides the profile's. */
void add_user_events(struct page *page, const struct record *record);
