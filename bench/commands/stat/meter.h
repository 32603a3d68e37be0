/* The counters of one run of `stat`, and their counts in the job's measurement. */
#pragma once

#include "bench/commands/stat/job.h"

/* The narrowest counter, Core 2's with 40 bits, needs more than a minute to wrap. */
#define METER_PERIOD 10.0

struct meter;

/*
 * Once the program is launched: programs the counters, and adds a count without a value for each.
 * Call meter_close() whether or not this fails.
 */
int meter_open(struct meter **meter, const struct stat_job *job, int run, struct error *err);
int meter_start(struct meter *meter, struct error *err);

/* Call it at least once in METER_PERIOD. After a failure every count is lost. */
int meter_read(struct meter *meter, struct error *err);
int meter_stop(struct meter *meter, struct error *err);

/* Whether what is read from now on adds to the counts. At first it does not. */
void meter_enable(struct meter *meter, bool enabled, double seconds);

/* The last reading, whether it was enabled or not. It lasts until the next call. */
struct snapshot meter_snapshot(struct meter *meter, double seconds);

/* Whether perf tells it when a program that is counted through the registers leaves its CPU. */
bool meter_sees_moves(const struct meter *meter);

/* Gives up the counts of that CPU, because the program has left it. */
void meter_lose_pinned(struct meter *meter);

/* Appends the time, and to each count's series what has been read since the last call. */
void meter_end_interval(struct meter *meter, double seconds);

/*
 * Gives the counts their values, and adds an obstacle for those that were lost. Returns for how
 * long it was enabled.
 */
double meter_set_values(struct meter *meter, double seconds);

void meter_close(struct meter *meter);
