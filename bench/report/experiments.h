/* Tables of an experiment's core counts, for the views of every command that runs experiments. */
#pragma once

#include "bench/report/report.h"

/* A cell with a count as a whole percentage of the entry's true count; "-" if it is no number. */
void cell_percent(struct page *page, const json_t *entry, const json_t *count);

/* A cell with the entry's time for each access. */
void cell_latency(struct page *page, const json_t *entry);

/* A heading, the set-up, each raw count with its registers and bounds, and the uncore's units. */
void add_experiment_details(struct page *page, const json_t *entry);

/* A table of the experiments that were only timed, if there are any. */
void add_timings(struct page *page, const json_t *record);
