#include "bench/report/intervals.h"

#include <math.h>

/* Counts that share a row in every interval. */
struct series {
	struct count *const *counts;
	size_t count;
	const char *scope;
};

struct intervals {
	const struct counted_program *program;
	LIST(struct series) all;
	double start;
	bool bandwidth;
};

const char *count_scope_words(const struct count *count, char text[SCOPE_SIZE])
{
	const char *unit = count->unit ? count->unit : "all CPUs";

	if (count_is_shared(count))
		snprintf(text, SCOPE_SIZE, "%s %d",
			 count->scope == SCOPE_SOCKET ? "socket" : "L3s of socket",
			 MAX(count->socket, 0));
	else if (count->scope == SCOPE_CPU)
		snprintf(text, SCOPE_SIZE, "%s%s", *unit == 'S' ? "CPUs of " : "", unit);
	else
		snprintf(text, SCOPE_SIZE, "%s", scope_names[count->scope]);
	return text;
}

static const char *value_words(const struct count *count, double value, char text[GROUPED_SIZE])
{
	if (isnan(value))
		return count->status == NOT_MODELLED ? count_absence(count) : "not counted";
	if (!text_is(count->quantity, "ns"))
		return group_digits(value, text);
	snprintf(text, GROUPED_SIZE, "%.3f ms", value / 1e6);
	return text;
}

void cell_count(struct page *page, const struct count *count, double value)
{
	char text[GROUPED_SIZE];

	page_cell(page, "%s", value_words(count, value, text));
}

/* NAN if any part was not counted. A unit that the socket lacks adds nothing. */
static double value_in(const struct series *series, size_t interval)
{
	double sum = 0;

	for (size_t i = 0; i < series->count; i++) {
		const struct count *count = series->counts[i];

		if (count->status != UNSUPPORTED)
			sum += interval < count->series.count ? count->series.at[interval] : NAN;
	}
	return sum;
}

static void make_rows(const void *data, row_visitor *visit, void *context)
{
	const struct intervals *intervals = data;
	char time[GROUPED_SIZE], amount[GROUPED_SIZE], rate[GROUPED_SIZE];
	double start = intervals->start;

	for_each (end, intervals->program->times) {
		snprintf(time, sizeof(time), "%.3f", end);
		for_each (series, intervals->all) {
			const struct count *count = series.counts[0];
			double value = value_in(&series, end_index);
			const char *cells[5] = { time, value_words(count, value, amount) };
			struct table_row row = { cells, 2 };
			bool has_rate = count->bytes > 0 && end > start && !isnan(value);

			if (intervals->bandwidth)
				cells[row.count++] =
					has_rate ? group_digits(value * count->bytes /
									(end - start) / 1e6,
								rate)
						 : "";
			cells[row.count++] = series.scope;
			cells[row.count++] = or_empty(count->event);
			visit(&row, context);
		}
		start = end;
	}
}

static bool shares_row(const struct count *first, const struct count *next)
{
	return count_is_shared(first) && text_is(first->event, next->event) &&
	       first->socket == next->socket;
}

static void gather_series(struct pool *pool, struct intervals *intervals,
			  const struct measurement *measurement, bool verbose)
{
	char scope[SCOPE_SIZE];

	for_each (count, measurement->counts) {
		struct count *const *at = &measurement->counts.at[count_index];
		const char *whose = verbose && count_is_shared(count)
					    ? or_empty(count->unit)
					    : count_scope_words(count, scope);

		intervals->bandwidth |= count_is_shared(count);
		if (!verbose && count_index && shares_row(at[-1], count))
			intervals->all.at[intervals->all.count - 1].count++;
		else if (!verbose || count->status != UNSUPPORTED)
			list_add(pool, intervals->all,
				 (struct series){ at, 1, pool_format(pool, "%s", whose) });
	}
}

void intervals_add_table(struct page *page, const struct measurement *measurement, double start,
			 bool verbose)
{
	if (!measurement->program || !measurement->program->times.count)
		return;

	struct intervals *intervals =
		POOL_COPY(page->pool, (struct intervals){ measurement->program, .start = start });

	gather_series(page->pool, intervals, measurement, verbose);
	page_table(page);
	page_column(page, ALIGN_RIGHT, "%9s", "time");
	/* Wide enough that tables shown one after another line up. */
	page_column(page, ALIGN_RIGHT, "%15s", "count");
	if (intervals->bandwidth)
		page_column(page, ALIGN_RIGHT, "%7s", "MB/s");
	page_column(page, ALIGN_LEFT, "scope");
	page_column(page, ALIGN_LEFT, "event");
	page_stream_rows(page, make_rows, intervals);
}
