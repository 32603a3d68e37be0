/*
 * What people type: "NAME value", "NAME = value", "NAME: value", two columns of CSV, or a line of
 * names above a line of values for each run. A line counts only if all of it is understood.
 */

#include "bench/import/perf.h"
#include "msr/base/text.h"

#define SEPARATORS	" \t:=,;|\"`*~>"
#define MOST_PAIRS	32
#define LONGEST_HEADING 4096

struct plain {
	char heading[LONGEST_HEADING]; /* of the table that is being read, or empty */
};

struct name {
	char event[NAME_LIMIT + 2], place[NAME_LIMIT + 2], box[NAME_LIMIT + 2];
	struct span measure; /* as in "data volume [GBytes]" */
};

/* Where the number after such a word goes, as in "Socket 1 channel 3"; NULL for other words. */
static char *field_for(struct name *name, struct span word)
{
	if (span_like(word, "socket|package|node|cpu|core|thread"))
		return name->place;
	return span_like(word, "channel|chan|ch|unit|box") ? name->box : NULL;
}

static void append(char *field, struct span text)
{
	text_append(field, NAME_LIMIT + 2, "%s%.*s", *field ? " " : "",
		    (int)MIN(text.length, NAME_LIMIT + 1), text.at);
}

static bool starts_value(const char *at)
{
	return is_digit(at[*at == '-' || *at == '+']) || strncmp(at, "<not", strlen("<not")) == 0;
}

/* The end of a word of a name, which a value may follow after nothing more than a ',' or '='. */
static const char *word_end(const char *at)
{
	bool in_terms = false; /* of cpu/event=0x2e,umask=0x41/ */

	for (; *at && !is_blank(*at); at++) {
		in_terms ^= *at == '/';
		if (!in_terms && strchr(":=,;|", *at) &&
		    starts_value(at + 1 + strspn(at + 1, "\"~")))
			break;
	}
	return at;
}

/* Returns where the value starts, or NULL if there is none. */
static const char *take_name(const char *at, struct name *name)
{
	for (at += strspn(at, SEPARATORS "-"); *at && !starts_value(at);
	     at += strspn(at, SEPARATORS)) {
		struct span word = span_trim(span_between(at, word_end(at)), SEPARATORS);
		struct span stem = span_trim(word, DIGITS);
		char *field = field_for(name, stem);

		at = word_end(at);

		const char *index = at + strspn(at, " ");
		size_t digits = strspn(index, DIGITS);

		if (field && stem.length == word.length && digits && digits <= 3 && index[digits]) {
			at = index + digits;
			append(field, span_between(word.at, at));
		} else if (perf_is_aggregate(word) || (field && stem.length < word.length)) {
			append(field ? field : name->place, word);
		} else if (number_unit_bytes(span_trim(word, "[]()"))) {
			name->measure = span_trim(word, "[]()");
		} else if (!span_like(word, "global|total|-")) {
			append(name->event, word);
		}
	}
	return *at ? at : NULL;
}

/* Takes a multiplier, as in "600k", and a measure. Returns what follows, unless it is a remark. */
static struct span take_tail(struct span rest, struct reading *reading)
{
	struct span after = rest = span_trim(rest, SEPARATORS "."), word = span_word(&after);
	double factor = span_is(word, "k") ? 1e3 : span_like(word, "M|million") ? 1e6 : 1e9;

	if (span_like(word, "k|M|million|G|billion") && !reading->number.doubt) {
		reading->number = (struct number){ .value = reading->number.value * factor };
		rest = after;
		word = span_word(&after);
	}
	if (number_unit_bytes(word) || span_is(word, "msec"))
		reading->measure = word;
	if (reading->measure.length || span_like(word, "lines|events"))
		rest = after;
	return span_first(rest) == '#' || span_like(rest, "(*|//*") ? span_of("") : rest;
}

/* Prose and metrics start with the same words as events, so several words must have a meaning. */
static bool is_prose(const char *event)
{
	struct event_name name;
	struct meaning meaning;

	if (!strpbrk(event, " ,;") || (strchr(event, '/') && !strchr(event, ' ')) ||
	    name_kind(span_of(event)) == NAME_OTHER)
		return false;
	name_parse(span_of(event), &name);
	meaning_of(&name, false, CPUS_X86, NULL, &meaning);
	return !*meaning.role;
}

/* A formula goes on with an operator, and a damaged number with anything. */
static bool ends_value(struct span rest)
{
	struct span after = rest, word = span_word(&after);

	if (span_is(word, "*") && after.length)
		return false;
	if (!rest.length || strchr(" \t,;|\"", *rest.at))
		return !span_starts(word, "*(");
	word = span_trim(word, SEPARATORS ".");
	return !word.length || (word.length == 1 && is_letter(*rest.at)) || number_unit_bytes(word);
}

/* Takes one name and value off the front of *text. The reading points into *name. */
static bool take_pair(struct span *text, struct name *name, struct reading *reading)
{
	*reading = (struct reading){ 0 };
	*name->event = *name->place = *name->box = '\0';
	name->measure = reading->measure;

	const char *value = take_name(text->at, name);

	if (!value || !is_letter(*name->event) || is_prose(name->event))
		return false;

	struct span rest = span_between(value, span_end(*text));

	/* In "NAME,600000,12" the second comma starts a third column. */
	if (!perf_take_value(&rest, reading) ||
	    (value[-1] == ',' && reading->number.decimal == ','))
		return false;
	reading->event = span_of(name->event);
	reading->place = span_of(name->place);
	reading->box = span_of(name->box);
	reading->measure = name->measure;
	if (!ends_value(rest))
		return false;
	*text = take_tail(rest, reading);
	return true;
}

/* Takes the next cell off *rest. PAPI's examples put each name in brackets. */
static struct span take_column(struct span *rest, const char *heading)
{
	const char *mark = strpbrk(heading, "|;,\t");

	*rest = span_trim(*rest, "| []");
	if (!mark && *heading == '[' && memchr(rest->at, '[', rest->length))
		mark = "]";
	return span_trim(span_cell(rest, mark ? *mark : ' '), "[] ");
}

static bool is_event_title(struct span cell)
{
	return !memchr(cell.at, ' ', cell.length) && line_looks_like_count(cell);
}

static bool is_heading(const char *line)
{
	size_t events = 0;

	for (struct span rest = span_of(line); rest.length;) {
		struct span cell = take_column(&rest, line);

		if (cell.length && (!is_letter(*cell.at) || memchr(cell.at, '=', cell.length)))
			return false;
		events += is_event_title(cell);
	}
	return events > 1 && strlen(line) < LONGEST_HEADING;
}

/* Returns whether the line has a number below each event. Adds them unless `parts` is NULL. */
static bool read_row(const char *heading, struct parts *parts, const char *line)
{
	struct span titles = span_trim(span_of(heading), "| "),
		    rest = span_trim(span_of(line), "| ");

	while (titles.length) {
		struct reading reading = { .event = take_column(&titles, heading) };
		struct span cell = take_column(&rest, heading);

		if (!is_event_title(reading.event))
			continue;
		if (!number_read(cell, &reading.number))
			return false;
		if (parts)
			parts_add(parts, &reading);
	}
	return !rest.length;
}

static enum line_kind read_table(struct plain *plain, struct parts *parts, const char *line)
{
	if (*plain->heading && read_row(plain->heading, NULL, line)) {
		parts_next_run(parts);
		read_row(plain->heading, parts, line);
		return LINE_READ;
	}
	if (is_heading(line)) {
		SPAN_COPY(plain->heading, span_of(line));
		return LINE_READ;
	}
	if (*plain->heading && is_digit(line[strspn(line, "|\" ")]))
		return LINE_BROKEN;
	if (line[strspn(line, "-=+|:,; ")])
		*plain->heading = '\0';
	return LINE_FOREIGN;
}

static enum line_kind read_line(void *state, struct parts *parts, const char *line)
{
	struct span whole = span_of(line), rest = whole;
	struct reading reading;
	struct name name;
	enum line_kind kind = read_table(state, parts, line);

	if (kind != LINE_FOREIGN || *line == '#')
		return kind;
	if (span_like(span_word(&rest), "#.|#)")) /* an item in a list */
		whole = rest;
	rest = whole;
	/* Of several pairs in a line, each must name an event. */
	for (size_t pairs = 0; !pairs || rest.length; pairs++)
		if (pairs == MOST_PAIRS || !take_pair(&rest, &name, &reading) ||
		    ((pairs || rest.length) && name_kind(reading.event) == NAME_OTHER))
			return LINE_FOREIGN;
	while (whole.length && take_pair(&whole, &name, &reading))
		parts_add(parts, &reading);
	return LINE_READ;
}

const struct reader reader_plain = { "plain", sizeof(struct plain), read_line, NULL };
