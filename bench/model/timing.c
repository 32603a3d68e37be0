#include "bench/model/timing.h"

#include <math.h>

const char *const stores_names[] = { "", "cached", "nt", NULL };

struct figures figures_none(void)
{
	return (struct figures){ .median = { NAN, NAN, NAN, NAN } };
}

static void set(struct pool *pool, struct figures *figures, enum figure figure,
		struct spread spread)
{
	figures->median[figure] = spread.median;
	figures->spread.of[figure] = POOL_COPY(pool, spread);
}

void figures_set_time(struct pool *pool, struct figures *figures, enum figure figure,
		      struct spread times, double per)
{
	set(pool, figures, figure,
	    (struct spread){ times.min / per, times.q1 / per, times.median / per, times.q3 / per,
			     times.max / per, times.mean / per });
}

/* The mean rate is the whole amount over the whole time, so slow samples weigh in full. */
void figures_set_rate(struct pool *pool, struct figures *figures, enum figure figure,
		      struct spread times, double amount)
{
	set(pool, figures, figure,
	    (struct spread){ amount / times.max, amount / times.q3, amount / times.median,
			     amount / times.q1, amount / times.min, amount / times.mean });
}

struct spread figures_spread(const struct figures *figures, enum figure figure)
{
	return figures->spread.of[figure] ? *figures->spread.of[figure]
					  : (struct spread){ NAN, NAN, NAN, NAN, NAN, NAN };
}

enum figure headline_figure(enum kernel_kind kernel)
{
	if (kernel == KERNEL_CHASE || kernel == KERNEL_ATOMIC || kernel == KERNEL_FALSE_SHARING)
		return FIGURE_LATENCY;
	/* A prefetch moves nothing into a register. */
	return kernel >= KERNEL_PREFETCH && kernel <= KERNEL_PREFETCH_W ? FIGURE_TRAFFIC
									: FIGURE_BANDWIDTH;
}

enum kernel_kind named_kernel(enum kernel_kind kernel)
{
	return kernel == KERNEL_COPY_NT	   ? KERNEL_COPY
	       : kernel == KERNEL_TRIAD_NT ? KERNEL_TRIAD
					   : kernel;
}
