/* Summaries of repeated measurements. */
#pragma once

#include <stddef.h>

struct summary {
	double lowest, median, highest;
};

/* Sorts `values`. All zero if there are none. */
struct summary summarise(double *values, size_t count);

struct spread {
	double min, q1, median, q3, max, mean;
};

/* The same with quartiles and the mean. */
struct spread spread_of(double *values, size_t count);
