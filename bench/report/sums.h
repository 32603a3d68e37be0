/* The parts of a page that show whether counts add up, and why they might not. */
#pragma once

#include "bench/report/report.h"

/* Each sum with its terms and its remainder; nothing if there are none. */
void sums_add_table(struct page *page, const struct analysis *analysis);

/* The likely causes, in order, and the command that would decide; nothing if there are none. */
void sums_add_advice(struct page *page, const struct analysis *analysis);
