#include "bench/judge/trust/reading.h"

#include <math.h>
#include <string.h>

/* Whatever an erratum allows, a count that is further off is of no use. */
#define MOST_EXCUSED 0.5

struct step {
	const struct term *term;
	struct estimate *counts; /* by sample; NULL unless it is counted */
	struct allowance allowance;
	struct expression expression;
	size_t *operands; /* the step of each of its names */
};

struct reading {
	const struct evidence *evidence;
	LIST(struct step) steps; /* the last is the result */
	char errata[128];
};

static bool is_term(const char *name, const void *context)
{
	const struct candidate *candidate = context;

	return candidate_find_term(candidate, name) < candidate->terms.count;
}

static bool add_formula(struct reading *reading, const struct candidate *candidate,
			const struct term *term)
{
	struct pool *pool = reading->evidence->pool;
	struct step step = { .term = term };
	struct error ignored;

	if (expression_parse_as(&step.expression, pool, candidate->syntax, or_empty(term->formula),
				candidate->syntax == SYNTAX_OWN ? is_term : NULL, candidate,
				&ignored) < 0)
		return false;
	step.operands = pool_alloc(pool, step.expression.names.count, sizeof(size_t));
	for_each (name, step.expression.names) {
		step.operands[name_index] = candidate_find_term(candidate, name);
		if (step.operands[name_index] >= reading->steps.count)
			return false;
	}
	list_add(pool, reading->steps, step);
	return true;
}

static void add_operand(struct reading *reading, const struct term *term)
{
	const struct evidence *evidence = reading->evidence;
	struct step step = { .term = term };

	if (term->kind == TERM_EVENT || term->kind == TERM_CHANNELS)
		step.counts = evidence_counts(evidence, term);
	if (term->role)
		step.allowance = errata_allowance(run_cpu_profile(evidence->run), term->role);
	if (!strstr(reading->errata, step.allowance.ids))
		text_join(reading->errata, sizeof(reading->errata), ", ", step.allowance.ids);
	list_add(evidence->pool, reading->steps, step);
}

struct reading *reading_new(const struct evidence *evidence, const struct candidate *candidate)
{
	struct pool *pool = evidence->pool;
	struct reading *reading = POOL_COPY(pool, (struct reading){ .evidence = evidence });
	const struct term whole = { .kind = TERM_FORMULA, .formula = candidate->formula };

	if (candidate->terms.count > MOST_TERMS)
		return NULL;
	for_each (term, candidate->terms) {
		if (term->kind != TERM_FORMULA)
			add_operand(reading, term);
		else if (!add_formula(reading, candidate, term))
			return NULL;
	}
	if (candidate->formula && !add_formula(reading, candidate, POOL_COPY(pool, whole)))
		return NULL;
	return reading->steps.count ? reading : NULL;
}

double point_seconds(const struct evidence *evidence, struct point point)
{
	double seconds = 0;

	for (size_t i = 0; i < point.count; i++)
		seconds += evidence->samples.at[point.samples[i]].seconds;
	return seconds;
}

static struct estimate count_at(const struct step *step, struct point point, bool errata)
{
	struct estimate sum = exactly(NEXT_TO_NOTHING);

	for (size_t i = 0; i < point.count; i++) {
		sum.lowest += step->counts[point.samples[i]].lowest;
		sum.value += step->counts[point.samples[i]].value;
		sum.highest += step->counts[point.samples[i]].highest;
	}
	if (errata) {
		sum.lowest /= 1 + fmin(step->allowance.high, MOST_EXCUSED);
		sum.highest /= 1 - fmin(step->allowance.low, MOST_EXCUSED);
	}
	return sum;
}

struct estimate reading_value(const struct reading *reading, struct point point, bool errata)
{
	struct estimate values[MOST_TERMS + 1], operands[EXPRESSION_MAX_NAMES], last = exactly(NAN);

	for_each (step, reading->steps) {
		for (size_t i = 0; i < step.expression.names.count; i++)
			operands[i] = values[step.operands[i]];
		if (step.counts)
			last = count_at(&step, point, errata);
		else if (step.term->kind == TERM_FORMULA)
			last = expression_range(&step.expression, operands);
		else
			last = exactly(step.term->kind == TERM_SECONDS
					       ? point_seconds(reading->evidence, point)
					       : step.term->value);
		values[step_index] = last;
	}
	return last;
}

bool reading_is_quiet(const struct reading *reading, size_t sample)
{
	const struct evidence *evidence = reading->evidence;
	double few = evidence->tolerance * evidence->samples.at[sample].measurement->accesses;

	for_each (step, reading->steps)
		if (step.counts && step.counts[sample].lowest > few)
			return false;
	return true;
}

bool reading_is_silent(const struct reading *reading)
{
	for_each (step, reading->steps)
		if (step.counts && !evidence_is_silent(reading->evidence, step.counts))
			return false;
	return true;
}

const char *reading_dead_event(const struct reading *reading)
{
	const struct evidence *evidence = reading->evidence;

	for_each (step, reading->steps) {
		struct term whole = *step.term;

		/* A single channel may have no memory on it. */
		whole.channel = -1;
		if (step.counts && (whole.kind == TERM_CHANNELS || role_is_judged(whole.role)) &&
		    evidence_is_silent(evidence, evidence_counts(evidence, &whole)))
			return whole.event;
	}
	return NULL;
}

const char *reading_errata(const struct reading *reading)
{
	return reading->errata;
}
