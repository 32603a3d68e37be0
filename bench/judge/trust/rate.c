#include "bench/judge/trust/rate.h"

#include <math.h>
#include <string.h>

#include "bench/judge/trust/claim.h"
#include "bench/judge/trust/fit.h"

#define NOWHERE SIZE_MAX

/* A range that reaches so many times the usual count is mostly room for prefetchers. */
#define LOOSE_RANGE 1.5

struct rater {
	struct evidence *evidence;
	struct pool *pool; /* the run's, for texts */
	struct claim_test *test;
	struct rating *rating;
	size_t own; /* its own workload: the first experiment that tests the claim firmly */
};

static size_t first_with(const struct claim_test *test, enum agreement from, enum agreement to,
			 bool firm)
{
	for (size_t i = 0; i < test->evidence->samples.count; i++)
		if (test->agreements[i] >= from && test->agreements[i] <= to &&
		    (!firm || claim_is_firm(test, i)))
			return i;
	return NOWHERE;
}

static size_t first_of(const struct claim_test *test, enum agreement agreement)
{
	return first_with(test, agreement, agreement, false);
}

static size_t count_with(const struct claim_test *test, enum agreement agreement, bool firm)
{
	size_t count = 0;

	for (size_t i = 0; i < test->evidence->samples.count; i++)
		count += test->agreements[i] == agreement && (!firm || claim_is_firm(test, i));
	return count;
}

static const struct measurement *measurement_at(const struct rater *rater, size_t sample)
{
	return rater->evidence->samples.at[sample].measurement;
}

static const char *claim_words(const struct rater *rater)
{
	const struct bound_expression *claims = &rater->test->claims;

	const char *text = "", *at = rater->rating->candidate->claims;

	if (claims->expression.names.count == 1)
		return claims->columns[0]->is.words;
	while (*at) {
		size_t length = MAX(strcspn(at, " ()*/"), 1);
		const char *word = pool_format(rater->evidence->pool, "%.*s", (int)length, at);

		for_each (name, claims->expression.names)
			if (text_is(name, word))
				word = claims->columns[name_index]->is.words;
		text = pool_format(rater->evidence->pool, "%s%s", text, word);
		at += length;
	}
	return text;
}

/* `scale` is the size of the numbers that it stands among. */
static double tidy(double value, double scale)
{
	return fabs(value) < 1e-5 * scale ? 0 : value;
}

static const char *figure(struct pool *pool, double value)
{
	if (fabs(value) >= 1000 && fabs(value) < 1e15)
		return pool_text(pool, GROUPED(value));
	return pool_format(pool, "%.3g", value);
}

/* "it gave 12 in chase-l1, for a true 10". The rating keeps the figures. */
static const char *cite(const struct rater *rater, struct point point)
{
	struct claim_test plain = *rater->test;
	struct rating *rating = rater->rating;
	struct pool *pool = rater->pool;

	plain.amendment_count = 0;

	struct estimate truth = claim_bounds(&plain, point, false);
	double value = reading_value(plain.reading, point, false).value;
	double scale =
		fmin(fmax(fabs(value), truth.value), claim_bounds(&plain, point, true).highest);
	const char *where = measurement_at(rater, point.samples[0])->name;

	if (point.count > 1)
		where = pool_format(pool, "%s and %s together", where,
				    measurement_at(rater, point.samples[1])->name);
	rating->experiment = where;
	rating->value = tidy(value, scale);
	rating->least = tidy(truth.lowest, scale);
	rating->most = truth.highest > 1e6 * scale ? NAN : tidy(truth.highest, scale);

	const char *least = figure(pool, rating->least);

	if (isnan(rating->most))
		least = pool_format(pool, "%s or more", least);
	else if (rating->most - rating->least > rater->evidence->tolerance * scale)
		least = pool_format(pool, "%s to %s", least, figure(pool, rating->most));
	if (claim_is_ratio(&plain) && point.count == 1 &&
	    reading_is_quiet(plain.reading, point.samples[0])) {
		rating->value = NAN;
		return pool_format(pool, "its events counted nothing in %s, for a true %s", where,
				   least);
	}
	return pool_format(pool, "it gave %s in %s, for a true %s", figure(pool, rating->value),
			   where, least);
}

static void conclude(const struct rater *rater, enum trust_status status, const char *format, ...)
	PRINTF_LIKE(3, 4);

static void conclude(const struct rater *rater, enum trust_status status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	rater->rating->status = status;
	rater->rating->text = pool_vformat(rater->pool, format, args);
	va_end(args);
}

static void find_wrong(const struct rater *rater, struct point point)
{
	conclude(rater, TRUST_WRONG, "It claims %s, but %s.", claim_words(rater),
		 cite(rater, point));
}

static void find_caveat(const struct rater *rater, const char *what, size_t sample)
{
	conclude(rater, TRUST_CAVEAT, "It is right for %s in %s, but %s: %s.", claim_words(rater),
		 measurement_at(rater, rater->own)->name, what, cite(rater, point_at(sample)));
}

/* What it leaves out or adds elsewhere may be part of a stream too, but not of a chase. */
static bool can_be_mixed(const struct rater *rater, size_t sample, bool flawless)
{
	return rater->test->agreements[sample] == AGREES &&
	       (flawless || measurement_at(rater, sample)->conditions->kernel == KERNEL_CHASE);
}

/* Each kernel does one thing, so most ratios are 0 or 1 in it, whatever their weights. */
static bool mixtures_agree(const struct rater *rater)
{
	const struct claim_test *test = rater->test;
	bool flawless = first_with(test, AGREES_BUT_FOR_PREFETCHES, MISCOUNTS, false) == NOWHERE;

	for (size_t i = 0; claim_is_ratio(test) && i < test->evidence->samples.count; i++) {
		for (size_t j = 0; j < i && can_be_mixed(rater, i, flawless); j++) {
			const struct point both = { { j, i }, 2 };

			if (can_be_mixed(rater, j, flawless) &&
			    claim_agreement(test, both) >= COUNTS_OTHER) {
				find_wrong(rater, both);
				return false;
			}
		}
	}
	return true;
}

static const char *amendments_words(const struct rater *rater)
{
	const struct claim_test *test = rater->test;
	const char *text = "";

	for (int sign = 1; sign >= -1; sign -= 2) {
		const char *lead = pool_format(rater->pool, "%s%s", *text ? ", and " : "",
					       sign > 0 ? "also counts " : "leaves out ");

		for (size_t i = 0; i < test->amendment_count; i++) {
			if (test->amendments[i].sign != sign)
				continue;
			text = pool_format(rater->pool, "%s%s%s", text, lead,
					   test->amendments[i].column->is.words);
			lead = " and ";
		}
	}
	return text;
}

/* An experiment's summary names what no quantity does. */
static const char *experiment_words(const struct rater *rater, const char *lead, size_t sample)
{
	const struct measurement *measurement = measurement_at(rater, sample);
	const char *summary = measurement->experiment ? measurement->experiment->summary : NULL;

	return pool_format(rater->pool, "%s \"%s\"", lead, summary ? summary : measurement->name);
}

static size_t tightest(const struct rater *rater)
{
	const struct claim_test *test = rater->test;
	size_t best = rater->own;
	double least = INFINITY;

	for (size_t i = 0; i < test->evidence->samples.count; i++) {
		struct estimate bounds = claim_bounds(test, point_at(i), true);

		if (test->agreements[i] == AGREES && claim_is_firm(test, i) &&
		    bounds.highest / bounds.lowest < least - test->evidence->tolerance) {
			least = bounds.highest / bounds.lowest;
			best = i;
		}
	}
	return best;
}

static const char *hindrance(const struct evidence *evidence)
{
	for_each (sample, evidence->samples)
		if (sample.measurement->conditions->prefetch == PREFETCH_OFF &&
		    sample_is_noisy(evidence, &sample))
			return ", perhaps for stray traffic: choose a quieter --cpu";
	return evidence->samples.at[0].measurement->conditions->prefetch == PREFETCH_OFF
		       ? ""
		       : ", perhaps since the prefetchers are on";
}

/*
 * An overcount fits the top of a loose range as well as prefetches do. So somewhere the count must
 * be no further above the usual one than the range reaches below it.
 */
static bool rules_out_overcount(const struct claim_test *test)
{
	for (size_t i = 0; i < test->evidence->samples.count; i++) {
		struct estimate bounds = claim_bounds(test, point_at(i), true);

		if (test->agreements[i] == AGREES && claim_is_firm(test, i) &&
		    (bounds.highest < LOOSE_RANGE * bounds.value ||
		     test->values[i].lowest <= 2 * bounds.value - bounds.lowest))
			return true;
	}
	return false;
}

/* It is right on its own workload. */
static void rate_the_rest(struct rater *rater)
{
	struct claim_test *test = rater->test;
	size_t at = first_with(test, COUNTS_NOTHING, MISCOUNTS, false);

	if (at != NOWHERE && reading_dead_event(test->reading)) {
		conclude(rater, TRUST_WRONG, "It claims %s, but %s: %s never counted.",
			 claim_words(rater), cite(rater, point_at(at)),
			 reading_dead_event(test->reading));
		return;
	}
	if (first_with(test, AGREES_BUT_FOR_PREFETCHES, MISCOUNTS, false) != NOWHERE)
		claim_amend(test);

	size_t omitted = first_of(test, COUNTS_NOTHING);

	if ((at = first_of(test, MISCOUNTS)) != NOWHERE)
		find_wrong(rater, point_at(at));
	else if (count_with(test, COUNTS_NOTHING, false) > count_with(test, AGREES, true))
		find_wrong(rater, point_at(omitted));
	else if (!mixtures_agree(rater))
		return;
	else if (test->amendment_count)
		find_caveat(rater, amendments_words(rater), test->amendments[0].sample);
	else if (omitted != NOWHERE)
		find_caveat(rater, experiment_words(rater, "leaves out", omitted), omitted);
	else if ((at = first_of(test, COUNTS_OTHER)) != NOWHERE)
		find_caveat(rater, experiment_words(rater, "also counts", at), at);
	else if (claim_rival(test))
		conclude(rater, TRUST_UNTESTED,
			 "It claims %s, but no experiment here tells its counts from %s.",
			 claim_words(rater), claim_rival(test)->is.words);
	else if ((at = first_of(test, AGREES_BUT_FOR_ERRATA)) != NOWHERE)
		conclude(rater, TRUST_CAVEAT, "It counts %s only as well as erratum %s allows: %s.",
			 claim_words(rater), reading_errata(test->reading),
			 cite(rater, point_at(at)));
	else if ((at = first_of(test, AGREES_BUT_FOR_PREFETCHES)) != NOWHERE)
		find_caveat(rater,
			    test->values[at].value > claim_bounds(test, point_at(at), true).highest
				    ? "counts more while the prefetchers run"
				    : "leaves out lines that hardware prefetches",
			    at);
	else if (!rules_out_overcount(test))
		conclude(rater, TRUST_UNTESTED,
			 "It claims %s, but is above the usual count everywhere%s: %s.",
			 claim_words(rater), hindrance(rater->evidence),
			 cite(rater, point_at(tightest(rater))));
	else
		conclude(rater, TRUST_GOOD, "It agrees with %s in all %zu experiments: %s.",
			 claim_words(rater), count_with(test, AGREES, false),
			 cite(rater, point_at(tightest(rater))));
}

static bool ever_happens(const struct claim_test *test)
{
	for (size_t i = 0; i < test->evidence->samples.count; i++)
		if (claim_bounds(test, point_at(i), false).value > 0)
			return true;
	return false;
}

/* Nothing here makes a known amount of what it claims. It may still count something else. */
static void rate_unexercised(struct rater *rater)
{
	struct claim_test *test = rater->test;
	size_t at = first_with(test, COUNTS_NOTHING, MISCOUNTS, false);

	if (first_of(test, COUNTS_OTHER) != NOWHERE && !ever_happens(test))
		claim_amend(test);
	if (at != NOWHERE || test->amendment_count)
		find_wrong(rater, point_at(at != NOWHERE ? at : test->amendments[0].sample));
	else
		conclude(rater, TRUST_UNTESTED, "No experiment here pins down %s%s.",
			 claim_words(rater), hindrance(rater->evidence));
}

static void rate_claim(struct rater *rater)
{
	const struct claim_test *test = rater->test;
	size_t first = first_with(test, AGREES, MISCOUNTS, true);

	if (first == NOWHERE) {
		rate_unexercised(rater);
		return;
	}
	rater->own = first;
	if (test->agreements[first] == AGREES_BUT_FOR_PREFETCHES)
		rater->own = first_with(test, AGREES, AGREES, true);
	if (test->agreements[first] >= COUNTS_OTHER)
		find_wrong(rater, point_at(first));
	else if (rater->own != NOWHERE)
		rate_the_rest(rater);
	else if (first_of(test, MISCOUNTS) != NOWHERE)
		find_wrong(rater, point_at(first_of(test, MISCOUNTS)));
	else
		conclude(rater, TRUST_UNTESTED,
			 "It claims %s, and %s; the prefetchers may account for that, and only the "
			 "msr backend can switch them off.",
			 claim_words(rater), cite(rater, point_at(first)));
}

/* By sample, in the unit of the claim's one quantity, or else as the formula gives them. */
static struct estimate *plain_values(const struct rater *rater, const struct reading *reading)
{
	const struct candidate *candidate = rater->rating->candidate;
	struct evidence *evidence = rater->evidence;
	struct estimate *values =
		pool_alloc(evidence->pool, evidence->samples.count, sizeof(*values));
	const struct expression *claims = rater->test ? &rater->test->claims.expression : NULL;
	double each =
		claims && claims->names.count == 1 ? expression_value(claims, &(double){ 1 }) : 1;

	for_each (sample, evidence->samples) {
		struct estimate value = reading_value(reading, point_at(sample_index), false);
		double unit =
			each * candidate->scale / (candidate->per_second ? sample.seconds : 1);

		values[sample_index] = (struct estimate){ value.lowest / unit, value.value / unit,
							  value.highest / unit };
	}
	return values;
}

static void add_fit(const struct rater *rater, const struct reading *reading)
{
	struct rating *rating = rater->rating;
	const char *what = "No sum of known quantities fits its counts.";

	rating->silent = reading_is_silent(reading);
	if (rating->silent)
		what = "It counted nothing in any experiment.";
	else if (!rater->test || !claim_is_ratio(rater->test))
		rating->fits = fit_counts(rater->evidence, plain_values(rater, reading));
	if (rating->fits)
		what = pool_format(rater->pool, "It counts %s.", rating->fits);
	if (!rater->test)
		conclude(rater, TRUST_UNTESTED, "%s What its name claims is not known.", what);
	else if (rating->status != TRUST_GOOD && (rating->fits || rating->silent))
		conclude(rater, rating->status, "%s %s", rating->text, what);
}

static bool was_counted(const struct evidence *evidence, const struct reading *reading)
{
	for (size_t i = 0; i < evidence->samples.count; i++)
		if (!isnan(reading_value(reading, point_at(i), false).value))
			return true;
	return false;
}

struct rating rate_candidate(struct evidence *evidence, const struct candidate *candidate)
{
	struct rating rating = { candidate, .text = candidate->obstacle, .value = NAN, .least = NAN,
				 .most = NAN };
	struct rater rater = { evidence, evidence->run->pool, .rating = &rating };
	const struct reading *reading =
		candidate->obstacle ? NULL : reading_new(evidence, candidate);

	if (reading && candidate->claims)
		rater.test = claim_test_new(evidence, candidate, reading);
	if (candidate->obstacle)
		return rating;
	if (!reading || (candidate->claims && !rater.test)) {
		rating.text = "Its formula or its claim cannot be read.";
	} else if (!was_counted(evidence, reading)) {
		rating.text = "Its events were not counted.";
	} else {
		if (rater.test)
			rate_claim(&rater);
		add_fit(&rater, reading);
	}
	if (rating.status == TRUST_WRONG && candidate->twin)
		conclude(&rater, TRUST_WRONG, "%s It has the event code and unit mask of %s.",
			 rating.text, candidate->twin);
	return rating;
}

bool event_is_good_for(struct evidence *evidence, const struct term *event, const char *claims,
		       const char *may_add)
{
	struct term *term = (struct term *)event;
	const struct candidate candidate = {
		.terms = { &term, 1 }, .claims = claims, .may_add = may_add, .scale = 1
	};
	const struct reading *reading = reading_new(evidence, &candidate);
	const struct claim_test *test =
		reading ? claim_test_new(evidence, &candidate, reading) : NULL;

	return test && first_with(test, AGREES_BUT_FOR_PREFETCHES, MISCOUNTS, false) == NOWHERE &&
	       first_with(test, AGREES, AGREES, true) != NOWHERE && !claim_rival(test);
}

const char *claim_subject(struct evidence *evidence, const struct candidate *candidate)
{
	struct expression claims;
	struct error ignored;

	if (!candidate->claims || expression_parse(&claims, evidence->pool, candidate->claims,
						   truth_is_name, NULL, &ignored) < 0)
		return NULL;
	if (claims.names.count == 1)
		return claims.names.at[0];
	return strchr(candidate->claims, '/') ? NULL : candidate->claims;
}
