/* A heat map of what each bit or event of a sweep counted. */
#pragma once

#include "bench/report/report.h"

void chart_sweep(const struct record *record, FILE *out);
