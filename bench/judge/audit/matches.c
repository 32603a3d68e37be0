#include "bench/judge/audit/matches.h"

#include <math.h>

#include "bench/judge/known.h"
#include "msr/base/groups.h"

/* A count within a quantity's range suits it, but less well than one at its usual value. */
#define OFF_USUAL_WEIGHT 0.25

/* One count of an event, with every true quantity of its experiment. */
struct sighting {
	struct judged_count *judged;
	double counted;
	const struct estimate *truths;
};

static const struct estimate *truths_of(struct pool *pool, const struct run *run,
					const struct measurement *measurement)
{
	LIST(struct estimate) truths = { 0 };

	while (known_at(truths.count))
		list_add(pool, truths, known_value(run, measurement, known_at(truths.count)->name));
	return truths.at;
}

static double outside(double counted, struct estimate truth)
{
	return fmax(fmax(truth.lowest - counted, counted - truth.highest), 0) / fmax(counted, 1);
}

/* The mean over the event's experiments; NAN if the quantity is not known in one of them. */
static double distance(const struct group *event, size_t quantity)
{
	double sum = 0;

	for_each (member, event->members) {
		const struct sighting *seen = member;
		struct estimate truth = seen->truths[quantity];

		sum += outside(seen->counted, truth) + OFF_USUAL_WEIGHT *
							       fabs(seen->counted - truth.value) /
							       fmax(seen->counted, 1);
	}
	return sum / (double)event->members.count;
}

static struct match *match_of(struct pool *pool, const struct known_name *known,
			      struct estimate truth)
{
	return POOL_COPY(pool,
			 (struct match){ known->name, known->words, truth.lowest,
					 .most = isfinite(truth.highest) ? truth.highest : NAN });
}

static void match_event(struct pool *pool, const struct group *event, double tolerance)
{
	double least = INFINITY, most_counted = 0;
	size_t best = 0, alike = 0;
	bool fits = true;

	for (size_t i = 0; known_at(i); i++)
		least = fmin(least, distance(event, i));
	for (size_t i = 0; known_at(i); i++)
		if (distance(event, i) <= least + OFF_USUAL_WEIGHT * tolerance / 2 && alike++ == 0)
			best = i;
	for_each (member, event->members) {
		const struct sighting *seen = member;

		most_counted = fmax(most_counted, seen->counted);
		fits &= outside(seen->counted, seen->truths[best]) <= tolerance;
	}
	/* Most quantities are zero, so an event that stays there is like none in particular. */
	for (size_t i = 0; alike && most_counted > tolerance && i < event->members.count; i++) {
		const struct sighting *seen = event->members.at[i];

		seen->judged->match = match_of(pool, known_at(best), seen->truths[best]);
		seen->judged->match->fits = fits;
		seen->judged->match->alike = alike - 1;
	}
}

static void give_range(struct pool *pool, const struct run *run,
		       const struct measurement *measurement, struct judged_count *judged)
{
	const char *name = ROLE(LLC_MISSES)->name;
	struct estimate truth = known_value(run, measurement, name);

	if (isnan(truth.lowest))
		return;
	judged->match = match_of(pool, known_named(name), truth);
	judged->match->fits =
		outside(judged->count->value / measurement->accesses, truth) <= run_tolerance(run);
}

void match_counts(const struct run *run, struct findings *findings)
{
	struct pool *pool = findings->pool;
	struct groups *events = groups_new(pool);

	for_each (analysis, findings->analyses) {
		const struct measurement *measurement = analysis->measurement;
		const struct estimate *truths = NULL;

		for (size_t i = 0; analysis->ledger && i < analysis->counts.count; i++) {
			struct judged_count *judged = &analysis->counts.at[i];
			const struct count *count = judged->count;

			if (count->status != COUNTED || count->narrow_of || count->other_sum)
				continue;
			if (count->role == ROLE(LLC_MISSES) && !judged->expected &&
			    !measurement->experiment->basic)
				give_range(pool, run, measurement, judged);
			if (count->role)
				continue;
			truths = truths ? truths : truths_of(pool, run, measurement);
			groups_add(events, count->event,
				   POOL_COPY(pool,
					     (struct sighting){
						     judged, count->value / measurement->accesses,
						     truths }));
		}
	}
	for_each (event, events->all)
		match_event(pool, event, run_tolerance(run));
}
