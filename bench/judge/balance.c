#include "bench/judge/balance.h"

#include <math.h>
#include <stdlib.h>

/* Healthy channels agree within a few percent. */
#define OUTLIER_RATIO 1.2
/* A unit with less than this part of an even share sees only background traffic. */
#define IDLE_SHARE 0.05
/* Below this, a few stray accesses make any ratio. */
#define FEWEST_COUNTS 1000

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static double median_of_sorted(const double *values, size_t count)
{
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static bool highest_is_odd(const double *live, size_t count, double expected)
{
	double low = live[0], high = live[count - 1], middle = median_of_sorted(live, count);

	if (count == 2)
		return expected <= 0 || fabs(2 * low - expected) <= fabs(2 * high - expected);
	return high / middle >= middle / low;
}

static void find_outlier(struct balance *balance, const double *values, const double *live,
			 double expected)
{
	bool high = highest_is_odd(live, balance->live, expected);
	double odd = high ? live[balance->live - 1] : live[0];

	balance->typical = median_of_sorted(high ? live : live + 1, balance->live - 1);
	balance->has_outlier = fmax(odd, balance->typical) >=
			       fmax(FEWEST_COUNTS, OUTLIER_RATIO * fmin(odd, balance->typical));
	while (values[balance->outlier] != odd)
		balance->outlier++;
}

struct balance balance_of(const double *values, size_t count, double expected)
{
	struct balance balance = { .sum = 0 };
	double *live = calloc(count + 1, sizeof(*live));

	for (size_t i = 0; i < count; i++)
		balance.sum += values[i];
	for (size_t i = 0; live && i < count; i++)
		if (values[i] >
		    fmax(0, IDLE_SHARE * (expected > 0 ? expected : balance.sum) / count))
			live[balance.live++] = values[i];
	if (balance.live > 0) {
		qsort(live, balance.live, sizeof(*live), ascending);
		balance.typical = balance.lowest = live[0];
	}
	if (balance.live > 1)
		find_outlier(&balance, values, live, expected);
	free(live);
	return balance;
}
