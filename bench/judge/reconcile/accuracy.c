#include "bench/judge/reconcile/accuracy.h"

#include <math.h>

#define SCALED_TOLERANCE 0.05 /* long multiplexed or sampled runs close to within this */

#define ROTATION_SECONDS 0.004 /* perf hands the counters on at each timer tick */
#define WORST_SCALING	 0.10  /* an estimate with a larger error is not judged */
#define LEAST_RUNNING	 10.0  /* percent, where the length of the run is unknown */
#define ASSUMED_SECONDS	 1.0   /* for the noise of such a run */

/* The standard error of scaling up from some ticks, if counts vary as much as their mean. */
static double scaling_error(double running, double seconds)
{
	double share = running / 100;

	if (!(share < 1))
		return 0;
	if (!(seconds > 0) || share <= 0)
		return running < LEAST_RUNNING ? 1 : 0;
	return sqrt((1 - share) * ROTATION_SECONDS / (share * seconds));
}

bool is_guess(const struct context *context, const struct count *count)
{
	return scaling_error(count->running, context->measurement->seconds) > WORST_SCALING;
}

static bool has_rings(const struct context *context, const struct role *role, const char *rings)
{
	for_each (event, context->analysis->events)
		if (event->sum.role == role && is_taken(event) && text_is(event->sum.rings, rings))
			return true;
	return false;
}

/* One event for user mode and one for kernel mode are like one for both. */
static bool covers_rings_of(const struct context *context, const struct role *role,
			    const struct role *other)
{
	bool both = has_rings(context, role, NULL) ||
		    (has_rings(context, role, "user") && has_rings(context, role, "kernel"));

	for_each (event, context->analysis->events) {
		const char *rings = event->sum.rings;

		if (event->sum.role == other && is_taken(event) &&
		    !(both && (!rings || text_is(rings, "user") || text_is(rings, "kernel"))) &&
		    !has_rings(context, role, rings))
			return false;
	}
	return true;
}

/* Under multiplexing, a place that hardly ran may go uncounted, and the scaling answers for it. */
static const char *place_of(const struct event_total *event, size_t index)
{
	const struct count *count = event->counts.at[index];

	return count->status == COUNTED || !isnan(event->sum.running) ? count->unit : NULL;
}

/* Uncore events stand on units of different kinds, so only their number can be compared. */
static bool same_places(const struct event_total *one, const struct event_total *other)
{
	if (one->units != other->units)
		return false;
	if (count_is_shared(&one->sum) || count_is_shared(&other->sum))
		return true;
	for (size_t i = 0; i < one->units; i++)
		if (!text_is(place_of(one, i), place_of(other, i)))
			return false;
	return true;
}

static const char *difference(const struct context *context, const struct event_total *one,
			      const struct event_total *other)
{
	if (!covers_rings_of(context, one->sum.role, other->sum.role) ||
	    !covers_rings_of(context, other->sum.role, one->sum.role))
		return "they do not cover the same privilege levels";
	if (one->sum.run != other->sum.run)
		return "they come from different runs or groups";
	if (one->sum.intervals != other->sum.intervals)
		return "they do not cover the same intervals";
	if (!same_places(one, other))
		return "they do not cover the same CPUs, threads or cgroups";
	return NULL;
}

void accuracy_add(const struct context *context, struct accuracy *accuracy, const struct role *role)
{
	const struct event_total *event = role_event(context, role);

	if (!event)
		return;

	double value = fabs(role_total(context, role)), period = event->sum.period;
	double running = isnan(event->sum.running) ? 100 : event->sum.running;
	double share = fmax(context->tolerance, running < 100 || period ? SCALED_TOLERANCE : 0);
	/* Two standard deviations of the number of samples, and one sample for the last period. */
	double sampling = 2 * sqrt(value * period) + period;
	double seconds = context->measurement->seconds, error = scaling_error(running, seconds);

	share = fmax(share, error);
	accuracy->error = fmax(accuracy->error, error);
	/* Two standard errors of the difference. */
	accuracy->noise =
		hypot(accuracy->noise,
		      2 * value * scaling_error(running, seconds > 0 ? seconds : ASSUMED_SECONDS));
	accuracy->running = accuracy->first ? fmin(accuracy->running, running) : running;
	accuracy->slack =
		fmax(fmax(accuracy->slack, context->strays), fmax(share * value, sampling));
	accuracy->unjudgeable |= is_guess(context, &event->sum);
	if (!accuracy->first)
		accuracy->first = event;
	else if (!accuracy->unlike)
		accuracy->unlike = difference(context, accuracy->first, event);
}

struct accuracy accuracy_of(const struct context *context, const struct totals *terms)
{
	struct accuracy accuracy = { 0 };

	for_each (term, *terms)
		accuracy_add(context, &accuracy, term.role);
	return accuracy;
}
