/* Reads an input once, in every format at once, and keeps the reading that made most of it. */
#pragma once

#include <stdio.h>

#include "bench/import/reader.h"

struct scan {
	const struct reader *reader;
	struct parts parts;
	struct cpu_name cpu;
};

/* NULL past the last. */
const struct reader *reader_at(size_t index);

/*
 * `only` is the format, or NULL to recognise it. `label` names the input in messages. The caller
 * frees scan->parts, after a failure too.
 */
int scan_input(struct scan *scan, FILE *file, const char *label, const struct reader *only,
	       struct error *err);
