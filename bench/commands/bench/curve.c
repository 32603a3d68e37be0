/* One kernel in one shape, or in each of several. */
#include <math.h>
#include <string.h>

#include "bench/commands/bench/modes.h"

static int time_curve(struct timing *timing, struct session *session, const struct shapes *shapes,
		      const struct stage *stages, const struct effort *effort, struct error *err)
{
	enum figure left_out = headline_figure(timing->kernel) == FIGURE_LATENCY ? FIGURE_BANDWIDTH
										 : FIGURE_LATENCY;
	struct timing_point point;

	timing->varied = shapes->range ? NULL : shapes->varied;
	for_each (shape, shapes->experiments) {
		session->options.progress(shape->name);
		if (time_point(&point, session, shape, &stages[shape_index], effort, err) < 0)
			return -1;
		point.value = timing->varied ? strchr(shape->name, '=') + 1 : NULL;
		point.figures.median[left_out] = NAN;
		point.figures.spread.of[left_out] = NULL;
		list_add(session->run->pool, timing->curve, point);
	}
	return 0;
}

int time_shapes(struct session *session, const struct shapes *shapes, bool any_stores,
		struct error *err)
{
	struct pool *pool = session->run->pool;
	struct stage *stages = pool_alloc(pool, shapes->experiments.count, sizeof(*stages));
	struct effort effort = shapes->varied ? effort_brief : effort_full;
	const struct experiment *first = shapes->experiments.at[0];

	/* The largest first, so that a lack of memory is stated in full. */
	for (size_t i = shapes->experiments.count; i-- > 0;)
		if (point_stage(&stages[i], session, shapes->experiments.at[i], err) < 0)
			return -1;

	struct timing *timing = timing_start(session, first, stages);

	effort.any_stores = any_stores;
	if (shapes->varied)
		return time_curve(timing, session, shapes, stages, &effort, err);
	session->options.progress(first->name);
	timing->point = pool_alloc(pool, 1, sizeof(*timing->point));
	return time_point(timing->point, session, first, stages, &effort, err);
}
