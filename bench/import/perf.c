#include "bench/import/perf.h"

bool perf_take_value(struct span *text, struct reading *reading)
{
	if (span_first(*text) != '<')
		return number_take(text, &reading->number);
	if (!span_like(*text, "<not *counted>*|<not *supported>*"))
		return false;
	reading->absence =
		span_has(span_cell(text, '>'), "counted") ? ABSENT_NOT_COUNTED : ABSENT_UNSUPPORTED;
	return true;
}

bool perf_is_aggregate(struct span word)
{
	return word.length > 1 && (*word.at == 'S' || *word.at == 'N') && is_digit(word.at[1]) &&
	       span_is_made_of(span_skip(word, 1), DIGITS "-CDILS");
}

bool perf_is_cpu_or_thread(struct span word)
{
	return span_first(word) != '-' && span_like(word, "CPU#|*-#");
}

bool perf_is_measure(struct span word)
{
	return word.length <= strlen("Joules") &&
	       (span_like(word, "msec|ns|us|ms|Joules|mJ|C|M") || number_unit_bytes(word) > 0);
}

void perf_keep_times(struct reading *reading, double nanoseconds, double running)
{
	reading->running = MAX(running, 0.001);
	reading->enabled = nanoseconds / 1e7 / reading->running;
}

bool perf_read_start(struct parts *parts, struct span line)
{
	if (!span_starts(line, "# started on"))
		return false;
	parts_next_run(parts);
	return parts->headed = true;
}

void perf_keep_percent(struct reading *reading, struct span number, struct span words)
{
	struct number percent;

	words = span_trim(words, "% \t");
	if (reading->in_interval || !span_starts(words, "of all ") ||
	    !number_read(number, &percent))
		return;

	const char *first = words.at + strlen("of "), *end = first;

	while (end < span_end(words) && !strchr("([<#/", *end) && end - first < NAME_LIMIT)
		end++;
	reading->percent = number_as_fraction(&percent);
	reading->percent_of = span_trim(span_between(first, end), " \t");
}

/* "uncore_imc_3/x/" is "uncore_imc/x/" on unit uncore_imc_3, and so is "x [uncore_imc_3]". */
static void respell(struct reading *reading, char name[NAME_LIMIT])
{
	struct span event = reading->event, bare = event, box = span_take_bracket(&bare);
	const char *slash = memchr(event.at, '/', event.length);
	struct span pmu = span_between(event.at, slash ? slash : event.at);

	if (box.length && !span_starts(box, "cpu")) {
		reading->box = box;
		reading->event = bare;
		reading->uncore = span_starts(box, "uncore");
	} else if (slash && event.length < NAME_LIMIT && span_like(pmu, "*_#") &&
		   !span_starts(pmu, "cpu")) {
		char *end = mempcpy(name, pmu.at, span_stem(pmu).length - 1);

		reading->box = pmu;
		reading->event = span_between(name, mempcpy(end, slash, span_end(event) - slash));
	} else if (event.length < NAME_LIMIT && span_starts(event, "raw 0x")) {
		/* Old versions print r412e so. */
		event = span_skip(event, strlen("raw 0x"));
		reading->event =
			span_between(name, mempcpy(stpcpy(name, "r"), event.at, event.length));
	}
}

void perf_add(struct perf_previous *previous, struct parts *parts, struct reading *reading)
{
	char name[NAME_LIMIT];

	if (reading->in_interval)
		parts_interval(parts, reading->stamp);
	reading->may_be_box = span_equal(reading->event, span_of(previous->event));
	if (!reading->may_be_box)
		SPAN_COPY(previous->event, reading->event);
	reading->whole = !reading->measure.length || span_like(reading->measure, "Bytes|ns");
	parts->rows->by_perf = true;
	respell(reading, name);
	parts_add(parts, reading);
	if (!reading->in_interval && span_starts(reading->event, "duration_time"))
		parts_elapsed(parts, reading->number.value / 1e9);
}
