/* perf stat's text: [time] [place [CPUs]] value [measure] event [cgroup] [# metric] [(running)] */

#include "bench/import/perf.h"

#define THREAD_NAME_WORDS 4
#define MARGIN_SIZE	  96

struct perf_text {
	struct perf_previous previous;
	bool in_block;		  /* between the heading and the elapsed time */
	bool lacks_running;	  /* the last count's percentage may still follow */
	char margin[MARGIN_SIZE]; /* what stood before the heading: a log's time, a rank, "#" */
};

static void learn_margin(struct perf_text *perf, const char *line)
{
	const char *heading = strstr(line, "Performance counter stats");
	struct span margin = span_trim(span_between(line, heading ? heading : line), " \t");

	/* A bare number could not be told from the first digits of a count. */
	if (margin.length >= MARGIN_SIZE || span_like(margin, "#"))
		margin.length = 0;
	SPAN_COPY(perf->margin, margin);
}

/* What follows the margin, in which any number stands for any other; NULL if it is not there. */
static const char *past_margin(const char *margin, const char *at)
{
	while (*margin) {
		if (is_digit(*margin) && is_digit(*at)) {
			margin += strspn(margin, DIGITS);
			at += strspn(at, DIGITS);
		} else if (*margin++ != *at++) {
			return NULL;
		}
	}
	return is_blank(*at) ? at : NULL;
}

/* Without the heading, only the usual marks of a quotation or a comment are known as a margin. */
static const char *skip_margin(const struct perf_text *perf, const char *line)
{
	const char *at = *perf->margin ? past_margin(perf->margin, line) : NULL;

	at = at ? at : line + strspn(line, "|/:");
	return is_blank(*at) ? at + strspn(at, " \t") : line;
}

static bool starts_value(struct span text)
{
	return is_digit(span_first(text)) || span_first(text) == '<';
}

/* Takes a CPU, a socket or a thread off the front of *rest, if one is there. */
static void take_place(struct span *rest, struct span *place)
{
	struct span after = *rest, word = span_word(&after);

	if (perf_is_aggregate(word)) {
		*place = word;
		*rest = after;
		if (span_like(span_word(&after), "#") &&
		    (starts_value(after) || span_first(after) == '#'))
			*rest = after;
		return;
	}
	for (int i = 0; i < THREAD_NAME_WORDS && !starts_value(*rest); i++) {
		if (perf_is_cpu_or_thread(word)) {
			*place = span_between(rest->at, span_end(word));
			*rest = after;
			return;
		}
		word = span_word(&after);
	}
}

/* A time has decimals, and more of the line's front follows it: an event's name follows a count. */
static bool take_time(struct span *rest, double *stamp)
{
	struct span after = *rest, word = span_word(&after), place = { 0 }, beyond = after;
	struct number number;

	if (!number_read(word, &number) || !(number.decimal || number.doubt))
		return false;
	if (!starts_value(after) && span_first(after) != '#')
		take_place(&beyond, &place);
	/* Nine decimals are perf's own. With fewer, a "#" could as well follow a count. */
	if (!starts_value(beyond) && !(span_first(beyond) == '#' && word.length > 10))
		return false;
	*stamp = number_as_fraction(&number);
	*rest = after;
	return true;
}

/* "(49.98%)", or in older versions "[49.98%]" and "(scaled from 49.98%)". 0 if there is none. */
static double find_running(struct span tail)
{
	for (const char *at = tail.at; (at = strpbrk(at, "([")) && at < span_end(tail);) {
		struct span rest = span_trim(span_between(++at, span_end(tail)), " ");
		struct number number;

		rest = span_skip(rest,
				 span_starts(rest, "scaled from ") ? strlen("scaled from ") : 0);
		if (!is_digit(span_first(rest)) || !number_take(&rest, &number) ||
		    !span_like(span_trim(rest, " "), "%)*|%]*"))
			continue;
		/* perf prints two decimals, so "(150%)" is somebody's remark and no fault. */
		if (number_as_fraction(&number) <= 100 || number.decimal)
			return MAX(number_as_fraction(&number), 0.001);
	}
	return 0;
}

static void find_percent(struct span tail, struct reading *reading)
{
	const char *mark = memchr(tail.at, '#', tail.length);
	const char *sign = mark ? memchr(mark, '%', span_end(tail) - mark) : NULL;

	if (sign)
		perf_keep_percent(reading, span_trim(span_between(mark, sign), "# \t"),
				  span_between(sign, span_end(tail)));
}

/* perf's own, or an arrow or a comment that somebody added. */
static bool starts_remarks(struct span text)
{
	return !text.length || strchr("#([<", *text.at) || (*text.at & 0x80) ||
	       span_starts(text, "//");
}

/* Takes the measure, the event and its cgroup. Returns false if more than remarks follow. */
static bool take_event(struct span *rest, struct reading *reading)
{
	struct span word = span_word(rest), after = *rest;

	if (!starts_remarks(*rest) && perf_is_measure(word)) {
		reading->measure = word;
		word = span_word(rest);
		after = *rest;
	}
	reading->event = word;
	word = span_word(&after);
	if ((span_first(word) == '[' && span_ends(word, "]") && is_letter(word.at[1])) ||
	    (span_is(reading->event, "raw") && span_starts(word, "0x"))) {
		reading->event = span_between(reading->event.at, span_end(word));
		*rest = after;
		word = span_word(&after);
	}
	if (!starts_remarks(*rest) && starts_remarks(after) &&
	    (reading->vouched || span_first(word) == '/')) {
		/* A cgroup sets counts apart like a CPU, which says more where both are. */
		reading->place = reading->place.length ? reading->place : word;
		*rest = after;
	}
	return is_letter(span_first(reading->event)) && starts_remarks(*rest);
}

/* -v prints "NAME: value enabled running" before the results. */
static bool is_verbose_line(struct span rest)
{
	size_t numbers = 0;

	if (!span_ends(span_word(&rest), ":"))
		return false;
	while (span_like(span_trim(span_word(&rest), ":-"), "#"))
		numbers++;
	return numbers >= 3 && !rest.length;
}

static enum line_kind read_other(struct perf_text *perf, struct parts *parts, struct span rest,
				 const char *line)
{
	if (span_has(rest, "counter stats for")) {
		parts_next_run(parts);
		parts->signed_by_tool = parts->headed = perf->in_block = true;
		parts->rows->scope =
			span_like(rest, "*'system wide*|*'CPU(s)*") ? SCOPE_CPU : SCOPE_TASK;
		learn_margin(perf, line);
		return LINE_READ;
	}
	/* The percentage follows the last of an event's metrics, or a mailer wrapped the line. */
	double running = perf->lacks_running && !starts_value(rest) ? find_running(rest) : 0;

	if (running && parts->last_row) {
		parts->last_row->running_sum += running - 100;
		parts->last_row->most_running = MAX(parts->last_row->most_running, running);
	}
	perf->lacks_running &= !running && span_first(rest) == '#';
	if (running || (span_first(rest) == '#' && parts->row_count))
		return LINE_READ;
	if (perf->in_block && is_digit(span_first(rest)))
		return LINE_BROKEN;
	return is_verbose_line(rest) ? LINE_READ : LINE_FOREIGN;
}

static enum line_kind read_line(void *state, struct parts *parts, const char *line)
{
	struct perf_text *perf = state;
	const char *start = skip_margin(perf, line);
	struct span rest = span_trim(span_of(start), "\"`");
	struct reading reading = { 0 };

	reading.in_interval = take_time(&rest, &reading.stamp);
	reading.vouched = perf->in_block;
	take_place(&rest, &reading.place);

	struct span front = rest;

	if (!perf_take_value(&rest, &reading) || !is_blank(span_first(rest)))
		return read_other(perf, parts, front, line);
	rest = span_trim(rest, " \t");
	if (span_like(rest, "seconds *|+-*|(+*|(-*")) {
		if (span_has(rest, "elapsed")) {
			parts_elapsed(parts, number_as_fraction(&reading.number));
			parts_next_run(parts);
			perf->in_block = false;
		}
		return LINE_READ;
	}
	/* perf's times have nine decimals, as a program's own output hardly will. */
	reading.vouched |=
		reading.in_interval && strspn(start + strspn(start, DIGITS), "." DIGITS) == 10;
	if (!take_event(&rest, &reading))
		return reading.vouched ? LINE_BROKEN : LINE_FOREIGN;
	if (reading.in_interval && !reading.vouched && name_kind(reading.event) == NAME_OTHER)
		return LINE_FOREIGN;
	reading.running = find_running(rest);
	if (!reading.in_interval)
		find_percent(rest, &reading);
	parts->signed_by_tool |= reading.in_interval && reading.vouched;
	perf->lacks_running = !reading.running;
	perf_add(&perf->previous, parts, &reading);
	return LINE_READ;
}

const struct reader reader_perf_text = { "perf", sizeof(struct perf_text), read_line, NULL };
