/* What the three layouts of perf stat share. */
#pragma once

#include "bench/import/reader.h"

/* The last event's name, by which the units of an old --no-merge are told from repeats. */
struct perf_previous {
	char event[NAME_LIMIT + 1];
};

/* Takes a count, "<not counted>" or "<not supported>" off the front of *text. */
bool perf_take_value(struct span *text, struct reading *reading);

/* "S0", "S0-D0-C3", "N1": a group of CPUs, which the number of its CPUs follows. */
bool perf_is_aggregate(struct span word);

/* "CPU3", or a thread's "name-1234". */
bool perf_is_cpu_or_thread(struct span word);

/* "MiB", "msec", "Joules". */
bool perf_is_measure(struct span word);

/* Keeps a metric such as "12.50% of all cache refs", whose `words` follow the number. */
void perf_keep_percent(struct reading *reading, struct span number, struct span words);

/* Keeps how long a counter ran, and for which percentage of the time. */
void perf_keep_times(struct reading *reading, double nanoseconds, double running);

/* With -o, a comment starts each run. Returns whether this is it. */
bool perf_read_start(struct parts *parts, struct span line);

/* Adds the reading to its interval, with an uncore unit moved out of its event's name. */
void perf_add(struct perf_previous *previous, struct parts *parts, struct reading *reading);
