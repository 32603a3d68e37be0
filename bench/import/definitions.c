#include "bench/import/definitions.h"

#include <string.h>

#include "bench/import/lines.h"
#include "pmu/pattern.h"

#define LONGEST_NAME 200

int definitions_fail(const struct definitions *into, size_t line, struct error *err)
{
	return error_set(err, ERROR_USAGE, err->remedy, "%s, line %zu: %s", into->path, line,
			 err->cause);
}

int definitions_each_line(const struct definitions *into, FILE *file,
			  int (*take)(void *self, char *line, size_t number, struct error *err),
			  void *self, struct error *err)
{
	struct lines lines;
	const char *line;
	int status = lines_open(&lines, file, into->path, err);

	while (status == 0 && (status = lines_next(&lines, &line, err)) > 0) {
		if (lines.bytes > MOST_DEFINITION_BYTES)
			status = error_set(err, ERROR_USAGE, "check that it is the right file",
					   "the file is larger than the limit of %d MiB",
					   (int)(MOST_DEFINITION_BYTES / MIB));
		else
			status = take(self, (char *)line, lines.number, err);
		if (status < 0)
			definitions_fail(into, lines.number, err);
	}
	if (status < 0 && strncmp(err->remedy, "give the", strlen("give the")) == 0)
		error_remedy(err, "check that it is the right file");
	lines_close(&lines);
	return status;
}

struct candidate *definitions_add(const struct definitions *into, enum tool_kind tool,
				  const char *name, size_t line, struct error *err)
{
	if (into->candidates->count == MOST_CANDIDATES) {
		error_set(err, ERROR_USAGE, "give fewer at a time", "more than %d metrics",
			  MOST_CANDIDATES);
		return NULL;
	}
	if (!*name || strlen(name) > LONGEST_NAME) {
		error_set(err, ERROR_USAGE, "correct the file",
			  "a metric needs a name, of at most %d characters", LONGEST_NAME);
		return NULL;
	}

	struct candidate *candidate = candidates_add(into->pool, into->candidates, tool, name);

	candidate->source = pool_format(into->pool, "%s, line %zu", into->path, line);
	return candidate;
}

bool definitions_add_constant(const struct definitions *into, struct candidate *candidate,
			      const char *name)
{
	const struct hardware *hardware = into->hardware;
	const struct {
		const char *names;
		double value;
	} constants[] = {
		{ "true", 1 },
		{ "false|#core_wide", 0 },
		{ "#smt_on", hardware->smt },
		{ "num_sockets|#num_packages", hardware->packages },
		{ "num_numadomains", hardware->nodes },
		{ "#num_cpus|#num_cpus_online", hardware->cpus },
	};

	if (pattern_matches("time|duration_time", name))
		return candidate_add_term(into->pool, candidate, name, TERM_SECONDS);
	for (size_t i = 0; i < ARRAY_SIZE(constants); i++) {
		if (pattern_matches(constants[i].names, name)) {
			candidate_add_term(into->pool, candidate, name, TERM_CONSTANT)->value =
				constants[i].value;
			return true;
		}
	}
	return false;
}
