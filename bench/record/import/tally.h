/* The counts of one run or region: a row for each event and unit, however many intervals. */
#pragma once

#include <stdint.h>

#include "bench/record/import/names.h"
#include "bench/record/import/number.h"
#include "msr/base/util.h"

/* Counters are read one after another, which would inflate the rate of a shorter interval. */
#define SHORTEST_STEP 0.01

/* Measures of what is no count of events over a whole run. */
#define MEASURE_SAMPLES "samples"
#define MEASURE_RATE	"MB/s"

/* One count, as a line gave it. */
struct reading {
	struct span event;
	struct span place;   /* a CPU, thread, core, socket or cgroup; may be empty */
	struct span box;     /* an uncore unit; may be empty */
	struct span measure; /* "MiB", "msec"; may be empty */
	struct number number;
	const char *status;	/* NULL if it was counted */
	double running;		/* percent; 0 where the line gives none */
	double enabled;		/* seconds; 0 where the line gives none */
	double period;		/* events per sample; 0 unless sampled */
	double percent;		/* what perf printed beside it, and of what: "all cache refs" */
	struct span percent_of; /* empty if it printed none */

	bool whole;	  /* this format writes such a count without decimals */
	bool in_interval; /* it adds to the same event's other intervals */
	bool adds;	  /* it is a further piece of the same count */
	bool uncore;	  /* the line says so, whatever the event is called */
	bool vouched;	  /* it stands where only counts do, so any name is an event's */
	bool may_be_box;  /* an uncore event that comes again is on its next unit */
};

struct row {
	char *event, *place, *box, *measure, *percent_of;
	const char *status; /* NULL once any interval was counted */
	double value;
	double doubtful[2]; /* the part of `value` that was read from "1.234" and from "1,234" */
	double peak_rate,
		peak_seconds; /* per second in its busiest interval, and the length of that */
	double running_sum, most_running, period, percent;
	uint64_t divisor; /* of all its readings, where that is what shows their period */
	size_t line, window, intervals, readings;
	size_t repeat_line; /* the first that gives it again, with another value; or 0 */
	unsigned copy; /* from 1, among rows that nothing but their order tells apart; else 0 */
	bool uncore, known; /* `known`: its name is that of an event */
};

static inline bool row_has_unit(const struct row *row)
{
	return *row->place || *row->box || row->copy;
}

/* The percentage of the time for which it had a counter; its highest if that is over 100. */
static inline double row_running(const struct row *row)
{
	return row->most_running > 100 ? row->most_running
				       : row->running_sum / (double)row->readings;
}

/* Starts as zeros. */
struct tally {
	struct row *rows;
	size_t row_count;
	uint32_t *slots; /* a hash table of row numbers, from 1 */
	size_t slot_count;

	bool by_perf;	   /* its names mean what they do to perf */
	bool has_fillers;  /* an uncore event has a row of 0 for each CPU that did not count it */
	const char *scope; /* of its core events, "task" or "cpu"; NULL if the input does not say */
	size_t window;	   /* grows with each interval and each table */
	double stamp, step, longest_step, first_stamp;
	size_t stamps;
	double interval_seconds, elapsed_seconds, enabled_seconds;
};

/* The row that a reading continues or repeats; else NULL, and the `copy` of its new row. */
struct row *tally_find(const struct tally *tally, const struct reading *reading, unsigned *copy);

/* The row that has the same event and unit as another tally's, or NULL. */
struct row *tally_twin(const struct tally *tally, const struct row *other);

/* A row with no value yet. Earlier rows may move. */
struct row *tally_new_row(struct tally *tally, const struct reading *reading, unsigned copy);

void tally_count(struct tally *tally, struct row *row, const struct reading *reading);

/* Takes in the rows that it lacks, and adds the others if asked. */
void tally_absorb(struct tally *tally, const struct tally *other, bool add);

/* What follows belongs to the interval that ends at this time. */
void tally_interval(struct tally *tally, double stamp);

/* The run took at least this long. */
void tally_elapsed(struct tally *tally, double seconds);

/* How long the counting took by the clock; 0 if the input does not say. */
double tally_seconds(const struct tally *tally);

void tally_free(struct tally *tally);
