/* The one place that turns an input's bytes into lines. */
#pragma once

#include <stdio.h>

#include "msr/base/error.h"

#define INPUT_LIMIT GIB
#define LINE_LIMIT  MIB

struct lines;

/* `label` names the input in messages. A regular file past INPUT_LIMIT is refused at once. */
int lines_open(struct lines **lines, FILE *file, const char *label, struct error *err);

/*
 * Returns 1 and the next line, 0 at the end, or -1. The line lasts until the next call, and has
 * lost what pasting adds: a BOM, its CR, a mail's quote marks, colours and surrounding space.
 * Typographic marks between digits have become apostrophes, and control characters '?', as have
 * stray bytes that are no UTF-8.
 */
int lines_next(struct lines *lines, const char **line, struct error *err);

/* The number of the line last returned, from 1, and the bytes read so far. */
size_t lines_number(const struct lines *lines);
uint64_t lines_bytes(const struct lines *lines);

/* Accepts NULL. */
void lines_close(struct lines *lines);
