/* The distinct events of a part: what each means, and which of them make up the totals. */
#pragma once

#include "bench/import/rows.h"
#include "bench/model/measurement.h"
#include "msr/base/error.h"

#define EVENT_LIMIT 2000

struct imported_event {
	const char *spelling; /* the first that the input has */
	struct event_name name;
	struct meaning meaning;
	bool counted, unsupported, uncore;
	bool has_total, has_units;   /* it has a row without a unit, and rows with one */
	bool taken;		     /* into its role's total */
	char aside[NAME_LIMIT + 64]; /* why not, if it has a role and was counted */
	double value;		     /* the sum of its rows */
	double running;		     /* the highest percentage among its rows */
};

struct imported_events {
	struct imported_event *all;
	size_t count;
	size_t *of_row;		       /* for each row, its index in `all` */
	enum maker maker;	       /* unknown where a profile tells */
	bool e_cores;		       /* the kind of core whose counts are taken */
	unsigned cpus;		       /* those that it can be from */
	const char *generation, *clue; /* "older than Haswell", or NULL; the event that shows it */
};

#define each_event(event, events)                                                                  \
	for (struct imported_event * (event) = (events)->all;                                      \
	     (event) < (events)->all + (events)->count; (event)++)

/* The caller frees *events, after a failure too. */
int events_gather(struct imported_events *events, const struct rows *rows, const char *label,
		  struct error *err);

/* Once `cpus` is set: gives them their meanings, and chooses the totals. `catalog` may be NULL. */
void events_interpret(struct imported_events *events, struct catalog *catalog);

void events_free(struct imported_events *events);
