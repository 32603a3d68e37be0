#include "bench/judge/trust/fit.h"

#include <math.h>

#define MOST_PARTS  3
#define NEAR_USUAL  0.15
#define MOST_FACTOR 2 /* of a part of a sum; a quantity on its own may have any */

struct fit {
	struct part {
		const struct column *column;
		double factor;
	} parts[MOST_PARTS];
	size_t count;
	double misfit;
};

struct search {
	const struct evidence *evidence;
	const struct estimate *counts;
	bool lenient;
	struct fit trying, best;
};

static struct estimate bounds_in(const struct search *search, size_t index)
{
	const struct sample *sample = &search->evidence->samples.at[index];
	struct estimate sum = exactly(0);
	double strays = 0;

	for (size_t i = 0; i < search->trying.count; i++) {
		const struct part *part = &search->trying.parts[i];
		const struct truth *truth = &part->column->truths[index];
		const struct estimate *own = search->lenient ? &truth->lenient : &truth->strict;

		sum.lowest += part->factor * own->lowest;
		sum.value += part->factor * own->value;
		sum.highest += part->factor * own->highest;
		strays = part->column->is.flags & STRAYS_ADD ? sample->strays : strays;
	}
	return evidence_widen(search->evidence, sum, sample->measurement->accesses, strays);
}

static enum deviation deviation_in(const struct search *search, size_t index)
{
	struct estimate bounds = bounds_in(search, index);

	return check_evaluate(&(struct check){ search->counts[index], bounds.lowest, bounds.highest,
					       .slack = 0 });
}

/*
 * Wide bounds fit much, so each part must also be seen at its usual value somewhere. Of those sums
 * the nearest to the usual values is kept; then, the more basic.
 */
static void keep_if_better(struct search *search)
{
	double misfit = 0;
	uint64_t seen = 0;

	for_each (sample, search->evidence->samples) {
		struct estimate bounds = bounds_in(search, sample_index);
		double off = fabs(search->counts[sample_index].value - bounds.value) /
			     sample.measurement->accesses;

		for (size_t i = 0; i < search->trying.count; i++)
			if (search->trying.parts[i].column->truths[sample_index].strict.lowest >
				    0 &&
			    estimate_fits(search->counts[sample_index], bounds.value,
					  NEAR_USUAL * bounds.value))
				seen |= BIT(i);
		misfit += off > search->evidence->tolerance ? off : 0;
	}
	if (seen == BIT(search->trying.count) - 1 && search->trying.count &&
	    (!search->best.count || misfit < search->best.misfit)) {
		search->best = search->trying;
		search->best.misfit = misfit;
	}
}

/* Adds up to `room` parts. Each must help where the sum is furthest below the count. */
static void extend(struct search *search, size_t room)
{
	const struct evidence *evidence = search->evidence;
	size_t gap = evidence->samples.count;
	double widest = 0;

	for_each (sample, evidence->samples) {
		enum deviation deviation = deviation_in(search, sample_index);

		if (deviation == DEVIATION_SHORT || (deviation == DEVIATION_OVER && !room))
			return;
		if (deviation != DEVIATION_OVER)
			continue;

		double width = (search->counts[sample_index].lowest -
				bounds_in(search, sample_index).highest) /
			       sample.measurement->accesses;

		gap = width > widest ? sample_index : gap;
		widest = fmax(widest, width);
	}
	if (gap == evidence->samples.count) {
		keep_if_better(search);
		return;
	}
	search->trying.count++;
	for (int factor = 1; factor <= MOST_FACTOR; factor++) {
		for (size_t i = 0; i < evidence->listed; i++) {
			const struct column *column = evidence->columns.at[i];

			search->trying.parts[search->trying.count - 1] =
				(struct part){ column, factor };
			if (room > 1 ? column->truths[gap].strict.value > 0
				     : deviation_in(search, gap) == DEVIATION_NONE)
				extend(search, room - 1);
		}
	}
	search->trying.count--;
}

/* The factor comes from the samples in which the quantity is exact. */
static void scale_each(struct search *search)
{
	const struct evidence *evidence = search->evidence;

	for (size_t i = 0; i < evidence->listed; i++) {
		const struct column *column = evidence->columns.at[i];
		double counted = 0, truth = 0;

		for (size_t at = 0; at < evidence->samples.count; at++) {
			struct estimate own = column->truths[at].strict;

			if (own.lowest > 0 &&
			    own.highest <= (1 + 2 * evidence->tolerance) * own.lowest &&
			    !isnan(search->counts[at].value)) {
				counted += search->counts[at].value;
				truth += own.value;
			}
		}
		search->trying = (struct fit){ { { column, counted / truth } }, .count = 1 };
		if (counted > 0)
			extend(search, 0);
	}
	search->trying.count = 0;
}

static const char *spell(const struct search *search)
{
	struct pool *pool = search->evidence->run->pool;
	const char *text = "";

	for (size_t i = 0; i < search->best.count; i++) {
		const struct part *part = &search->best.parts[i];
		const char *factor = pool_format(pool, "%.3g x ", part->factor);

		text = pool_format(pool, "%s%s%s%s", text, i ? " + " : "",
				   text_is(factor, "1 x ") ? "" : factor, part->column->is.words);
	}
	return search->lenient ? pool_format(pool, "%s, give or take hardware prefetches", text)
			       : text;
}

const char *fit_counts(const struct evidence *evidence, const struct estimate *counts)
{
	/* By simplicity: the number of parts, where 0 is one part with any factor. */
	static const size_t sizes[] = { 1, 0, 2, MOST_PARTS };
	struct search search = { evidence, counts, .lenient = false };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(sizes) && !search.best.count; i++) {
		search.lenient = i % 2;
		if (sizes[i / 2])
			extend(&search, sizes[i / 2]);
		else
			scale_each(&search);
	}
	return search.best.count ? spell(&search) : NULL;
}
