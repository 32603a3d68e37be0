/* A group file of LIKWID's: SHORT, EVENTSET, METRICS and LONG. */
#include <stdlib.h>
#include <string.h>

#include "bench/import/definitions.h"
#include "bench/judge/expression.h"
#include "pmu/pattern.h"

#define BLANKS	      " \t"
#define MOST_COUNTERS 1024
#define REMEDY	      "correct the group file"

struct counter {
	const char *name; /* with its options: "PMC0:EDGEDETECT" */
	const char *event;
};

struct group_reader {
	const struct definitions *into;
	const char *group;
	enum {
		BETWEEN,
		IN_EVENTS,
		IN_METRICS,
		IN_PROSE
	} section;
	LIST(struct counter) counters;
	size_t lines;
};

static int take_counter(struct group_reader *reader, char *line, struct error *err)
{
	struct pool *pool = reader->into->pool;
	char *rest, *name = strtok_r(line, BLANKS, &rest), *event = strtok_r(NULL, BLANKS, &rest);

	if (!event)
		return error_set(err, ERROR_USAGE, REMEDY,
				 "'%.100s' is not a counter followed by an event", name);
	if (reader->counters.count == MOST_COUNTERS)
		return error_set(err, ERROR_USAGE, REMEDY, "more than %d counters", MOST_COUNTERS);
	list_add(pool, reader->counters,
		 (struct counter){ pool_text(pool, name), pool_text(pool, event) });
	return 0;
}

static void add_term(const struct group_reader *reader, struct candidate *candidate,
		     const char *name)
{
	struct pool *pool = reader->into->pool;

	for_each (counter, reader->counters) {
		size_t bare = strcspn(counter.name, ":");

		if (strcmp(counter.name, name) != 0 &&
		    (strlen(name) != bare || strncmp(counter.name, name, bare) != 0))
			continue;

		struct term *term = candidate_add_term(pool, candidate, name, TERM_EVENT);

		term->event = pool_format(pool, "%s%s", counter.event, counter.name + bare);
		if (pattern_matches("MBOX[0-9]?([0-9])C*", name))
			term->channel = (int)strtol(name + strlen("MBOX"), NULL, 10);
		else if (!pattern_matches("@(PMC|FIXC)[0-9]*", name))
			candidate_obstruct(
				pool, candidate,
				"It needs %s on %.*s, a unit that pmuaudit does not count.",
				counter.event, (int)strcspn(name, "0123456789"), name);
		return;
	}
	if (!definitions_add_constant(reader->into, candidate, name))
		candidate_obstruct(pool, candidate,
				   "Its formula has %s, which is no counter of its group.", name);
}

/* The last word is the formula, and the rest the name, which may end with a unit in brackets. */
static int take_metric(struct group_reader *reader, char *line, size_t number, struct error *err)
{
	struct pool *pool = reader->into->pool;
	char *formula = line + strlen(line), *end;
	struct expression expression = { 0 };

	while (formula > line && !strchr(BLANKS, formula[-1]))
		formula--;
	for (end = formula; end > line && strchr(BLANKS, end[-1]);)
		*--end = '\0';
	if (end == line)
		return error_set(err, ERROR_USAGE, REMEDY,
				 "'%.100s' is not a name followed by a formula", line);

	/* LIKWID accepts such a line, but takes the start of the formula for part of the name. */
	bool has_blanks = strchr("+-*/(", end[-1]) || strchr("+*/)", *formula);

	if (has_blanks && strchr(line, ']'))
		*(end = strchr(line, ']') + 1) = '\0';
	if (!has_blanks &&
	    expression_parse_as(&expression, pool, SYNTAX_LIKWID, formula, NULL, NULL, err) < 0)
		return -1;

	struct candidate *candidate = definitions_add(reader->into, TOOL_LIKWID, line, number, err);
	const char *unit = strrchr(line, '[');

	if (!candidate)
		return -1;
	candidate->group = reader->group;
	candidate->syntax = SYNTAX_LIKWID;
	candidate->formula = pool_text(pool, formula);
	if (has_blanks)
		candidate_obstruct(pool, candidate,
				   "Its formula, in line %zu, has a blank, and LIKWID reads only "
				   "what follows.",
				   number);
	if (unit && end[-1] == ']')
		candidate->unit = pool_format(pool, "%.*s", (int)(end - unit - 2), unit + 1);
	for_each (name, expression.names)
		add_term(reader, candidate, name);
	return 0;
}

static int take_line(void *self, char *line, size_t number, struct error *err)
{
	struct group_reader *reader = self;

	reader->lines = number;
	if (reader->section == IN_PROSE || *line == '#')
		return 0;
	if (strcmp(line, "EVENTSET") == 0)
		reader->section = IN_EVENTS;
	else if (strcmp(line, "METRICS") == 0)
		reader->section = IN_METRICS;
	else if (strncmp(line, "LONG", strlen("LONG")) == 0 && !line[strlen("LONG")])
		reader->section = IN_PROSE;
	else if (!*line)
		reader->section = BETWEEN;
	else if (reader->section == IN_EVENTS)
		return take_counter(reader, line, err);
	else if (reader->section == IN_METRICS)
		return take_metric(reader, line, number, err);
	else if (!pattern_matches("SHORT*|REQUIRE_NOHT*|LONG*", line))
		return error_set(
			err, ERROR_USAGE,
			"a group has SHORT, EVENTSET, METRICS and LONG, and a blank line ends each",
			"'%.100s' is in no section", line);
	return 0;
}

int likwid_group_read(const struct definitions *into, FILE *file, const char *group,
		      struct error *err)
{
	struct group_reader reader = { into, group, .section = BETWEEN };

	if (definitions_each_line(into, file, take_line, &reader, err) < 0)
		return -1;
	if (reader.counters.count)
		return 0;
	error_set(err, ERROR_USAGE, "give one of LIKWID's group files",
		  "the file ends without an EVENTSET");
	return definitions_fail(into, MAX(reader.lines, 1), err);
}
