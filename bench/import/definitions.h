/* The files in which other tools define their metrics. Each reader appends candidates. */
#pragma once

#include <stdio.h>

#include "bench/model/trust.h"
#include "msr/base/error.h"

#define MOST_DEFINITION_BYTES (4 * MIB)
#define MOST_CANDIDATES	      4096

struct definitions {
	struct pool *pool;
	struct candidates *candidates;
	const char *path;		 /* names the file in messages */
	const struct hardware *hardware; /* for a formula's constants */
};

/* ERROR_USAGE names the file and the line. */
int likwid_group_read(const struct definitions *into, FILE *file, const char *group,
		      struct error *err);

/* The whole table is checked, and the presets of one libpfm4 PMU are kept. */
int papi_presets_read(const struct definitions *into, FILE *file, const char *pmu,
		      struct error *err);

int perf_metrics_read(const struct definitions *into, FILE *file, struct error *err);

/* The rest is for the readers. */

/* Prefixes the error with the file and line. Returns -1. */
int definitions_fail(const struct definitions *into, size_t line, struct error *err);

/* Calls `take` with each line, which it may change, up to the limit of a file's size. */
int definitions_each_line(const struct definitions *into, FILE *file,
			  int (*take)(void *self, char *line, size_t number, struct error *err),
			  void *self, struct error *err);

/* NULL after filling in *err, if there are too many. */
struct candidate *definitions_add(const struct definitions *into, enum tool_kind tool,
				  const char *name, size_t line, struct error *err);

/* Adds the term if the name is the time or a constant of LIKWID's or perf's. */
bool definitions_add_constant(const struct definitions *into, struct candidate *candidate,
			      const char *name);
