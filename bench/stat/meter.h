/* The counters of one run of `stat`, and their counts in the record. */
#pragma once

#include "bench/stat/selection.h"

enum reach {
	REACH_PROGRAM, /* its tasks through perf; through msr, the CPU that it is pinned to */
	REACH_SYSTEM,  /* every CPU, added up */
	REACH_PER_SOCKET,
	REACH_PER_CPU,
};

struct meter_spec {
	struct lab *lab;
	const struct uncore_site *site;
	const struct selection *selection;
	int run;
	enum reach reach;
	pid_t pid; /* of the program, which has yet to exec; 0 for the calling thread */
	json_t *experiment;
};

struct meter;

/* Programs the counters, and adds to the experiment a count for each that has no value yet. */
int meter_open(struct meter **meter, const struct meter_spec *spec, struct error *err);
int meter_start(struct meter *meter, struct error *err);

/* Call it at least once in METER_PERIOD. After a failure every count is lost. */
int meter_read(struct meter *meter, struct error *err);
int meter_stop(struct meter *meter, struct error *err);

/* The narrowest counter, Core 2's with 40 bits, needs more than a minute to wrap. */
#define METER_PERIOD 10.0

/* Whether perf tells it when a program that is counted through the registers leaves its CPU. */
bool meter_sees_moves(const struct meter *meter);

/* Gives up the counts of that CPU, because the program has left it. */
void meter_lose_pinned(struct meter *meter);

/* Appends to each count's "series" what has been read since the last call. */
void meter_end_interval(struct meter *meter);

/* Gives the counts their values, and adds a finding for those that another agent spoilt. */
void meter_conclude(struct meter *meter, double seconds);

/* Unless it was concluded, its counts are taken out again. Accepts NULL. */
void meter_close(struct meter *meter);
