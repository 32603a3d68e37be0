/*
 * perf stat -j: one flat object for each count. No JSON parser would do: perf writes decimal commas
 * in some locales and drops braces around metrics, and jq spreads an object over many lines.
 */
#include "bench/import/perf.h"

/* clang-format off */
enum key { VALUE, EVENT, UNIT, RUNNING, RUNTIME, STAMP, CPU, METRIC, METRIC_UNIT, PLACE, KEYS };
/* clang-format on */

static const char *const keys[KEYS] = {
	"counter-value", "event",
	"unit",		 "pcnt-running",
	"event-runtime", "interval",
	"cpu",		 "metric-value",
	"metric-unit",	 "socket|core|die|node|cache|cluster|thread|cgroup"
};

struct perf_json {
	struct perf_previous previous;
	char values[KEYS]
		   [NAME_LIMIT + 2]; /* of the object so far; a name that was cut is too long */
	unsigned given;		     /* a bit for each key */
};

/* Takes a string, or a bare value, which ends at a comma unless that is a decimal one. */
static struct span take_value(struct span *rest)
{
	bool quoted = span_first(*rest) == '"';
	const char *first = rest->at + quoted, *at = first, *end = span_end(*rest);

	while (at < end && *at != '"' &&
	       (quoted || (*at != '}' && (*at != ',' || is_digit(at[1])))))
		at += *at == '\\' && at + 1 < end ? 2 : 1;
	*rest = span_between(at + (quoted && at < end), end);
	return span_trim(span_between(first, at), " \t");
}

/* An escaped control character stays harmless text; only "\/" occurs in real names. */
static void keep(struct perf_json *perf, struct span name, struct span value)
{
	enum key key = VALUE;

	while (key < KEYS &&
	       !(key == PLACE ? span_like(name, keys[key]) : span_is(name, keys[key])))
		key++;
	if (key == KEYS || (key == PLACE && perf->given & BIT(key)))
		return;

	char *text = perf->values[key], *out = stpcpy(text, key == CPU ? "CPU" : "");

	for (size_t i = 0; i < value.length && out <= text + NAME_LIMIT; i++)
		if (value.at[i] != '\\' || value.at[i + 1] != '/')
			*out++ = value.at[i];
	*out = '\0';
	perf->given |= BIT(key);
}

static struct span text_of(const struct perf_json *perf, enum key key)
{
	return span_of(perf->given & BIT(key) ? perf->values[key] : "");
}

/* Returns false if the object was meant as a count, and is none. */
static bool end_object(struct perf_json *perf, struct parts *parts, bool cut_short)
{
	struct span value = text_of(perf, VALUE);
	struct reading reading = {
		.event = text_of(perf, EVENT),
		.place = text_of(perf, perf->given & BIT(CPU) ? CPU : PLACE),
		.measure = text_of(perf, UNIT),
		.in_interval = perf->given & BIT(STAMP),
	};
	bool meant = perf->given & BIT(VALUE);
	bool sound = meant && !cut_short && reading.event.length &&
		     perf_take_value(&value, &reading) && !value.length;

	if (sound) {
		if (perf->given & BIT(RUNNING))
			perf_keep_times(&reading, number_leading(text_of(perf, RUNTIME)),
					number_leading(text_of(perf, RUNNING)));
		perf_keep_percent(&reading, text_of(perf, METRIC), text_of(perf, METRIC_UNIT));
		reading.vouched = parts->signed_by_tool = true;
		reading.stamp = number_leading(text_of(perf, STAMP));
		perf_add(&perf->previous, parts, &reading);
	}
	perf->given = 0;
	return sound || !meant;
}

static enum line_kind read_line(void *state, struct parts *parts, const char *line)
{
	struct perf_json *perf = state;
	struct span rest = span_of(line);
	bool sound = true, paired = false;

	if (perf_read_start(parts, rest) || !strchr("[{}\"", *line))
		return LINE_FOREIGN;
	while (rest.length) {
		if (*rest.at != '"') {
			if (perf->given && (*rest.at == '{' || *rest.at == '}'))
				sound &= end_object(perf, parts, false);
			rest = span_skip(rest, 1);
			continue;
		}

		struct span key = take_value(&rest);

		rest = span_trim(rest, " \t");
		if (span_first(rest) == ':') {
			rest = span_trim(rest, ": \t");
			keep(perf, key, take_value(&rest));
			paired = true;
		}
	}
	/* An object that lacks its brace is still a count, if it got as far as its percentage. */
	if (*line == '{' && perf->given & BIT(VALUE))
		sound &= end_object(perf, parts, !(perf->given & BIT(RUNNING)));
	return !sound ? LINE_BROKEN : paired ? LINE_READ : LINE_FOREIGN;
}

const struct reader reader_perf_json = { "perf-json", sizeof(struct perf_json), read_line, NULL };
