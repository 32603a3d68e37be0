/* Another tool's output, read into a record and reconciled. */
#pragma once

#include <jansson.h>

#include "bench/record/import/scan.h"

struct explain_request {
	const struct reader *format;   /* NULL to recognise it */
	const struct profile *profile; /* NULL to take the CPU from the input */
	const char *event_dir;	       /* may be NULL */
	uint64_t accesses;	       /* the true number of lines or loads; 0 if unknown */
	const char *placement;	       /* "local", "remote" or NULL */
};

/* Adds an experiment for each run and region, and their findings. `path` names them, and the input
 * in messages. */
int explain_input(json_t *record, FILE *file, const char *path,
		  const struct explain_request *request, struct error *err);
