#include "bench/judge/trust/claim.h"

#include <math.h>
#include <string.h>

#define ROUNDING 1e-4

enum reach_of_bounds {
	EXACT,
	TOLERANT,
	LENIENT
};

static bool bind_names(struct evidence *evidence, struct bound_expression *bound, const char *text)
{
	struct error ignored;

	if (expression_parse(&bound->expression, evidence->pool, text, truth_is_name, NULL,
			     &ignored) < 0)
		return false;
	bound->columns = pool_alloc(evidence->pool, bound->expression.names.count, sizeof(void *));
	for_each (name, bound->expression.names)
		bound->columns[name_index] = evidence_column(evidence, name);
	return true;
}

static void add_truth(struct estimate *sum, const struct column *column, int sign,
		      struct point point, enum reach_of_bounds reach)
{
	for (size_t i = 0; i < point.count; i++) {
		const struct truth *truth = &column->truths[point.samples[i]];
		struct estimate own = reach == LENIENT ? truth->lenient : truth->strict;

		sum->lowest += sign > 0 ? own.lowest : -own.highest;
		sum->value += sign * own.value;
		sum->highest += sign > 0 ? own.highest : -own.lowest;
	}
}

static struct estimate bounds_of(const struct claim_test *test,
				 const struct bound_expression *bound, struct point point,
				 enum reach_of_bounds reach)
{
	const struct evidence *evidence = test->evidence;
	size_t count = bound->expression.names.count;
	struct estimate truths[EXPRESSION_MAX_NAMES];
	double usual[EXPRESSION_MAX_NAMES], accesses = 0, strays = 0;

	for (size_t i = 0; i < point.count; i++) {
		accesses += evidence->samples.at[point.samples[i]].measurement->accesses;
		strays += evidence->samples.at[point.samples[i]].strays;
	}
	for (size_t i = 0; i < count; i++) {
		struct estimate truth = exactly(0);

		add_truth(&truth, bound->columns[i], 1, point, reach);
		for (const struct amendment *each = test->amendments;
		     bound == &test->claims && each < test->amendments + test->amendment_count;
		     each++)
			if (each->name == i)
				add_truth(&truth, each->column, each->sign, point, reach);
		/* The terms of a long sum share the allowance for a count that should be 0. */
		if (reach != EXACT && bound == &test->claims)
			truth = evidence_widen(
				evidence, truth, 2 * accesses / (double)MAX(count, 2),
				bound->columns[i]->is.flags & STRAYS_ADD ? strays : 0);
		usual[i] = truth.value;
		truths[i] = (struct estimate){ fmax(truth.lowest, NEXT_TO_NOTHING),
					       fmax(truth.value, NEXT_TO_NOTHING),
					       fmax(truth.highest, NEXT_TO_NOTHING) };
	}

	struct estimate range = expression_range(&bound->expression, truths);

	range.value = expression_value(&bound->expression, usual);
	return isnan(range.value) ? exactly(NAN) : range;
}

static struct estimate bounds_at(const struct claim_test *test, struct point point,
				 enum reach_of_bounds reach)
{
	const struct candidate *candidate = test->candidate;
	struct estimate bounds = bounds_of(test, &test->claims, point, reach);
	double scale = candidate->scale /
		       (candidate->per_second ? point_seconds(test->evidence, point) : 1);

	if (candidate->may_add)
		bounds.highest += (1 + (reach == EXACT ? 0 : test->evidence->tolerance)) *
				  bounds_of(test, &test->may_add, point, reach).highest;
	return (struct estimate){ scale * bounds.lowest, scale * bounds.value,
				  scale * bounds.highest };
}

struct estimate claim_bounds(const struct claim_test *test, struct point point, bool tolerant)
{
	return bounds_at(test, point, tolerant ? TOLERANT : EXACT);
}

/* Where nothing may be counted, a difference of counts may be as far below 0 as above. */
static struct estimate around_zero(struct estimate bounds)
{
	if (bounds.lowest <= NEXT_TO_NOTHING * bounds.value || bounds.value == 0)
		bounds.lowest = fmin(bounds.lowest, -bounds.highest);
	return bounds;
}

static enum deviation deviation_from(struct estimate value, struct estimate bounds)
{
	/* A share that is at its end must not be put past it by what stands in for 0. */
	return check_evaluate(&(struct check){ value, bounds.lowest, bounds.highest,
					       .slack = ROUNDING * fabs(value.value) });
}

static bool prefetchers_may_serve(const struct claim_test *test, size_t sample)
{
	return !bounds_are_firm(bounds_at(test, point_at(sample), LENIENT)) &&
	       test->evidence->samples.at[sample].measurement->conditions->prefetch != PREFETCH_OFF;
}

enum agreement claim_agreement(const struct claim_test *test, struct point point)
{
	struct estimate value = point.count == 1 ? test->values[point.samples[0]]
						 : reading_value(test->reading, point, false);
	struct estimate bounds = bounds_at(test, point, TOLERANT);
	/* A ratio of strays may be anything. */
	bool quiet = point.count == 1 && claim_is_ratio(test) && !isnan(value.value) &&
		     reading_is_quiet(test->reading, point.samples[0]);

	if (quiet && !bounds_are_firm(bounds))
		return NOT_JUDGED;
	if (quiet)
		return prefetchers_may_serve(test, point.samples[0]) ? AGREES_BUT_FOR_PREFETCHES
								     : COUNTS_NOTHING;
	bounds = around_zero(bounds);

	enum deviation deviation = deviation_from(value, bounds);

	if (deviation <= DEVIATION_NONE)
		return deviation == DEVIATION_NONE ? AGREES : NOT_JUDGED;

	struct estimate lenient = around_zero(bounds_at(test, point, LENIENT));

	if (deviation_from(value, lenient) == DEVIATION_NONE)
		return AGREES_BUT_FOR_PREFETCHES;
	if (*reading_errata(test->reading) &&
	    deviation_from(reading_value(test->reading, point, true), lenient) == DEVIATION_NONE)
		return AGREES_BUT_FOR_ERRATA;
	if (deviation == DEVIATION_OVER)
		return bounds.lowest <= 0 && bounds.value < value.lowest / 2 ? COUNTS_OTHER
									     : MISCOUNTS;
	return fabs(value.lowest) <= test->evidence->tolerance * bounds.value ? COUNTS_NOTHING
									      : MISCOUNTS;
}

static void judge_samples(struct claim_test *test)
{
	for (size_t i = 0; i < test->evidence->samples.count; i++)
		test->agreements[i] = claim_agreement(test, point_at(i));
}

struct claim_test *claim_test_new(struct evidence *evidence, const struct candidate *candidate,
				  const struct reading *reading)
{
	struct pool *pool = evidence->pool;
	size_t count = evidence->samples.count;
	struct claim_test *test = POOL_COPY(
		pool, (struct claim_test){
			      evidence, candidate, reading,
			      .values = pool_alloc(pool, count, sizeof(struct estimate)),
			      .agreements = pool_alloc(pool, count, sizeof(enum agreement)) });

	if (!bind_names(evidence, &test->claims, candidate->claims) ||
	    (candidate->may_add && !bind_names(evidence, &test->may_add, candidate->may_add)))
		return NULL;
	for (size_t i = 0; i < count; i++)
		test->values[i] = reading_value(reading, point_at(i), false);
	judge_samples(test);
	return test;
}

bool claim_is_firm(const struct claim_test *test, size_t index)
{
	bool noisy = sample_is_noisy(test->evidence, &test->evidence->samples.at[index]);

	for (size_t i = 0; i < test->claims.expression.names.count; i++)
		if (noisy && (test->claims.columns[i]->is.flags & STRAYS_ADD))
			return false;
	return test->agreements[index] != NOT_JUDGED &&
	       bounds_are_firm(bounds_at(test, point_at(index), TOLERANT));
}

const struct column *claim_rival(const struct claim_test *test)
{
	const struct evidence *evidence = test->evidence;
	const struct column **columns = test->claims.columns;

	for (size_t i = 0; i < test->claims.expression.names.count; i++) {
		const struct column *own = columns[i], *rival = NULL;
		bool told_apart = false;

		for_each (column, evidence->columns)
			rival = text_is(column->is.name, own->is.rival) ? column : rival;
		if (!rival)
			continue;
		columns[i] = rival;
		for (size_t at = 0; at < evidence->samples.count; at++)
			told_apart |= claim_agreement(test, point_at(at)) >= COUNTS_OTHER;
		columns[i] = own;
		if (!told_apart)
			return rival;
	}
	return NULL;
}

bool claim_is_ratio(const struct claim_test *test)
{
	return test->claims.expression.names.count > 1 && strchr(test->candidate->claims, '/');
}

/*
 * Whether a sample shows the last amendment as a thing of its own, where the claimed one is absent
 * or all there is. Otherwise a wrong weight would pass for "it counts those too".
 */
static bool shows_amendment(const struct claim_test *test, size_t sample)
{
	const struct amendment *last = &test->amendments[test->amendment_count - 1];
	const struct column *amended = test->claims.columns[last->name];
	enum agreement was = test->agreements[sample];

	if (was == AGREES_BUT_FOR_PREFETCHES)
		return last->sign > 0 && amended->truths[sample].strict.value == 0 &&
		       estimate_fits(test->values[sample],
				     claim_bounds(test, point_at(sample), false).value,
				     test->evidence->tolerance * test->values[sample].value);
	if (last->sign > 0)
		return was == COUNTS_OTHER || (last->column->is.flags & COUNTED_AGAIN);
	return was == COUNTS_NOTHING || (last->column->is.flags & COUNTED_APART) ||
	       last->column == amended;
}

/* Only a part of a quantity can be left out of it, or a whole term out of a sum. */
static bool can_be_left_out(const struct claim_test *test, const struct amendment *amendment)
{
	const struct column *whole = test->claims.columns[amendment->name];

	if (amendment->column == whole)
		return test->claims.expression.names.count > 1 && !claim_is_ratio(test);
	for (size_t i = 0; i < test->evidence->samples.count; i++)
		if (amendment->column->truths[i].strict.value > whole->truths[i].strict.value)
			return false;
	return true;
}

/* How many samples the last amendment sets right; 0 if it spoils any. */
static size_t samples_mended(struct claim_test *test)
{
	struct amendment *last = &test->amendments[test->amendment_count - 1];
	size_t mended = 0, count = test->evidence->samples.count;

	if (last->sign < 0 && !can_be_left_out(test, last))
		return 0;
	last->sample = count;
	for (size_t i = 0; i < count; i++) {
		if (test->agreements[i] <= AGREES || test->agreements[i] == AGREES_BUT_FOR_ERRATA ||
		    last->column->truths[i].strict.value <= 0 ||
		    claim_agreement(test, point_at(i)) != AGREES)
			continue;
		mended++;
		if (last->sample == count && shows_amendment(test, i))
			last->sample = i;
	}
	for (size_t i = 0; i < count && last->sample < count; i++)
		if (test->agreements[i] < COUNTS_OTHER &&
		    claim_agreement(test, point_at(i)) > test->agreements[i] &&
		    claim_agreement(test, point_at(i)) > AGREES)
			return 0;
	return last->sample < count ? mended : 0;
}

/* In how many samples. Of two quantities that do as well, the rarer says more. */
static size_t presence(const struct evidence *evidence, const struct column *column)
{
	size_t count = 0;

	for (size_t i = 0; i < evidence->samples.count; i++)
		count += column->truths[i].strict.value > 0;
	return count;
}

void claim_amend(struct claim_test *test)
{
	const struct evidence *evidence = test->evidence;
	size_t choices = 2 * evidence->listed * test->claims.expression.names.count;

	while (test->amendment_count < MOST_AMENDMENTS) {
		struct amendment *last = &test->amendments[test->amendment_count++], best = { 0 };
		size_t most = 0;

		for (size_t i = 0; i < choices; i++) {
			*last = (struct amendment){ i / 2 / evidence->listed,
						    evidence->columns.at[i / 2 % evidence->listed],
						    .sign = i % 2 ? -1 : 1 };

			size_t mended = samples_mended(test);

			if (mended > most ||
			    (mended && mended == most &&
			     presence(evidence, last->column) < presence(evidence, best.column))) {
				best = *last;
				most = mended;
			}
		}
		*last = best;
		if (!most) {
			test->amendment_count--;
			return;
		}
		judge_samples(test);
	}
}
