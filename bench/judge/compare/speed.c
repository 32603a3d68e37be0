/* Machines differ by factors, so every distance here is between logarithms. */
#include "bench/judge/compare/speed.h"

#include <math.h>
#include <stdlib.h>

#include "msr/base/groups.h"

/* With fewer, nothing is known of the spread. */
#define FEWEST_PEERS 3
/* Of a normal distribution. */
#define DEVIATIONS_PER_MAD 1.4826
/* What prefetchers or small pages may add to an audit's chase. A stream changes severalfold. */
#define OTHER_CONDITIONS 1.4

struct sample {
	struct member *member;
	const struct timed *timed;
};

/* What the peers take, and how far from that a healthy machine may be. */
struct norm {
	double ns, undisturbed_ns, limit;
};

/* The lower one: where half of the machines are slow, the others are the measure. */
static double low_median(double *values, size_t count)
{
	summarise(values, count);
	return values[(count - 1) / 2];
}

/* The limit lies between the healthy ratio and its square, so that slow peers hide nobody. */
static struct norm norm_of(struct pool *pool, const struct group *samples)
{
	size_t count = samples->members.count;
	double *times = pool_alloc(pool, count, sizeof(*times));
	double *undisturbed = pool_alloc(pool, count, sizeof(*undisturbed)), least = 0;

	for (size_t i = 0; i < count; i++) {
		const struct timed *timed = ((const struct sample *)samples->members.at[i])->timed;

		times[i] = timed->ns;
		undisturbed[i] = timed->undisturbed_ns;
		least = fmax(least, logf(timed->healthy_ratio));
	}

	struct norm norm = { low_median(times, count), low_median(undisturbed, count), 2 * least };

	if (count < FEWEST_PEERS)
		return norm;
	for (size_t i = 0; i < count; i++)
		times[i] = fabs(log(times[i] / norm.ns));

	/* Five deviations, and more among few machines, which may lie close by chance. */
	double spread = (5 + 20.0 / (double)count) * DEVIATIONS_PER_MAD * low_median(times, count);

	norm.limit = fmax(least, fmin(spread, norm.limit));
	return norm;
}

static void hold_to(struct pool *pool, const struct sample *sample, struct norm norm)
{
	const struct timed *timed = sample->timed;
	struct member *member = sample->member;
	bool slower = timed->ns > norm.ns;
	double distance = fabs(log(timed->ns / norm.ns));
	double sure = slower ? log(timed->undisturbed_ns / norm.ns)
			     : log(norm.undisturbed_ns / timed->ns);

	member->timings_compared++;
	/* That its peers were disturbed says nothing of a machine. */
	if (distance <= norm.limit || (!slower && sure <= norm.limit))
		return;
	list_add(pool, member->outliers,
		 (struct outlier){ timed, norm.ns, distance / norm.limit,
				   slower && (sure <= norm.limit || member->digest->noisy) });
}

/* A chase with too few peers under its own conditions is held, more loosely, to all of them. */
static void judge_figure(struct pool *pool, const struct group *samples)
{
	struct pool *scratch = pool_new();
	struct groups *by_conditions = groups_new(scratch);
	struct norm overall = norm_of(scratch, samples);

	overall.limit += log(OTHER_CONDITIONS);
	for_each (sample, samples->members)
		groups_add(by_conditions, ((const struct sample *)sample)->timed->conditions,
			   sample);
	for_each (alike, by_conditions->all) {
		const struct sample *first = alike->members.at[0];
		size_t count = alike->members.count;
		bool borrows = count < MIN(FEWEST_PEERS, samples->members.count) &&
			       !first->timed->bandwidth &&
			       text_is(first->member->digest->command, "run");
		struct norm norm = borrows ? overall : norm_of(scratch, alike);

		for (size_t i = 0; i < count && (borrows || count > 1); i++)
			hold_to(pool, alike->members.at[i], norm);
	}
	pool_free(scratch);
}

static int gravest_first(const void *left, const void *right)
{
	const struct outlier *one = left, *other = right;

	if (one->disturbed != other->disturbed)
		return one->disturbed - other->disturbed;
	return (one->excess < other->excess) - (one->excess > other->excess);
}

/*
 * A burst of other work can outlast one brief experiment, while slow memory shows in several. So
 * one figure alone, among many, must be twice as far out.
 */
static enum gravity weigh(struct member *member)
{
	const struct outlier *outliers = member->outliers.at;
	size_t count = member->outliers.count;
	bool only_figure = member->timings_compared == 1;

	if (!count)
		return GRAVITY_NONE;
	qsort(member->outliers.at, count, sizeof(*outliers), gravest_first);
	if (!outliers[0].disturbed &&
	    (only_figure || outliers[0].excess > 2 || (count > 1 && !outliers[1].disturbed)))
		return GRAVITY_REGRESSION;
	return count > 1 || only_figure ? GRAVITY_INCONCLUSIVE : GRAVITY_SHOWN;
}

static bool is_ignored(const struct timed *timed, uint32_t ignored)
{
	return ignored & BIT(timed->bandwidth ? TRAIT_BANDWIDTH : TRAIT_LATENCY);
}

/* By name: the latencies, then the bandwidths. */
static void collect(struct groups *figures[2], struct member *member, uint32_t ignored)
{
	for (size_t i = 0; i < member->digest->timings.count; i++) {
		const struct timed *timed = &member->digest->timings.at[i];
		struct groups *of_kind = figures[timed->bandwidth];

		if (!is_ignored(timed, ignored))
			groups_add(of_kind, timed->name,
				   POOL_COPY(of_kind->pool, (struct sample){ member, timed }));
	}
}

void speed_judge(struct pool *pool, struct members members, uint32_t ignored)
{
	struct pool *scratch = pool_new();
	struct groups *figures[] = { groups_new(scratch), groups_new(scratch) };

	for_each (member, members)
		collect(figures, member, ignored);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		for_each (samples, figures[i]->all)
			judge_figure(pool, samples);
	for_each (member, members) {
		member->speed = weigh(member);
		for_each (outlier, member->outliers)
			if (member->speed == GRAVITY_REGRESSION && !outlier.disturbed)
				list_add(pool, member->odd_checks, outlier.timed->check);
	}
	pool_free(scratch);
}

struct speed_change speed_change_of(const struct outlier *outlier)
{
	const struct timed *timed = outlier->timed;

	return timed->bandwidth ? (struct speed_change){ timed->name, "gb_per_s",
							 1 / outlier->typical_ns, 1.0 / timed->ns }
				: (struct speed_change){ timed->name, "ns_per_load",
							 outlier->typical_ns, timed->ns };
}

const char *speed_describe(struct pool *pool, const struct member *member)
{
	struct speed_change change = speed_change_of(member->outliers.at);
	bool bandwidth = member->outliers.at->timed->bandwidth;
	size_t more = member->outliers.count - 1;

	return pool_format(pool, "%s has a %s of %.4g %s against %.4g%s", change.name,
			   bandwidth ? "bandwidth" : "latency", change.value,
			   bandwidth ? "GB/s" : "ns", change.typical,
			   more ? pool_format(pool, ", and %zu more figure%s", more,
					      more == 1 ? " differs" : "s differ")
				: "");
}

static struct member hold_to_earlier(struct pool *pool, const struct digest *before,
				     const struct digest *after, uint32_t ignored)
{
	struct groups *figures[] = { groups_new(pool), groups_new(pool) };
	struct member earlier = { .digest = before }, later = { .digest = after };

	collect(figures, &earlier, ignored);
	for (size_t i = 0; i < after->timings.count; i++) {
		const struct timed *timed = &after->timings.at[i];
		const struct group *was = groups_find(figures[timed->bandwidth], timed->name);
		const struct sample *sample = was ? was->members.at[0] : NULL;

		if (sample && text_is(sample->timed->conditions, timed->conditions))
			hold_to(pool, &(struct sample){ &later, timed }, norm_of(pool, was));
	}
	return later;
}

static bool is_slower(const struct outlier *outlier)
{
	return outlier->timed->ns > outlier->typical_ns;
}

void speed_add_change(struct findings *findings, const struct digest *before,
		      const struct digest *after, uint32_t ignored)
{
	struct pool *pool = findings->pool;
	struct member later = hold_to_earlier(pool, before, after, ignored);
	struct member slower = later, faster = { .timings_compared = later.timings_compared };

	slower.outliers = faster.outliers;
	for_each (outlier, later.outliers) {
		struct member *side = is_slower(&outlier) ? &slower : &faster;

		list_add(pool, side->outliers, outlier);
	}

	enum gravity gravity = weigh(&slower);

	if (before->only_timed && !later.timings_compared)
		compare_add_change(findings, GRAVITY_INCONCLUSIVE, NULL,
				   "The records time different work: give bench the same options");
	if (gravity > GRAVITY_SHOWN)
		compare_add_change(
			findings, before->only_timed ? gravity : GRAVITY_SHOWN, NULL,
			pool_format(pool, "It is slower now: %s", speed_describe(pool, &slower)));
	if (weigh(&faster) > GRAVITY_SHOWN)
		compare_add_change(
			findings, GRAVITY_SHOWN, NULL,
			pool_format(pool, "It is faster now: %s", speed_describe(pool, &faster)));
}
