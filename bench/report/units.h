/* The per-unit tables of uncore counts. */
#pragma once

#include "bench/report/report.h"

/*
 * Adds a row for each unit and a column for each event, with sums and bandwidth for each socket.
 * Unless `verbose`, a table of many units shows only its sums. Returns whether there was any.
 */
bool units_add_tables(struct page *page, const struct measurement *measurement, bool verbose);

/* One event's counts, grouped by unit. */
struct event_units {
	const char *event;
	struct groups *units;
};

struct uncore_events {
	struct event_units *at;
	size_t count;
};

/* The measurement's shared counts that name a unit, in order of appearance. */
struct uncore_events units_gather(struct pool *pool, const struct measurement *measurement);

/* A unit's first count, with the value and the seconds of all its counts, such as intervals. */
struct count unit_total(const struct group *unit);
