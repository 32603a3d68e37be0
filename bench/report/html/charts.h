/*
 * Each chart draws its own heading and figure if the record has anything for it, whichever command
 * made that. Every value is also there as text, so a long chart is thinned.
 */
#pragma once

#include "bench/report/report.h"

/* Stacked bars, from each measurement's ledger or sums. */
void chart_ledger(const struct record *record, FILE *out);

/* A bar for each uncore unit. */
void chart_units(const struct record *record, FILE *out);

/* `part` as a percentage of `whole` that a style can use: from 0 to 100, whatever they are. */
static inline double chart_percent(double part, double whole)
{
	return part > 0 && whole > 0 ? 100 * MIN(part / whole, 1) : 0;
}
