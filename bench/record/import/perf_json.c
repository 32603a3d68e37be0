/*
 * perf stat -j: one flat object for each count. No JSON parser would do: perf writes decimal commas
 * in some locales and drops braces around metrics, and jq spreads an object over many lines.
 */
#include <stdio.h>

#include "bench/record/import/perf.h"

struct text {
	char bytes[NAME_LIMIT + 1]; /* one more than a name may have, so that a cut is noticed */
	size_t length;
};

/* The object so far. */
struct object {
	struct reading reading;
	struct text event, place, measure, metric, metric_unit;
	double stamp, nanoseconds;
	bool has_value, broken;
};

struct perf_json {
	struct perf_previous previous;
	struct object object;
};

/* Takes a string, whose opening quote is the first character, off the front of *rest. */
static struct span take_string(struct span *rest)
{
	const char *first = rest->at + 1, *at = first, *end = span_end(*rest);

	while (at < end && *at != '"')
		at += *at == '\\' && at + 1 < end ? 2 : 1;
	*rest = span_between(at + (at < end), end);
	return span_between(first, at);
}

/* An escaped control character stays harmless text; only "\/" occurs in real names. */
static void keep(struct text *text, const char *prefix, struct span value)
{
	text->length = stpcpy(text->bytes, prefix) - text->bytes;
	for (size_t i = 0; i < value.length && text->length < sizeof(text->bytes); i++)
		if (value.at[i] != '\\' || i + 1 == value.length || value.at[i + 1] != '/')
			text->bytes[text->length++] = value.at[i];
}

static struct span kept(const struct text *text)
{
	return (struct span){ text->bytes, text->length };
}

static double fraction(struct span value)
{
	struct number number;

	return number_take(&value, &number) ? number_as_fraction(&number) : 0;
}

static void take_pair(struct object *object, struct span key, struct span value)
{
	static const char *const places[] = {
		"socket", "core", "die", "node", "cache", "cluster", "thread", "cgroup",
	};

	if (span_is(key, "counter-value")) {
		object->has_value = true;
		object->broken = !perf_take_value(&value, &object->reading) || value.length;
	} else if (span_is(key, "event")) {
		keep(&object->event, "", value);
	} else if (span_is(key, "unit")) {
		keep(&object->measure, "", value);
	} else if (span_is(key, "pcnt-running")) {
		object->reading.running = MAX(fraction(value), 0.001);
	} else if (span_is(key, "event-runtime")) {
		object->nanoseconds = fraction(value);
	} else if (span_is(key, "interval")) {
		object->stamp = fraction(value);
		object->reading.in_interval = true;
	} else if (!object->reading.in_interval && span_starts(key, "metric-")) {
		if (span_is(key, "metric-value") || span_is(key, "metric-unit"))
			keep(span_ends(key, "unit") ? &object->metric_unit : &object->metric, "",
			     value);
	} else if (span_is(key, "cpu")) {
		keep(&object->place, "CPU", value);
	}
	for (size_t i = 0; i < ARRAY_SIZE(places) && !object->place.length; i++)
		if (span_is(key, places[i]))
			keep(&object->place, "", value);
}

/* Returns false if the object was meant as a count, and is none. */
static bool end_object(struct perf_json *perf, struct parts *parts, const char *line)
{
	struct object *object = &perf->object;
	struct reading *reading = &object->reading;
	bool sound = !object->has_value || (!object->broken && object->event.length);

	if (object->has_value && sound) {
		reading->event = kept(&object->event);
		reading->place = kept(&object->place);
		reading->measure = kept(&object->measure);
		if (object->metric.length)
			perf_keep_percent(reading, kept(&object->metric),
					  kept(&object->metric_unit));
		reading->enabled =
			reading->running ? object->nanoseconds / 1e7 / reading->running : 0;
		reading->vouched = parts->signed_by_tool = true;
		if (reading->in_interval)
			parts_interval(parts, object->stamp);
		perf_add(&perf->previous, parts, reading, line);
	}
	*reading = (struct reading){ 0 };
	object->event.length = object->place.length = object->measure.length = 0;
	object->metric.length = object->metric_unit.length = 0;
	object->has_value = false;
	object->nanoseconds = 0;
	return sound;
}

/* A bare value ends at a comma, unless that is a decimal one. */
static struct span take_bare(struct span *rest)
{
	const char *first = rest->at, *at = first, *end = span_end(*rest);

	while (at < end && *at != '}' && *at != '"' && (*at != ',' || is_digit(at[1])))
		at++;
	*rest = span_between(at, end);
	return span_trim(span_between(first, at), " \t");
}

static enum line_kind read_line(void *state, struct parts *parts, const char *line)
{
	struct perf_json *perf = state;
	struct span rest = span_of(line);
	bool sound = true, paired = false;

	if (span_starts(rest, "# started on")) {
		parts_next_run(parts);
		parts->headed = true;
	}
	if (!strchr("[{}\"", *line))
		return LINE_FOREIGN;
	while (rest.length) {
		if (*rest.at != '"') {
			if (*rest.at == '{' || *rest.at == '}')
				sound &= end_object(perf, parts, line);
			rest.at++, rest.length--;
			continue;
		}

		struct span key = take_string(&rest);

		rest = span_trim(rest, " \t");
		if (span_first(rest) != ':')
			continue;
		rest = span_trim(rest, ": \t");
		take_pair(&perf->object, key,
			  span_first(rest) == '"' ? take_string(&rest) : take_bare(&rest));
		paired = true;
	}
	/* An object that lacks its brace is still a count, if it got as far as its percentage. */
	if (*line == '{' && perf->object.has_value) {
		perf->object.broken |= !perf->object.reading.running;
		sound &= end_object(perf, parts, line);
	}
	if (!sound)
		return LINE_BROKEN;
	return paired ? LINE_READ : LINE_FOREIGN;
}

const struct reader reader_perf_json = {
	.name = "perf-json",
	.state_size = sizeof(struct perf_json),
	.read = read_line,
};
