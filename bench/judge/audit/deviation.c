#include "bench/judge/audit/deviation.h"

#include <math.h>

#include "bench/judge/audit/strays.h"

/* The tolerance is a share of the lines, or of a larger count. */
static double slack_for(const struct expectations *all, double count)
{
	return all->slack * fmax(1, count / all->lines);
}

static struct check check_of(const struct expectations *all, const struct expectation *one)
{
	double scale = fmax(all->lines, one->at_least);

	return (struct check){ one->counted,
			       one->at_least,
			       one->at_most,
			       slack_for(all, one->at_least),
			       ceil(one->errata.low * scale),
			       one->errata.high * scale };
}

/* An erratum excuses a shortfall only of lines that another event saw. */
static enum assessment assess_excused_shortfall(const struct expectations *all,
						const struct expectation *one)
{
	uint32_t level = all->source & SOURCE_ANY_MISS ? SOURCE_ANY_MISS : SOURCE_L2_MISS;
	enum assessment assessment = ASSESSED_UNCONFIRMED;

	if (one->known) /* the kernel itself says that the accesses were made */
		return ASSESSED_EXCUSED;
	for_each_expectation (other, all) {
		if (!other->must_count || !are_independent(all, one, other) ||
		    !(other->sources & all->source) || (other->sources & ~level))
			continue;
		if (other->counted.highest >= fmin(one->at_least, other->at_least) - all->slack)
			return ASSESSED_EXCUSED;

		const struct check check = check_of(all, other);

		/* One that an erratum lets fall short too says nothing either way. */
		if (check_evaluate(&check) == DEVIATION_SHORT)
			assessment = ASSESSED_SHORT;
	}
	return assessment;
}

static enum assessment assess_excess(const struct expectations *all, const struct expectation *one,
				     double ceiling)
{
	const struct expectation *gauge = stray_gauge(all, one);

	if (without_strays(all, one) > ceiling)
		return ASSESSED_EXCESS;
	/* LLC_MISSES shows the strays for every other role, and is judged itself. */
	return gauge && (!is_anchor(one) || are_independent(all, one, gauge))
		       ? ASSESSED_NOISY
		       : ASSESSED_UNCONFIRMED;
}

static enum assessment assess_plainly(enum deviation deviation)
{
	static const enum assessment assessments[] = {
		[DEVIATION_UNKNOWN] = ASSESSED_NOT,
		[DEVIATION_NONE] = ASSESSED_WITHIN,
		[DEVIATION_EXCUSED_SHORT] = ASSESSED_EXCUSED,
		[DEVIATION_EXCUSED_OVER] = ASSESSED_EXCUSED,
		[DEVIATION_SHORT] = ASSESSED_SHORT,
		[DEVIATION_OVER] = ASSESSED_EXCESS,
	};

	return assessments[deviation];
}

static enum assessment assess_by_bounds(const struct expectations *all,
					const struct expectation *one)
{
	const struct check check = check_of(all, one);
	enum deviation deviation = check_evaluate(&check);

	if (deviation == DEVIATION_EXCUSED_SHORT)
		return assess_excused_shortfall(all, one);
	if (deviation == DEVIATION_OVER)
		return assess_excess(all, one, check.most + check.slack);
	return assess_plainly(deviation);
}

/* Stray misses and prefetches are on both sides of a sum, so neither excuses a gap. */
static enum assessment assess_by_sum(const struct expectations *all,
				     const struct expectation *anchor, const struct companion *sum)
{
	/* Lines that LLC_MISSES may count, though no request calls them misses. */
	bool unsure = anchor->maybe & (all->source | (all->held ? all->outcomes.alternatives : 0));
	const struct check check = {
		.counted = sum->gap,
		.most = unsure ? all->lines : 0,
		.slack = slack_for(all, sum->value),
		.excused_below = ceil(anchor->errata.low * sum->value),
		.excused_above = anchor->errata.high * sum->value,
	};

	return assess_plainly(check_evaluate(&check));
}

const struct companion *fitting_sum(const struct expectations *all)
{
	const struct expectation *anchor = expectation_for(all, ROLE(LLC_MISSES));
	const struct companion *best = all->sums;

	if (!all->sum_count || !anchor->must_count || isfinite(anchor->at_most))
		return NULL;
	for (const struct companion *sum = best + 1; sum < all->sums + all->sum_count; sum++)
		if (assess_by_sum(all, anchor, sum) <
		    MIN(assess_by_sum(all, anchor, best), ASSESSED_SHORT))
			best = sum;
	/* A wider sum that was not counted may be the one. */
	if (all->sum_count < all->sums_wanted &&
	    assess_by_sum(all, anchor, best) == ASSESSED_EXCESS)
		return NULL;
	return best;
}

const struct companion *deciding_companion(const struct expectations *all,
					   const struct expectation *one)
{
	if (!is_anchor(one) || !one->judged || isfinite(one->at_most))
		return NULL;

	const struct companion *sum = fitting_sum(all);

	if (sum)
		return assess_by_sum(all, one, sum) >= assess_by_bounds(all, one) ? sum : NULL;
	return all->references.gap.lowest > slack_for(all, all->references.value) ? &all->references
										  : NULL;
}

enum assessment assess(const struct expectations *all, const struct expectation *one)
{
	const struct companion *companion = deciding_companion(all, one);

	if (!one->judged)
		return ASSESSED_NOT;
	if (companion == &all->references)
		return ASSESSED_EXCESS;
	return companion ? assess_by_sum(all, one, companion) : assess_by_bounds(all, one);
}

bool counted_its_answer(const struct expectations *all, const struct expectation *one)
{
	const struct companion *sum = fitting_sum(all);
	double due = one->at_least + one->prefetched;
	bool exact = estimate_fits(one->counted, due, all->slack);

	if (assess(all, one) != ASSESSED_WITHIN)
		return false;
	/* A range proves something only if no dead counter, and no tripled one, could meet it. */
	if (one->known || (all->outcomes.kept > 0 && isfinite(one->at_most)))
		return one->at_most <= all->slack || one->at_most < 3 * one->at_least;
	if (isfinite(one->at_most))
		return (due > 0 || one->at_most < all->lines) &&
		       (exact || (!one->prefetched && one->at_most <= due + all->slack));
	if (!sum || !estimate_fits(sum->gap, 0, slack_for(all, sum->value)))
		return false;
	/* Two events that agree confirm each other. But an overcount could pass for a wider sum. */
	return sum == all->sums || (is_anchor(one) && !all->sparse && exact);
}
