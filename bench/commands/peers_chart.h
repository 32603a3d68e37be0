#pragma once

#include "bench/report/report.h"

/* For each group of like machines, a table of its nodes against its checks. */
void chart_peers(const struct record *record, FILE *out);
