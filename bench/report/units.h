/* The per-unit tables of uncore counts. */
#pragma once

#include "bench/report/report.h"

/* Whether a count belongs to a socket or a shared cache, and so to no one program. */
bool count_is_shared(const json_t *count);

/*
 * Adds a row for each unit and a column for each event, from the experiment's shared counts that
 * name a unit. Counts of the same unit and event, such as intervals, add up. Optional keys of a
 * count: "socket" gives sums per socket; "bytes" (per count) with "seconds" gives bandwidth. Unless
 * `verbose`, a table of many units shows only its sums. Returns whether there was anything to show.
 */
bool units_add_tables(struct page *page, const json_t *experiment, bool verbose);

/*
 * Those counts as {EVENT: {UNIT: cell}}, in order of appearance; a new reference. A cell is
 * {"first": its first count, "value": the sum if any was counted, "seconds": their duration}.
 */
json_t *units_gather(const json_t *experiment);
