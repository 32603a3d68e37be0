#include "msr/base/stats.h"

#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static double quantile(const double *sorted, size_t count, double share)
{
	double place = share * (double)(count - 1);
	size_t below = (size_t)place;
	double past = place - (double)below;

	return past > 0 ? (1 - past) * sorted[below] + past * sorted[below + 1] : sorted[below];
}

struct spread spread_of(double *values, size_t count)
{
	double sum = 0;

	if (count == 0)
		return (struct spread){ 0 };
	qsort(values, count, sizeof(*values), ascending);
	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return (struct spread){
		.min = values[0],
		.q1 = quantile(values, count, 0.25),
		.median = quantile(values, count, 0.5),
		.q3 = quantile(values, count, 0.75),
		.max = values[count - 1],
		.mean = sum / (double)count,
	};
}

struct summary summarise(double *values, size_t count)
{
	struct spread spread = spread_of(values, count);

	return (struct summary){ spread.min, spread.median, spread.max };
}
