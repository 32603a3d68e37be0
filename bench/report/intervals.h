/* The intervals of a `stat -I`, and the cells that they share with its summary. */
#pragma once

#include "bench/report/report.h"

/*
 * A row for each count's series in each of the program's intervals, the first of which began at
 * `start`. Unless `verbose`, the units of a socket's uncore are added up. The rows are made as the
 * page is written, so the measurement must outlive that.
 */
void intervals_add_table(struct page *page, const struct measurement *measurement, double start,
			 bool verbose);

/* Whose count it is: "task", "all CPUs", "CPU3", "CPUs of S1", "socket 1". Returns `text`. */
#define SCOPE_SIZE 80
const char *count_scope_words(const struct count *count, char text[SCOPE_SIZE]);

/* A cell with a value of that count: grouped digits, a time, or "not counted" for NAN. */
void cell_count(struct page *page, const struct count *count, double value);
