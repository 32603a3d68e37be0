/* perf stat's text: [time] [place [CPUs]] value [measure] event [cgroup] [# metric] [(running)] */
#include <stdio.h>

#include "bench/record/import/names.h"
#include "bench/record/import/perf.h"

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
	if (margin.length >= MARGIN_SIZE || span_is_digits(margin))
		margin.length = 0;
	snprintf(perf->margin, MARGIN_SIZE, "%.*s", (int)margin.length, margin.at);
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
		if (span_is_digits(span_word(&after)) &&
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

/* The percentage that ends at `sign`, if it stands alone in its brackets; else 0. */
static double running_before(const char *first, const char *sign)
{
	const char *at = sign;
	struct number number;

	while (at > first && at[-1] != '(' && at[-1] != '[' && at[-1] != '%')
		at--;

	struct span inside = span_trim(span_between(at, sign), " ");

	if (span_starts(inside, "scaled from "))
		inside = span_between(inside.at + strlen("scaled from "), span_end(inside));
	if (at == first || at[-1] == '%' || !is_digit(span_first(inside)) ||
	    !number_read(inside, &number))
		return 0;
	/* perf prints two decimals, so "(150%)" is somebody's remark and no fault. */
	if (number_as_fraction(&number) > 100 && is_digit(sign[-3]))
		return 0;
	return MAX(number_as_fraction(&number), 0.001);
}

/* "(49.98%)", or in older versions "[49.98%]" and "(scaled from 49.98%)". 0 if there is none. */
static double find_running(struct span tail)
{
	double running = 0;

	for (size_t i = 1; i < tail.length && !running; i++)
		if (tail.at[i - 1] == '%' && (tail.at[i] == ')' || tail.at[i] == ']'))
			running = running_before(tail.at, tail.at + i - 1);
	return running;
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

static enum line_kind read_seconds(struct perf_text *perf, struct parts *parts,
				   const struct number *number, struct span rest)
{
	if (span_has(rest, "elapsed")) {
		tally_elapsed(parts->tally, number_as_fraction(number));
		parts_next_run(parts);
		perf->in_block = false;
	}
	return LINE_READ;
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
		/*
		 * A cgroup. Its counts are set apart like a CPU's, which says more where both
		 * are.
		 */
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
	while (span_is_digits(span_trim(span_word(&rest), ":-")))
		numbers++;
	return numbers >= 3 && !rest.length;
}

static enum line_kind read_other(struct perf_text *perf, struct parts *parts, struct span rest,
				 const char *line)
{
	if (span_has(rest, "counter stats for")) {
		parts_next_run(parts);
		parts->signed_by_tool = parts->headed = perf->in_block = true;
		parts->tally->scope = span_has(rest, "'system wide") || span_has(rest, "'CPU(s)")
					      ? "cpu"
					      : "task";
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
	double stamp = 0;

	reading.in_interval = take_time(&rest, &stamp);
	reading.vouched = perf->in_block;
	take_place(&rest, &reading.place);

	struct span front = rest;

	if (!perf_take_value(&rest, &reading) || !is_blank(span_first(rest)))
		return read_other(perf, parts, front, line);
	rest = span_trim(rest, " \t");
	if (span_starts(rest, "seconds ") || span_starts(rest, "+-") || span_starts(rest, "(+") ||
	    span_starts(rest, "(-"))
		return read_seconds(perf, parts, &reading.number, rest);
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
	if (reading.in_interval) {
		parts->signed_by_tool |= reading.vouched;
		parts_interval(parts, stamp);
	}
	perf->lacks_running = !reading.running;
	perf_add(&perf->previous, parts, &reading, line);
	return LINE_READ;
}

const struct reader reader_perf_text = {
	.name = "perf",
	.state_size = sizeof(struct perf_text),
	.read = read_line,
};
