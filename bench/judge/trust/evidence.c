#include "bench/judge/trust/evidence.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Stands for infinity, with which a ratio would be NAN. */
#define VAST 1e9
/* Page walks, the loosest of the known answers, need this much room. */
#define MOST_FIRM_RATIO 4

static struct sample sample_of(struct pool *pool, const struct measurement *measurement)
{
	double seconds = measurement->conditions->ns_per_access * measurement->accesses / 1e9;
	/* Rounded, so that the digits which a record drops change no figure. */
	struct sample sample = { measurement, groups_new(pool),
				 strtod(pool_format(pool, "%.4g", seconds), NULL), 0 };
	double lowest = INFINITY, highest = 0;

	for_each (count, measurement->counts) {
		if (!count->slot || count->status != COUNTED)
			continue;
		if (!count->role)
			groups_add(sample.counts, count->event, count);
		if (role_is(count->role, QUANTITY_LLC_MISSES)) {
			lowest = fmin(lowest, count_repeats(count).lowest);
			highest = fmax(highest, count_repeats(count).highest);
		}
	}
	sample.strays = fmax(highest - lowest, 0);
	return sample;
}

struct evidence *evidence_gather(struct pool *pool, const struct run *run,
				 const struct findings *findings)
{
	struct evidence *evidence =
		POOL_COPY(pool, (struct evidence){ run, pool, .tolerance = run_tolerance(run) });

	for_each (analysis, findings->analyses)
		if (analysis->measurement->status == STATUS_MEASURED &&
		    analysis->measurement->conditions && analysis->staging != STAGING_REFUTED)
			list_add(pool, evidence->samples, sample_of(pool, analysis->measurement));
	while (truth_name_at(evidence->listed))
		evidence_column(evidence, truth_name_at(evidence->listed++));
	return evidence;
}

static struct estimate for_window(struct estimate each, double accesses)
{
	return (struct estimate){ each.lowest * accesses, each.value * accesses,
				  fmin(each.highest, VAST) * accesses };
}

const struct column *evidence_column(struct evidence *evidence, const char *name)
{
	struct pool *pool = evidence->pool;

	for_each (column, evidence->columns)
		if (strcmp(column->is.name, name) == 0)
			return column;

	struct column column = { truth_describe(pool, name),
				 pool_alloc(pool, evidence->samples.count, sizeof(struct truth)) };

	for_each (sample, evidence->samples) {
		struct truth truth = truth_of(evidence->run, sample.measurement, name);
		double accesses = sample.measurement->accesses;

		column.truths[sample_index] = (struct truth){ for_window(truth.strict, accesses),
							      for_window(truth.lenient, accesses) };
	}
	return list_add(pool, evidence->columns, POOL_COPY(pool, column));
}

static struct estimate event_count(const struct sample *sample, const char *event)
{
	const struct group *own = groups_find(sample->counts, or_empty(event));

	if (!own)
		return exactly(NAN);

	struct summary repeats = count_repeats(own->members.at[0]);

	return (struct estimate){ repeats.lowest, repeats.median, repeats.highest };
}

/* Background traffic only adds, so a shortfall must show with it and an excess without. */
static struct estimate unit_count(const struct count *count)
{
	const struct uncore_passes *passes = count->passes;
	struct estimate seen = { INFINITY, fmax(count->value - passes->quietest_idle, 0), 0 };

	for (size_t i = 0; i < MIN(passes->busy.count, passes->idle.count); i++) {
		seen.lowest = fmin(seen.lowest, fmax(passes->busy.at[i] - passes->idle.at[i], 0));
		seen.highest = fmax(seen.highest, passes->busy.at[i]);
	}
	return seen;
}

/* Tools number the channels in their own ways, so channel N is a socket's Nth that counts. */
static struct estimate channel_count(const struct measurement *measurement, const struct term *term)
{
	const struct uncore_conditions *uncore = measurement->uncore;
	struct estimate sum = exactly(0);
	bool counted = false;
	int socket = -1, channel = 0;

	if (!uncore || !(uncore->lines > 0) || uncore->memory_side_cache || uncore->unseen_memory)
		return exactly(NAN);
	for_each (count, measurement->counts) {
		if (count->role != term->role || !count->passes || count->status != COUNTED ||
		    count->approximate)
			continue;

		struct estimate seen = unit_count(count);

		counted = true;
		channel = count->socket == socket ? channel : 0;
		socket = count->socket;
		if (seen.highest > 0 && (term->channel < 0 || term->channel == channel++))
			sum = (struct estimate){ sum.lowest + seen.lowest, sum.value + seen.value,
						 sum.highest + seen.highest };
	}
	if (!counted)
		return exactly(NAN);

	double scale = measurement->accesses / uncore->lines;

	return (struct estimate){ sum.lowest * scale, sum.value * scale, sum.highest * scale };
}

struct estimate *evidence_counts(const struct evidence *evidence, const struct term *term)
{
	struct estimate *counts =
		pool_alloc(evidence->pool, evidence->samples.count, sizeof(*counts));

	for_each (sample, evidence->samples)
		counts[sample_index] = term->kind == TERM_CHANNELS
					       ? channel_count(sample.measurement, term)
					       : event_count(&sample, term->event);
	return counts;
}

bool sample_is_noisy(const struct evidence *evidence, const struct sample *sample)
{
	return sample->strays > 2 * evidence->tolerance * sample->measurement->accesses;
}

bool evidence_is_silent(const struct evidence *evidence, const struct estimate *counts)
{
	for_each (sample, evidence->samples)
		if (counts[sample_index].lowest >
		    evidence->tolerance * sample.measurement->accesses + sample.strays)
			return false;
	return true;
}

struct estimate evidence_widen(const struct evidence *evidence, struct estimate truth,
			       double accesses, double strays)
{
	double share = evidence->tolerance;

	return (struct estimate){ fmax(truth.lowest - share * fmax(truth.lowest, accesses), 0),
				  fmax(truth.value, 0),
				  fmax(truth.highest, 0) + share * fmax(truth.highest, accesses) +
					  strays };
}

bool bounds_are_firm(struct estimate bounds)
{
	return bounds.lowest > 0 && bounds.highest <= MOST_FIRM_RATIO * bounds.lowest;
}
