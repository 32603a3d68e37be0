/* perf's metrics: a JSON list of objects with MetricName, MetricExpr and ScaleUnit. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/import/definitions.h"
#include "bench/judge/expression.h"
#include "msr/base/groups.h"

#define MOST_NESTED 16 /* metrics within metrics */

struct metric_entry {
	struct candidate *candidate;
	struct expression expression;
};

struct metric_reader {
	const struct definitions *into;
	LIST(char) text;
	const char *at; /* the next entry */
	size_t line;	/* and its line */
	struct groups *metrics;
};

/* The lines are joined again, so that a file reads alike however it was saved. */
static int take_line(void *self, char *line, size_t number, struct error *err)
{
	struct metric_reader *reader = self;

	(void)number, (void)err;
	for (; *line; line++)
		list_add(reader->into->pool, reader->text, *line);
	list_add(reader->into->pool, reader->text, '\n');
	return 0;
}

static void advance(struct metric_reader *reader, size_t length)
{
	length += strspn(reader->at + length, " \t\n");
	while (length--)
		reader->line += *reader->at++ == '\n';
}

/* "100%" or "1MB/s": perf prints the value times the number, then the rest. */
static int take_unit(struct pool *pool, struct candidate *candidate, const char *text,
		     struct error *err)
{
	char *unit;
	double factor = strtod(text, &unit);

	if (unit == text || !isfinite(factor) || factor <= 0)
		return error_set(err, ERROR_USAGE, "write it as in \"100%\" or \"1MB/s\"",
				 "ScaleUnit '%.100s' does not start with a number above 0", text);
	candidate->scale = 1 / factor;
	candidate->unit = pool_text(pool, unit + strspn(unit, " "));
	return 0;
}

static int take_metric(struct metric_reader *reader, const json_t *object, struct error *err)
{
	struct pool *pool = reader->into->pool;
	const char *name = json_string_value(json_object_get(object, "MetricName"));
	const char *formula = json_string_value(json_object_get(object, "MetricExpr"));
	const char *unit = json_string_value(json_object_get(object, "ScaleUnit"));
	struct metric_entry *entry = pool_alloc(pool, 1, sizeof(*entry));

	/* Some of perf's files mix events and metrics. */
	if (!name && !formula && json_object_get(object, "EventName"))
		return 0;
	if (!name || !formula)
		return error_set(err, ERROR_USAGE, "correct the file",
				 "a metric needs the texts MetricName and MetricExpr");
	if (expression_parse_as(&entry->expression, pool, SYNTAX_PERF, formula, NULL, NULL, err) <
	    0)
		return -1;
	entry->candidate = definitions_add(reader->into, TOOL_METRIC, name, reader->line, err);
	if (!entry->candidate)
		return -1;
	entry->candidate->syntax = SYNTAX_PERF;
	entry->candidate->formula = pool_text(pool, formula);
	groups_add(reader->metrics, entry->candidate->name, entry);
	return unit && *unit ? take_unit(pool, entry->candidate, unit, err) : 0;
}

/* One entry at a time, since a parsed document no longer knows its lines. */
static int take_entries(struct metric_reader *reader, struct error *err)
{
	const char *remedy =
		"give a list of metrics as perf has them; Intel's are in metrics/perf/";

	advance(reader, 0);
	if (*reader->at != '[')
		return error_set(err, ERROR_USAGE, remedy, "the file is no JSON list");
	do {
		json_error_t syntax;

		advance(reader, 1);
		if (*reader->at == ']')
			break;

		size_t left = (size_t)(reader->text.at + reader->text.count - 1 - reader->at);
		json_t *object = json_loadb(reader->at, left, JSON_DISABLE_EOF_CHECK, &syntax);

		if (!object) {
			reader->line += MAX(syntax.line, 1) - 1;
			return error_set(err, ERROR_USAGE, "correct the JSON", "%s", syntax.text);
		}

		int status = take_metric(reader, object, err);

		json_decref(object);
		if (status < 0)
			return -1;
		advance(reader, (size_t)syntax.position);
	} while (*reader->at == ',');
	if (*reader->at != ']')
		return error_set(err, ERROR_USAGE, "correct the JSON", "',' or ']' is missing");
	advance(reader, 1);
	if (*reader->at)
		return error_set(err, ERROR_USAGE, "correct the JSON", "more follows the list");
	return reader->metrics->all.count
		       ? 0
		       : error_set(err, ERROR_USAGE, remedy, "the list ends without a metric");
}

/* cpu@NAME\,umask\=1@ stands for cpu/NAME,umask=1/. */
static const char *spelling_of(struct pool *pool, const char *name)
{
	char *spelling = pool_alloc(pool, strlen(name) + 1, 1), *out = spelling;

	for (; *name; name++)
		if (*name != '\\')
			*out++ = (char)(*name == '@' ? '/' : *name);
	return spelling;
}

/* The terms of a metric that is named come before that metric's own. */
static void add_terms(const struct metric_reader *reader, struct candidate *candidate,
		      const struct expression *expression, int depth)
{
	struct pool *pool = reader->into->pool;

	for_each (name, expression->names) {
		const struct group *named = groups_find(reader->metrics, name);
		const struct metric_entry *inner = named ? named->members.at[0] : NULL;

		if (depth > MOST_NESTED || candidate->terms.count >= MOST_TERMS - MOST_NESTED)
			candidate_obstruct(pool, candidate,
					   "It refers to itself, or to too many names.");
		if (candidate->obstacle)
			return;
		if (candidate_find_term(candidate, name) < candidate->terms.count ||
		    definitions_add_constant(reader->into, candidate, name))
			continue;
		/* A metric may be called after the event that it stands for. */
		if (inner && &inner->expression != expression) {
			add_terms(reader, candidate, &inner->expression, depth + 1);
			candidate_add_term(pool, candidate, name, TERM_FORMULA)->formula =
				inner->candidate->formula;
		} else if (*name == '#' || strchr(name, '(')) {
			candidate_obstruct(pool, candidate,
					   "Its formula has %s, which is not known.", name);
		} else {
			candidate_add_term(pool, candidate, name, TERM_EVENT)->event =
				spelling_of(pool, name);
		}
	}
}

int perf_metrics_read(const struct definitions *into, FILE *file, struct error *err)
{
	struct metric_reader reader = { into, .line = 1, .metrics = groups_new(into->pool) };

	if (definitions_each_line(into, file, take_line, &reader, err) < 0)
		return -1;
	list_add(into->pool, reader.text, '\0');
	reader.at = reader.text.at;
	if (take_entries(&reader, err) < 0)
		return definitions_fail(into, reader.line, err);
	for_each (named, reader.metrics->all) {
		for_each (member, named->members) {
			const struct metric_entry *entry = member;

			add_terms(&reader, entry->candidate, &entry->expression, 0);
		}
	}
	return 0;
}
