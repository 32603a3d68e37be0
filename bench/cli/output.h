/* Where results go, and in which format. */
#pragma once

#include "bench/cli/cli.h"
#include "bench/cli/destination.h"

struct output {
	const struct format *format;
	const char *path; /* NULL for `stream` */
	FILE *stream;
	bool anonymous, quiet;
};

/* Checks the options, and that the file can be written, before any work is done. */
int output_prepare(struct output *output, struct invocation *call, struct error *err);

extern const struct console console;
