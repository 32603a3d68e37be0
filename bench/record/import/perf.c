#include "bench/record/import/perf.h"

#include <stdio.h>

#include "bench/record/record.h"

bool perf_take_value(struct span *text, struct reading *reading)
{
	struct span rest = *text;

	if (span_first(rest) != '<')
		return number_take(text, &reading->number);
	if (!span_is(span_word(&rest), "<not"))
		return false;

	const char *close = memchr(rest.at, '>', rest.length);

	if (!close || !(span_starts(rest, "counted>") || span_starts(rest, "supported>")))
		return false;
	reading->status = span_starts(rest, "counted") ? STATUS_NOT_COUNTED : STATUS_UNSUPPORTED;
	*text = span_between(close + 1, span_end(rest));
	return true;
}

bool perf_is_aggregate(struct span word)
{
	if (word.length < 2 || (*word.at != 'S' && *word.at != 'N') || !is_digit(word.at[1]))
		return false;
	for (size_t i = 2; i < word.length; i++)
		if (!is_digit(word.at[i]) && !strchr("-CDILS", word.at[i]))
			return false;
	return true;
}

bool perf_is_cpu_or_thread(struct span word)
{
	struct span name = word;

	while (name.length && is_digit(name.at[name.length - 1]))
		name.length--;
	return name.length < word.length &&
	       (span_is(name, "CPU") || (name.length > 1 && span_ends(name, "-")));
}

bool perf_is_measure(struct span word)
{
	static const char *const others[] = { "msec", "ns", "us", "ms", "Joules", "mJ", "C", "M" };

	for (size_t i = 0; word.length <= strlen("Joules") && i < ARRAY_SIZE(others); i++)
		if (span_is(word, others[i]))
			return true;
	return number_unit_bytes(word) > 0;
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
static void split_box(struct reading *reading, char name[NAME_LIMIT])
{
	struct span event = reading->event;
	const char *bracket = span_ends(event, "]") ? memchr(event.at, '[', event.length) : NULL;
	const char *slash = memchr(event.at, '/', event.length);

	if (bracket && !span_starts(span_between(bracket, span_end(event)), "[cpu")) {
		reading->box = span_between(bracket + 1, span_end(event) - 1);
		reading->event = span_trim(span_between(event.at, bracket), " \t");
		reading->uncore = span_starts(reading->box, "uncore");
	} else if (slash && event.length < NAME_LIMIT && !span_starts(event, "cpu")) {
		struct span pmu = span_between(event.at, slash), kind = pmu;

		while (kind.length && is_digit(kind.at[kind.length - 1]))
			kind.length--;
		if (kind.length == pmu.length || !span_ends(kind, "_"))
			return;
		reading->box = pmu;
		reading->event = span_between(name, mempcpy(mempcpy(name, kind.at, kind.length - 1),
							    slash, span_end(event) - slash));
	}
}

/* Old versions print r412e as "raw 0x412e". */
static void respell_raw(struct reading *reading, char name[NAME_LIMIT])
{
	struct span event = reading->event;
	size_t skipped = strlen("raw 0x");

	if (!span_starts(event, "raw 0x") || event.length > NAME_LIMIT)
		return;
	reading->event = span_between(
		name, mempcpy(stpcpy(name, "r"), event.at + skipped, event.length - skipped));
}

void perf_add(struct perf_previous *previous, struct parts *parts, struct reading *reading,
	      const char *line)
{
	struct span event = reading->event;
	char name[NAME_LIMIT];

	reading->may_be_box = event.length == previous->length &&
			      memcmp(event.at, previous->event, event.length) == 0;
	previous->length = MIN(event.length, sizeof(previous->event));
	memcpy(previous->event, event.at, previous->length);
	reading->whole = !reading->measure.length || span_is(reading->measure, "Bytes") ||
			 span_is(reading->measure, "ns");
	parts->tally->by_perf = true;
	split_box(reading, name);
	if (reading->event.at != name)
		respell_raw(reading, name);
	parts_add(parts, reading, line);
	if (!reading->in_interval && span_starts(event, "duration_time"))
		tally_elapsed(parts->tally, reading->number.value / 1e9);
}
