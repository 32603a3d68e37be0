/* A run of many CPUs, by the parts of the machine. Neither shows anything for another run. */
#pragma once

#include "bench/report/report.h"

/* A row for each L3 of each node, and one for each node as a home. */
void machine_add_tables(struct page *page, const struct record *record);

/* For HTML: boxes within boxes, from packages down to CPUs. */
void machine_draw(const struct record *record, FILE *out);
