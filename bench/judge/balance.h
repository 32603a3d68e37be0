/* How evenly one event is spread over units that addresses are interleaved across. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* What healthy controllers achieve in LIKWID's accuracy tables, at best and with these stores. */
#define CHANNEL_TOLERANCE      0.02
#define NON_TEMPORAL_TOLERANCE 0.07

struct balance {
	double sum;
	size_t live;	/* units that carry traffic; the rest are idle, as an empty channel is */
	double typical; /* the median of the live units, less the outlier */
	double lowest;	/* of the live units */
	bool has_outlier;
	size_t outlier; /* the index of the live unit that is furthest from its peers */
};

/*
 * `values` are one event's counts on the units of one socket. `expected` is their true sum, or 0 if
 * that is unknown: it tells which of only two units is the odd one.
 */
struct balance balance_of(const double *values, size_t count, double expected);
