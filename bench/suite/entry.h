/* Writing one experiment into the record: all that the verdict may know of it. */
#pragma once

#include "bench/suite/plan.h"
#include "bench/suite/trial.h"

/* How the name of an event begins that is another sum of requests which LLC_MISSES may equal. */
#define OTHER_SUM_NAME "ALL_COUNTED with prefetches "

/* Who ran what where, and what a healthy machine may count. */
void entry_describe(json_t *entry, const struct trial *trial);

/* A count for each slot of each pass and for each event that fitted none, then totals by role. */
void entry_add_counts(json_t *entry, const struct lab *lab, const struct plan *plan,
		      const struct event_list *list);
