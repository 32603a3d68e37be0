/* The one place that turns an input's bytes into lines. */
#pragma once

#include <iconv.h>
#include <stdbool.h>
#include <stdio.h>

#include "msr/base/error.h"

struct lines {
	FILE *file;
	const char *label;  /* names the input in messages */
	iconv_t from_utf16; /* NULL unless the input starts with that BOM */
	char *raw;
	size_t number; /* of the line last returned, from 1 */
	uint64_t bytes;
	bool after_cr;
};

/* The caller closes *lines, after a failure too. */
int lines_open(struct lines *lines, FILE *file, const char *label, struct error *err);

/*
 * Returns 1 and the next line, 0 at the end, or -1. The line lasts until the next call, and has
 * lost what pasting adds: a BOM, its CR, a mail's quote marks, colours and surrounding space.
 * Typographic marks between digits have become apostrophes, and control characters '?', as have
 * stray bytes that are no UTF-8.
 */
int lines_next(struct lines *lines, const char **line, struct error *err);

void lines_close(struct lines *lines);
