/* One kernel at one size, or at each of a range. */
#include <math.h>

#include "bench/commands/bench/point.h"
#include "msr/base/size.h"

/* Two sizes to the octave, 1 and 1.5 times a power of two, as caches have. */
static size_t next_size(size_t bytes, size_t last)
{
	size_t half_octave = BIT(62 - __builtin_clzll(bytes));

	return MIN((bytes / half_octave + 1) * half_octave, last);
}

static int time_curve(struct timing *timing, struct team *team, struct error *err)
{
	const struct timing_request *request = team->request;
	enum figure left_out = request->kind == KERNEL_CHASE ? FIGURE_BANDWIDTH : FIGURE_LATENCY;
	struct pool *pool = request->run->pool;
	struct timing_point point;

	for (size_t bytes = request->bytes;; bytes = next_size(bytes, request->last_bytes)) {
		request->progress(
			pool_format(pool, "%s, %s", kernel_names[request->kind], SIZE_TEXT(bytes)));
		if (time_point(&point, team, bytes, &effort_brief, err) < 0)
			return -1;
		point.figures.median[left_out] = NAN;
		point.figures.spread.of[left_out] = NULL;
		list_add(pool, timing->curve, point);
		if (bytes >= request->last_bytes)
			return 0;
	}
}

static int time_team(struct team *team, struct error *err)
{
	const struct timing_request *request = team->request;
	struct pool *pool = request->run->pool;

	if (team_check_size(team, request->bytes, err) < 0 ||
	    (request->last_bytes && team_check_size(team, request->last_bytes, err) < 0))
		return -1;

	struct timing *timing = request_describe(request);

	for (size_t i = 0; i < request->threads; i++) {
		list_add(pool, timing->cpus, team->workers[i].cpu);
		list_add(pool, timing->nodes, team->workers[i].node);
	}
	if (request->last_bytes)
		return time_curve(timing, team, err);
	request->progress(kernel_names[request->kind]);
	timing->point = pool_alloc(pool, 1, sizeof(*timing->point));
	return time_point(timing->point, team, request->bytes, &effort_full, err);
}

int time_kernel(struct timing_request request, struct error *err)
{
	struct team team;

	if (request_settle(&request, err) < 0 || team_open(&team, &request, err) < 0)
		return -1;

	int status = time_team(&team, err);

	team_close(&team);
	return status;
}
