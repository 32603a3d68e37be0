/* The counts of one run or region: a row for each event and unit, however many intervals. */
#pragma once

#include "bench/import/names.h"
#include "bench/import/number.h"
#include "bench/model/measurement.h"

/* Counters are read one after another, which would inflate the rate of a shorter interval. */
#define SHORTEST_STEP 0.01

/* Measures of what is no count of events over a whole run. */
#define MEASURE_SAMPLES "samples"
#define MEASURE_RATE	"MB/s"

enum absence {
	PRESENT,
	ABSENT_NOT_COUNTED,
	ABSENT_UNSUPPORTED,
};

struct row {
	const char *event, *place, *box, *measure, *percent_of; /* as in struct reading */
	enum absence absence; /* PRESENT once any interval was counted */
	double value;
	double doubtful[2]; /* the part of `value` that was read from "1.234" and from "1,234" */
	double peak_rate, peak_seconds; /* of its busiest interval */
	double running_sum, most_running, period, percent;
	uint64_t divisor; /* of all its readings, where that is what shows their period */
	size_t line, table, intervals, readings;
	size_t repeat_line; /* the first that gives it again, with another value; or 0 */
	unsigned copy; /* from 1, among rows that nothing but their order tells apart; else 0 */
	bool uncore, known; /* `known`: its name is that of an event */
};

/* The percentage of the time for which it had a counter; its highest if that is over 100. */
static inline double row_running(const struct row *row)
{
	return row->most_running > 100 ? row->most_running
				       : row->running_sum / (double)row->readings;
}

static inline bool row_has_unit(const struct row *row)
{
	return *row->place || *row->box || row->copy;
}

/* Starts as zeros. */
struct rows {
	struct row **all;
	size_t count;
	void *tree;	  /* the same rows, for tsearch() */
	bool by_perf;	  /* its names mean what they do to perf */
	bool has_fillers; /* an uncore event has a row of 0 for each CPU that did not count it */
	enum scope scope; /* of its core events */
	size_t table;	  /* grows with each interval and each heading */
	size_t stamps;	  /* how many intervals have a time */
	double stamp, step, longest_step, first_stamp;
	double elapsed, enabled; /* seconds by the clock, and of the longest-enabled counter */
};

/* The row that has the same event and unit, or NULL. */
struct row *rows_find(const struct rows *rows, const struct row *like);

/* Adds a copy of a row that it lacks. */
struct row *rows_insert(struct rows *rows, struct row like);

/* Takes in the rows that it lacks, and adds the others if asked. */
void rows_absorb(struct rows *rows, const struct rows *other, bool add);

/* What follows belongs to the interval that ends at this time. */
void rows_interval(struct rows *rows, double stamp);

/* How long the counting took by the clock; 0 if the input does not say. */
double rows_seconds(const struct rows *rows);

void rows_free(struct rows *rows);
