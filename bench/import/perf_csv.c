/*
 * perf stat -x: [time] [place [CPUs]] value [measure] event [cgroup] [variance] [run time, running]
 * and then metrics. perf quotes nothing, so an event or a decimal comma can span several fields.
 */
#include "bench/import/perf.h"

#define MOST_FIELDS 32

struct perf_csv {
	struct perf_previous previous;
	char separator; /* of the last count; 0 before the first */
};

/* Empty fields are left out, so a separator of several characters needs no care. */
struct fields {
	struct span all[MOST_FIELDS + 1]; /* an empty one follows the last */
	size_t count, next;
	char separator;
};

static void split(struct fields *fields, struct span rest, char separator)
{
	const char padding[] = { separator == '.' ? ' ' : separator, ' ', '|', ';', '\0' };

	fields->count = fields->next = 0;
	fields->separator = separator;
	while (rest.length && fields->count < MOST_FIELDS) {
		struct span field = span_trim(span_cell(&rest, separator), padding);

		if (separator == ' ' && span_is(field, "<not"))
			field = span_between(field.at, span_end(span_word(&rest)));
		if (field.length)
			fields->all[fields->count++] = field;
	}
	fields->all[fields->count] = (struct span){ rest.at, 0 };
}

static struct span peek(const struct fields *fields, size_t ahead)
{
	return fields->all[MIN(fields->next + ahead, fields->count)];
}

static bool read_value(struct span field, struct reading *reading)
{
	return perf_take_value(&field, reading) && !field.length;
}

/* The next field, joined to the two decimals that a decimal comma has split from it. */
static struct span take_decimal(struct fields *fields)
{
	struct span field = peek(fields, 0), decimals = span_trim(peek(fields, 1), "%");

	fields->next++;
	if (fields->separator != ',' || !span_like(field, "#") || decimals.length != 2 ||
	    !span_like(decimals, "#") || decimals.at != span_end(field) + 1)
		return field;
	fields->next++;
	return span_between(field.at, span_end(decimals) + (*span_end(decimals) == '%'));
}

/* A decimal comma splits the time too, whose nine decimals no event's name follows. */
static void join_time(struct fields *fields)
{
	struct span seconds = peek(fields, 0), decimals = peek(fields, 1);

	if (fields->separator == ',' && decimals.length == 9 && span_like(seconds, "#") &&
	    span_like(decimals, "#"))
		fields->all[++fields->next] = span_between(seconds.at, span_end(decimals));
}

static void take_front(struct fields *fields, struct reading *reading)
{
	join_time(fields);

	struct span first = peek(fields, 0), second = peek(fields, 1);
	struct reading scratch = { 0 };
	struct number number;

	if (span_is(first, "summary")) {
		fields->next++;
	} else if (number_read(first, &number) && (number.decimal || number.doubt) &&
		   (perf_is_aggregate(second) ||
		    (perf_is_cpu_or_thread(second) &&
		     (span_starts(second, "CPU") || name_kind(second) == NAME_OTHER)) ||
		    read_value(second, &scratch))) {
		reading->stamp = number_as_fraction(&number);
		reading->in_interval = true;
		fields->next++;
	}
	first = peek(fields, 0);
	if (perf_is_aggregate(first) ||
	    (!is_digit(span_first(first)) && perf_is_cpu_or_thread(first))) {
		reading->place = first;
		fields->next += perf_is_aggregate(first) ? 2 : 1;
	}
}

static bool has_open_slash(struct span event)
{
	bool open = false;

	for (size_t i = 0; i < event.length; i++)
		open ^= event.at[i] == '/';
	return open;
}

static bool take_event(struct fields *fields, struct reading *reading)
{
	if (perf_is_measure(peek(fields, 0)) && is_letter(span_first(peek(fields, 1))))
		reading->measure = fields->all[fields->next++];
	reading->event = peek(fields, 0);
	if (!is_letter(span_first(reading->event)))
		return false;
	for (fields->next++; fields->next < fields->count; fields->next++) {
		struct span field = peek(fields, 0);

		if (has_open_slash(reading->event) || span_first(field) == '[' ||
		    (fields->separator == ':' && !is_digit(*field.at)))
			reading->event = span_between(reading->event.at, span_end(field));
		else if (is_digit(*field.at))
			break;
		else if (!reading->place.length)
			reading->place = field; /* a cgroup */
	}
	/* With a wrong separator, or none, the rest of the line would pass for a name. */
	return !memchr(reading->event.at, '#', reading->event.length) &&
	       (span_ends(reading->event, "]") ||
		!memchr(reading->event.at, ' ', reading->event.length));
}

/* Returns whether the run time and the percentage are there. Old versions print neither. */
static bool take_times(struct fields *fields, struct reading *reading)
{
	struct number nanoseconds, running;

	if (!number_read(peek(fields, 0), &nanoseconds))
		return false;
	fields->next++;
	if (!number_read(take_decimal(fields), &running))
		return false;
	perf_keep_times(reading, nanoseconds.value, number_as_fraction(&running));

	struct span metric = take_decimal(fields);

	perf_keep_percent(reading, metric, peek(fields, 0));
	return true;
}

static bool read_fields(struct span line, char separator, struct reading *reading)
{
	struct fields fields;

	*reading = (struct reading){ 0 };
	split(&fields, line, separator);
	take_front(&fields, reading);
	if (!read_value(take_decimal(&fields), reading) || !take_event(&fields, reading))
		return false;
	if (span_ends(peek(&fields, 0), "%") || span_like(peek(&fields, 1), "#%"))
		take_decimal(&fields); /* the variance */

	bool ends = fields.next >= fields.count;

	reading->vouched = take_times(&fields, reading);
	return reading->vouched || (ends && separator != ' ' && separator != '\t');
}

/* The separator is one of the first few characters that neither a number nor a place has. */
static bool find_separator(struct perf_csv *perf, struct span line, struct reading *reading)
{
	char tried[8] = { perf->separator ? perf->separator : '"' };
	size_t count = 1;

	for (size_t i = 0; i < line.length && count + 1 < sizeof(tried); i++) {
		char c = line.at[i];

		if (is_digit(c) || is_letter(c) || strchr("\"<>.-_", c) || strchr(tried, c))
			continue;
		tried[count++] = c;
		if (read_fields(line, c, reading)) {
			perf->separator = c;
			return true;
		}
	}
	return false;
}

/* A further metric of the last event has a line with no value, measure or event. */
static bool is_metric_line(const struct perf_csv *perf, struct span line)
{
	const char empty[] = { perf->separator, perf->separator, perf->separator };
	const char *gap =
		perf->separator ? memmem(line.at, line.length, empty, sizeof(empty)) : NULL;

	return gap && !line_looks_like_count(span_between(line.at, gap));
}

static enum line_kind read_line(void *state, struct parts *parts, const char *line)
{
	struct perf_csv *perf = state;
	struct span text = span_of(line);
	struct reading reading;

	if (perf_read_start(parts, text))
		return LINE_READ;
	if (!(perf->separator && read_fields(text, perf->separator, &reading)) &&
	    !find_separator(perf, text, &reading))
		return is_metric_line(perf, text) ? LINE_READ : LINE_FOREIGN;
	/* Other tables have such columns too, but not the empty one that stands for a measure. */
	if (reading.vouched && !parts->signed_by_tool)
		parts->signed_by_tool = name_kind(reading.event) != NAME_OTHER ||
					(reading.running <= 100 && !is_blank(perf->separator) &&
					 reading.event.at[-1] == perf->separator &&
					 reading.event.at[-2] == perf->separator);
	if (!span_starts(text, "summary") || !parts->rows->stamps)
		perf_add(&perf->previous, parts, &reading);
	return LINE_READ;
}

const struct reader reader_perf_csv = { "perf-csv", sizeof(struct perf_csv), read_line, NULL };
