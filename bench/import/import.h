/* Another tool's output, as measurements whose conditions are unknown. */
#pragma once

#include "bench/import/scan.h"
#include "bench/model/run.h"

struct import_request {
	const struct reader *format; /* NULL to recognise it */
	const char *event_dir;	     /* may be NULL */
	double accesses;	     /* the true number of lines or loads; 0 if unknown */
	enum placement placement;
};

/*
 * Adds a measurement for each run and region. `path` names them, and the input in messages. Unless
 * the run has a profile, each takes that of the CPU that the input names.
 */
int import_input(struct run *run, FILE *file, const char *path,
		 const struct import_request *request, struct error *err);
