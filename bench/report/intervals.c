#include "bench/report/intervals.h"

#include <math.h>
#include <stdlib.h>

#include "bench/report/units.h"
#include "msr/base/memory.h"

const char *count_scope_words(const json_t *count, char text[SCOPE_SIZE])
{
	const char *unit = field_text(count, "unit");

	if (count_is_shared(count))
		snprintf(text, SCOPE_SIZE, "%s %.0f",
			 field_is(count, "scope", "socket") ? "socket" : "L3s of socket",
			 field_number(count, "socket"));
	else if (!field_is(count, "scope", "cpu"))
		snprintf(text, SCOPE_SIZE, "%s", field_text(count, "scope"));
	else
		snprintf(text, SCOPE_SIZE, "%s%s", *unit == 'S' ? "CPUs of " : "",
			 *unit ? unit : "all CPUs");
	return text;
}

static const char *count_words(double value, bool nanoseconds, char text[GROUPED_SIZE])
{
	if (isnan(value))
		return "not counted";
	if (!nanoseconds)
		return group_digits(value, text);
	snprintf(text, GROUPED_SIZE, "%.3f ms", value / 1e6);
	return text;
}

void cell_count(struct page *page, const json_t *count, double value)
{
	char text[GROUPED_SIZE];

	page_cell(page, "%s", count_words(value, field_is(count, "quantity", "ns"), text));
}

/* The uncore's counts come last. */
static bool has_bandwidth(const json_t *counts)
{
	return count_is_shared(json_array_get(counts, json_array_size(counts) - 1));
}

static bool shares_row(const json_t *first, const json_t *next)
{
	return count_is_shared(first) && field_is(next, "event", field_text(first, "event")) &&
	       field_number(next, "socket") == field_number(first, "socket");
}

struct intervals {
	const json_t *counts, *times;
	double start;
	bool verbose;
};

/* What every interval needs of a count, looked up once. */
struct series {
	const json_t *values;
	const char *event;
	char scope[SCOPE_SIZE];
	double bytes;
	bool nanoseconds;
	bool absent;	 /* a unit that the socket lacks, which adds nothing */
	bool joins_last; /* it is added to the row of the one before */
};

static struct series *look_up(const json_t *counts, bool verbose)
{
	struct series *all = must_have(calloc(json_array_size(counts) + 1, sizeof(*all)));
	const json_t *count;
	size_t i;

	json_array_foreach (counts, i, count) {
		all[i] = (struct series){
			.values = json_object_get(count, "series"),
			.event = field_text(count, "event"),
			.bytes = field_number(count, "bytes"),
			.nanoseconds = field_is(count, "quantity", "ns"),
			.absent = field_is(count, "status", STATUS_UNSUPPORTED),
			.joins_last =
				!verbose && i && shares_row(json_array_get(counts, i - 1), count),
		};
		if (verbose && count_is_shared(count))
			snprintf(all[i].scope, SCOPE_SIZE, "%s", field_text(count, "unit"));
		else
			count_scope_words(count, all[i].scope);
	}
	return all;
}

/* NAN if it was not counted. */
static double value_in(const struct series *series, size_t interval)
{
	const json_t *value = json_array_get(series->values, interval);

	if (series->absent)
		return 0;
	return json_is_number(value) ? json_number_value(value) : NAN;
}

static void make_rows(const void *data, row_visitor *visit, void *context)
{
	const struct intervals *intervals = data;
	struct series *all = look_up(intervals->counts, intervals->verbose);
	bool bandwidth = has_bandwidth(intervals->counts);
	char time[GROUPED_SIZE], count[GROUPED_SIZE], rate[GROUPED_SIZE];
	double start = intervals->start;
	const json_t *item;
	size_t interval;

	json_array_foreach (intervals->times, interval, item) {
		double end = json_number_value(item);

		snprintf(time, sizeof(time), "%.3f", end);
		for (const struct series *next = all; next->event;) {
			const struct series *series = next++;
			double value = value_in(series, interval);
			const char *cells[5] = { time };
			struct table_row row = { cells, 1 };

			if (intervals->verbose && series->absent)
				continue;
			while (next->joins_last)
				value += value_in(next++, interval);
			cells[row.count++] = count_words(value, series->nanoseconds, count);
			if (bandwidth && series->bytes > 0 && end > start && !isnan(value))
				cells[row.count++] = group_digits(
					value * series->bytes / (end - start) / 1e6, rate);
			else if (bandwidth)
				cells[row.count++] = "";
			cells[row.count++] = series->scope;
			cells[row.count++] = series->event;
			visit(&row, context);
		}
		start = end;
	}
	free(all);
}

void intervals_add_table(struct page *page, const json_t *experiment, double start, bool verbose)
{
	const struct intervals intervals = { json_object_get(experiment, "counts"),
					     json_object_get(experiment, "times"), start, verbose };

	if (json_array_size(intervals.times) == 0)
		return;
	page_table(page);
	page_column(page, ALIGN_RIGHT, "%9s", "time");
	/* Wide enough that tables shown one after another line up. */
	page_column(page, ALIGN_RIGHT, "%15s", "count");
	if (has_bandwidth(intervals.counts))
		page_column(page, ALIGN_RIGHT, "%7s", "MB/s");
	page_column(page, ALIGN_LEFT, "scope");
	page_column(page, ALIGN_LEFT, "event");
	page_stream_rows(page, make_rows, &intervals, sizeof(intervals));
}
