#include "bench/judge/compare/timings.h"

#include <math.h>

/*
 * These are reasoned, not measured. A second in memory varies with the make of the DIMMs. A window
 * of milliseconds, or a set in a cache, also follows the clocks of the core and the uncore. A hit
 * in another cache depends on which tiles a die has lost and on the snoop's outcome, and a set of
 * about a cache's size on the pages that it happened to get.
 */
#define STEADY	 1.15F
#define CLOCKED	 1.3F
#define UNSTEADY 2.0F

/* A set within this factor of a cache's size is partly in it. */
#define CACHE_EDGE 3

struct collector {
	struct pool *pool;
	const struct run *run;
	struct timings all;
	bool llc_prefetcher;
};

enum answer llc_prefetcher_of(const struct run *run)
{
	const struct role *prefetches = ROLE_FROM(L3_PREFETCH, ANY_MISS);
	double most = NAN;

	for_each (measurement, run->measurements)
		if (measurement->conditions && measurement->conditions->kernel != KERNEL_CHASE)
			most = fmax(most, share_of(measurement, prefetches));
	if (isnan(most))
		return ANSWER_UNKNOWN;
	return most > 0.1 ? ANSWER_YES : ANSWER_NO;
}

/* Other work only ever slows a sample down. `fastest_share` is the fast ones' part of the median.
 */
static void add(struct collector *collector, struct timed timed, double ns, double fastest_share)
{
	if (!(ns > 1e-9 && ns < 1e12))
		return;
	timed.ns = (float)ns;
	timed.undisturbed_ns =
		(float)(fastest_share > 1e-9 && fastest_share < 1 ? ns * fastest_share : ns);
	list_add(collector->pool, collector->all, timed);
}

static double fastest_share_of(struct pool *pool, const struct measurement *measurement)
{
	LIST(double) times = { 0 };

	for_each (window, measurement->windows)
		if (!window.empty && !window.discarded && window.ns > 0)
			list_add(pool, times, window.ns);

	struct spread spread = spread_of(times.at, times.count);

	return times.count ? spread.q1 / spread.median : 1;
}

static void add_experiment(struct collector *collector, const struct measurement *measurement)
{
	const struct conditions *conditions = measurement->conditions;

	if (!conditions || conditions->kernel > KERNEL_TRIAD_NT || measurement->program)
		return;

	const struct stage *stage = &conditions->stage;
	bool chase = conditions->kernel == KERNEL_CHASE;
	/* From Ice Lake on, a store of a whole line may or may not read it first. */
	bool steady = (stage->source & SOURCE_ANY_MISS) && !stage->holder_count &&
		      !stage->neighbour_count && conditions->kernel != KERNEL_STORE;
	struct timed timed = {
		.name = measurement->name,
		.conditions = pool_format(collector->pool, "%d %d %d %zu %zu", conditions->prefetch,
					  !chase && collector->llc_prefetcher,
					  conditions->huge_pages, stage->bytes, stage->stride),
		.check = measurement->name,
		.healthy_ratio = steady ? CLOCKED : UNSTEADY,
		.bandwidth = !chase,
	};

	add(collector, timed, conditions->ns_per_access / (chase ? 1 : LINE_BYTES),
	    fastest_share_of(collector->pool, measurement));
}

static void add_figures(struct collector *collector, const char *check, const char *name,
			const struct figures *figures, float healthy_ratio)
{
	struct spread latency = figures_spread(figures, FIGURE_LATENCY);
	struct spread bandwidth = figures_spread(figures, FIGURE_BANDWIDTH);
	const struct timing *timing = collector->run->timing;
	struct timed timed = { name, "", check, .healthy_ratio = healthy_ratio };

	/* Each figure of one kernel follows from the other. Only the matrix runs two. */
	if (timing->matrix || timing->kernel == KERNEL_CHASE)
		add(collector, timed, figures->median[FIGURE_LATENCY], latency.q1 / latency.median);
	timed.bandwidth = true;
	if (timing->kernel != KERNEL_CHASE && figures->median[FIGURE_BANDWIDTH] > 0)
		add(collector, timed, 1 / figures->median[FIGURE_BANDWIDTH],
		    bandwidth.median / bandwidth.q3);
}

static float healthy_ratio_at(const struct run *run, size_t bytes)
{
	const struct hardware *hardware = run->machine.hardware;

	if (!hardware)
		return UNSTEADY;

	const size_t caches[] = { hardware->l1_bytes, hardware->l2_bytes, hardware->l3_bytes };
	double all = (double)bytes, each = all / MAX(run->timing->threads, 1);

	/* The threads may share one L3, or have one each. */
	for (size_t i = 0; i < ARRAY_SIZE(caches); i++) {
		double cache = (double)caches[i];
		bool shared = i == ARRAY_SIZE(caches) - 1;

		if (each < cache / CACHE_EDGE && !shared)
			return CLOCKED;
		if ((shared ? all : each) < cache * CACHE_EDGE)
			return UNSTEADY;
	}
	return STEADY;
}

/* The name leaves out the variant, which a trial chooses on each machine. */
static void add_point(struct collector *collector, const char *check, const char *where,
		      const struct timing_point *point)
{
	const struct timing *timing = collector->run->timing;
	char name[256] = "";

	text_append(name, sizeof(name), "%s of %s bytes%s", kernel_names[timing->kernel],
		    GROUPED((double)point->bytes), where);
	if (timing->threads > 1)
		text_append(name, sizeof(name), ", %u threads", timing->threads);
	if (timing->stride)
		text_append(name, sizeof(name), ", stride %zu", timing->stride);
	if (timing->order && timing->order->window)
		text_append(name, sizeof(name), ", window %zu", timing->order->window);
	if (point->pages != PAGES_HUGE)
		text_append(name, sizeof(name), ", %s pages", pages_names[point->pages]);
	add_figures(collector, check, pool_text(collector->pool, name), &point->figures,
		    healthy_ratio_at(collector->run, point->bytes));
}

static void add_matrix(struct collector *collector, const struct timing_matrix *matrix)
{
	struct pool *pool = collector->pool;

	for_each (pair, matrix->nodes)
		add_point(collector, "nodes",
			  pool_format(pool, " from node %d by node %d", pair.memory_node,
				      pair.cpu_node),
			  &pair.point);
	for_each (pair, matrix->cores)
		add_figures(collector, "cores",
			    pool_format(pool, "%s lines from CPU %u by CPU %u",
					line_state_names[pair.state], pair.holder, pair.reader),
			    &pair.figures, UNSTEADY);
}

struct timings timings_of(struct pool *pool, const struct run *run)
{
	struct collector collector = { pool, run, { 0 }, llc_prefetcher_of(run) == ANSWER_YES };
	const struct timing *timing = run->timing;

	for_each (measurement, run->measurements)
		add_experiment(&collector, measurement);
	if (!timing)
		return collector.all;
	if (timing->point)
		add_point(&collector, kernel_names[timing->kernel], "", timing->point);
	for_each (point, timing->curve)
		add_point(&collector, kernel_names[timing->kernel], "", &point);
	if (timing->matrix)
		add_matrix(&collector, timing->matrix);
	return collector.all;
}
