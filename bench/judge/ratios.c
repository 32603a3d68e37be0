#include "bench/judge/ratios.h"

#include <math.h>
#include <string.h>

static bool is_role(const char *name, const void *context)
{
	(void)context;
	return role_listed(name) != NULL;
}

struct expression formula_of(struct pool *pool, const char *text)
{
	struct expression expression;
	struct error err;

	if (expression_parse(&expression, pool, text, is_role, NULL, &err) < 0)
		expression_parse(&expression, pool, "0 / 0", is_role, NULL, &err);
	return expression;
}

static struct estimate total_named(const char *name, const void *measurement)
{
	return exactly(
		total_of(&((const struct measurement *)measurement)->totals, role_named(name)));
}

static double value_of(struct pool *pool, const char *text, const struct measurement *measurement)
{
	struct expression side = formula_of(pool, text);

	return expression_estimate(&side, total_named, measurement).value;
}

static const char *bracketed(struct pool *pool, const char *side)
{
	return strchr(side, ' ') ? pool_format(pool, "(%s)", side) : side;
}

static struct ratio *ratio_new(struct pool *pool, const char *name)
{
	return POOL_COPY(pool, (struct ratio){ name, NULL, NAN, NAN, NAN, NAN, NULL, NULL });
}

struct ratio *ratio_compute(struct pool *pool, const struct ratio_row *row,
			    const struct measurement *measurement)
{
	struct ratio *ratio = ratio_new(pool, row->name);
	double above = value_of(pool, row->above, measurement);
	double below = value_of(pool, row->below, measurement);
	char missing[512] = "";

	ratio->formula = pool_format(pool, "%s%s / %s", row->of_hits ? "1 - " : "",
				     bracketed(pool, row->above), bracketed(pool, row->below));

	struct expression formula = formula_of(pool, ratio->formula);

	for_each (name, formula.names)
		if (isnan(total_named(name, measurement).value))
			text_join(missing, sizeof(missing), ", ", name);
	if (*missing) {
		ratio->reason = pool_format(pool, "not counted: %s", missing);
	} else if (!(below > 0)) {
		ratio->reason = "no access reached this cache";
	} else {
		/* Hits and accesses come from different counters, so the hits can be a few ahead.
		 */
		ratio->misses = row->of_hits ? fmax(below - above, 0) : above;
		ratio->accesses = below;
		ratio->value = ratio->misses / below;
		ratio->note = row->note;
	}
	return ratio;
}

static const char *sum_text(struct pool *pool, const char *const *roles)
{
	return roles[1] ? pool_format(pool, "%s + %s", *roles, sum_text(pool, roles + 1)) : *roles;
}

struct ratio *ratio_of_metric(struct pool *pool, const struct metric *metric,
			      const struct measurement *measurement)
{
	if (metric->unavailable) {
		struct ratio *ratio = ratio_new(pool, metric->name);

		ratio->reason = metric->unavailable;
		return ratio;
	}

	const struct ratio_row row = {
		.name = metric->name,
		.above = sum_text(pool, metric->hits[0] ? metric->hits : metric->misses),
		.below = sum_text(pool, metric->accesses),
		.of_hits = metric->hits[0] != NULL,
		.note = metric->note,
	};

	return ratio_compute(pool, &row, measurement);
}

void ratios_add(struct pool *pool, struct analysis *analysis, const struct profile *profile)
{
	for (size_t i = 0; i < PROFILE_METRICS; i++)
		list_add(pool, analysis->ratios,
			 ratio_of_metric(pool, &profile->metrics[i], analysis->measurement));
}
