/* `bench` in a report: counts, or the timing of one shape, a curve, or the matrix. */
#pragma once

#include "bench/report/report.h"

extern const struct view view_bench;

/* Latency or bandwidth by size, if the record has a curve. */
void chart_curve(const struct record *record, FILE *out);

void csv_timings(const struct record *record, const struct csv *csv);

void fill_counts(struct page *page, const struct record *record, bool verbose);
