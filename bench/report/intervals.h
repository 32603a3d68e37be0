/* The intervals of a `stat -I`, and the cells that they share with its summary. */
#pragma once

#include "bench/report/report.h"

/*
 * A row for each count's "series" in each of the experiment's "times", the first of which began at
 * `start`. Unless `verbose`, the units of a socket's uncore are added up. Nothing without "times".
 */
void intervals_add_table(struct page *page, const json_t *experiment, double start, bool verbose);

/* Whose count it is: "task", "all CPUs", "CPU3", "CPUs of S1", "socket 1". Returns `text`. */
#define SCOPE_SIZE 80
const char *count_scope_words(const json_t *count, char text[SCOPE_SIZE]);

/* A cell with a value of that count: grouped digits, a time, or "not counted" for NAN. */
void cell_count(struct page *page, const json_t *count, double value);
