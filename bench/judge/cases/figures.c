#include "bench/judge/cases/figures.h"

#include <string.h>

#include "bench/judge/expression.h"

struct context {
	const struct case_judge *judge;
	const struct analysis *variant; /* NULL if it was not measured */
	size_t formulas;		/* how many of the case's it may use, so that none loops */
};

static double formula_value(const struct context *context, const char *text);

struct analysis *case_variant(const struct case_judge *judge, const char *name)
{
	if (judge->forum_case->alias && text_is(name, judge->forum_case->alias->name))
		name = judge->aliased;
	for_each (variant, judge->variants)
		if (text_is(variant->measurement->name, name))
			return variant;
	return NULL;
}

/*
 * What a user would read off the counters of the reader's socket. An idle window holds a
 * neighbour's traffic too, so none is taken off.
 */
static double gross_share(const struct measurement *measurement, const struct role *role)
{
	double sum = NAN;

	for_each (count, measurement->counts)
		if (role && count->role == role && count->status == COUNTED &&
		    measurement->uncore && count->socket == measurement->uncore->reader_socket)
			sum = fmax(sum, 0) + count->value / measurement->uncore->lines;
	return sum;
}

/* The figures that every case has. False if `name` is none of them. */
static bool find_common(const struct context *context, const char *name, double *value)
{
	static const struct measurement none = { .name = "" };
	const struct measurement *seen = context->variant ? context->variant->measurement : &none;
	const struct conditions *conditions = seen->conditions;
	const struct role *reads = seen->uncore ? seen->uncore->reads_role : NULL;
	enum answer miscounted = context->judge->miscounted;

	/* Where only the L3's misses stand in for them, reads of memory were not counted. */
	if (reads == ROLE(L3_MISSES))
		reads = NULL;

	const struct named_number common[] = {
		{ "noticeable", context->judge->noticeable },
		{ "miscounted", miscounted == ANSWER_UNKNOWN ? NAN : (double)miscounted },
		{ "stride", conditions ? (double)conditions->stage.stride : NAN },
		{ "huge_pages", conditions && conditions->huge_pages },
		{ "prefetch_off", conditions && conditions->prefetch == PREFETCH_OFF },
		{ "prefetch_l1_only", conditions && conditions->prefetch == PREFETCH_L1_ONLY },
		{ "memory_reads", share_of(seen, reads) }, /* all sockets, less an idle window */
		{ "socket_memory_reads", gross_share(seen, reads) },
		{ "socket_l3_misses", gross_share(seen, ROLE(L3_MISSES)) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(common); i++) {
		if (strcmp(common[i].name, name) == 0) {
			*value = common[i].value;
			return true;
		}
	}
	return false;
}

/* False if `name` means nothing. */
static bool find_figure(const struct context *context, const char *name, double *value)
{
	const struct case_judge *judge = context->judge;
	const struct analysis *variant = context->variant;

	for_each (formula, judge->forum_case->formulas) {
		if (formula_index < context->formulas && strcmp(formula.key, name) == 0) {
			*value = formula_value(&(struct context){ judge, variant, formula_index },
					       formula.text);
			return true;
		}
	}
	for_each (computed, judge->forum_case->computed) {
		if (strcmp(computed, name) == 0) {
			*value = fmax(number_named(&judge->figures, name),
				      variant ? number_named(&variant->figures, name) : NAN);
			return true;
		}
	}
	*value = variant ? share_of(variant->measurement, role_listed(name)) : NAN;
	return role_listed(name) || find_common(context, name, value);
}

static const char *prefix(const struct case_judge *judge, const char *text, const char *end)
{
	return end ? pool_format(judge->findings->pool, "%.*s", (int)(end - text), text) : text;
}

/* The same for a name that may say which variant it is of. */
static bool find_name(const struct context *context, const char *name, double *value)
{
	const struct forum_case *forum_case = context->judge->forum_case;
	const char *at = strchr(name, '@');
	struct context inner = *context;

	if (at) {
		if (!experiment_named(&forum_case->file.experiments, at + 1) &&
		    !(forum_case->alias && text_is(forum_case->alias->name, at + 1)))
			return false;
		inner.variant = case_variant(context->judge, at + 1);
	}
	return find_figure(&inner, prefix(context->judge, name, at), value);
}

static bool is_known(const char *name, const void *context)
{
	return find_name(context, name, &(double){ 0 });
}

static struct estimate value_of(const char *name, const void *context)
{
	double value = NAN;

	find_name(context, name, &value);
	return exactly(value);
}

/* A mistake in the case's file must not pass for a count that is missing. */
static double evaluate(const struct context *context, const char *text)
{
	struct findings *findings = context->judge->findings;
	struct expression expression;
	struct error err;

	if (expression_parse(&expression, findings->pool, text, is_known, context, &err) == 0)
		return expression_estimate(&expression, value_of, context).value;
	findings_add(findings, NULL, RESULT_SKIP, CAUSE_UNAVAILABLE, "the case has %s; %s.",
		     err.cause, err.remedy);
	return NAN;
}

enum answer is_above(double figure, double limit)
{
	const struct check check = { exactly(figure), -INFINITY, limit, .slack = 0 };
	enum deviation deviation = check_evaluate(&check);

	if (deviation == DEVIATION_UNKNOWN)
		return ANSWER_UNKNOWN;
	return deviation == DEVIATION_OVER ? ANSWER_YES : ANSWER_NO;
}

static enum answer condition_answer(const struct context *context, const char *text)
{
	const char *next = strstr(text, " and "), *comparison = prefix(context->judge, text, next);
	const char *sign = strpbrk(comparison, "<>");
	double left = evaluate(context, prefix(context->judge, comparison, sign));
	double right = sign ? evaluate(context, sign + 1) : 0;
	enum answer first = sign && *sign == '<' ? is_above(right, left) : is_above(left, right);
	enum answer others = next ? condition_answer(context, next + strlen(" and ")) : ANSWER_YES;

	return MIN(first, others);
}

static double formula_value(const struct context *context, const char *text)
{
	const char *condition = strstr(text, " if ");
	double value = evaluate(context, prefix(context->judge, text, condition));

	return condition && condition_answer(context, condition + strlen(" if ")) != ANSWER_YES
		       ? NAN
		       : value;
}

double case_figure(const struct case_judge *judge, const struct analysis *variant, const char *name)
{
	return evaluate(&(struct context){ judge, variant, SIZE_MAX }, name);
}

static const struct analysis *as_reported(const struct case_judge *judge)
{
	return case_variant(judge, judge->forum_case->file.experiments.at[0]->name);
}

enum answer case_condition(const struct case_judge *judge, const char *condition)
{
	return condition_answer(&(struct context){ judge, as_reported(judge), SIZE_MAX },
				condition);
}

const char *case_percent(const struct case_judge *judge, double figure)
{
	/* Adding zero turns -0 into 0. */
	double tenths = round(1000 * figure) + 0.0;

	return isfinite(figure) ? pool_format(judge->findings->pool, "%.*f%%",
					      tenths != 0 && fabs(tenths) < 10, tenths / 10)
				: "-";
}

/* What stands between two braces, in words. Clears *complete if it has no value. */
static const char *spell(const struct case_judge *judge, const char *field, bool *complete)
{
	if (judge->forum_case->alias && text_is(field, judge->forum_case->alias->name))
		return judge->aliased;

	bool whole = *field == '#';
	double value = case_figure(judge, as_reported(judge), field + whole);

	*complete &= !isnan(value);
	return whole && !isnan(value) ? pool_format(judge->findings->pool, "%.0f", value)
				      : case_percent(judge, value);
}

const char *case_sentence(const struct case_judge *judge, const struct texts *choices)
{
	const char *chosen = NULL;

	for (size_t i = choices->count; i-- > 0;) {
		const char *rest = choices->at[i], *open, *close;
		char text[1024] = "";
		bool complete = true;

		for (; (open = strchr(rest, '{')) && (close = strchr(open, '}')); rest = close + 1)
			text_append(text, sizeof(text), "%s%s", prefix(judge, rest, open),
				    spell(judge, prefix(judge, open + 1, close), &complete));
		if (complete || !chosen)
			chosen = pool_format(judge->findings->pool, "%s%s", text, rest);
	}
	return chosen;
}
