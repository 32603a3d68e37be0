/* The distinct events of a tally: what each means, and which of them make up the totals. */
#pragma once

#include "bench/record/import/meaning.h"
#include "bench/record/import/tally.h"
#include "msr/base/error.h"

#define EVENT_LIMIT 2000

enum maker {
	MAKER_UNKNOWN, /* taken for Intel */
	MAKER_AMD,
	MAKER_NOT_X86,
};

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
	size_t *of_row;		       /* for each row of the tally, its index in `all` */
	enum maker maker;	       /* MAKER_UNKNOWN if a profile tells instead */
	unsigned cpus;		       /* those that it can be from */
	const char *generation, *clue; /* "older than Haswell", or NULL; the event that shows it */
};

/* `profile` and `catalog` may be NULL. The caller frees *events, after a failure too. */
int events_gather(struct imported_events *events, const struct tally *tally, const char *cpu,
		  const struct profile *profile, struct catalog *catalog, const char *label,
		  struct error *err);

void events_free(struct imported_events *events);
