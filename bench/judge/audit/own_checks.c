#include "bench/judge/audit/own_checks.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "bench/judge/known.h"

#define KNOWN	 "known."
#define ACCESSES "accesses"

/* Which of its values a count stands for. */
enum reading {
	ALL_REPEATS,
	MEDIAN,
	DEAD,
};

struct names {
	const struct run *run;
	const struct measurement *measurement;
	enum reading reading;
	const char **missing; /* gets a name that has no value */
};

static const char *known_part(const char *name)
{
	return strncmp(name, KNOWN, strlen(KNOWN)) == 0 ? name + strlen(KNOWN) : NULL;
}

/* As it is spelt, or as the name= of cpu/.../ calls it. */
static bool is_called(const char *spelling, const char *name)
{
	const char *label = strchr(spelling, '/') ? strcasestr(spelling, "name=") : NULL;

	if (!label)
		return strcasecmp(spelling, name) == 0;
	label += strlen("name=");
	return strcspn(label, ",/") == strlen(name) && strncasecmp(label, name, strlen(name)) == 0;
}

static bool is_name(const char *name, const void *context)
{
	const struct experiment *experiment = context;

	if (known_part(name))
		return known_is_name(known_part(name), NULL);
	for_each (event, experiment->events)
		if (is_called(event, name))
			return true;
	return text_is(name, ACCESSES) || role_listed(name);
}

int own_check_parse(struct expression *expression, struct pool *pool, const char *text,
		    const struct experiment *experiment, struct error *err)
{
	return expression_parse(expression, pool, text, is_name, experiment, err);
}

const char *own_checks_roles(struct pool *pool, const struct experiment *experiment)
{
	LIST(const char *) seen = { 0 };
	const char *roles = "";
	struct expression expression;
	struct error ignored;

	for_each (own, experiment->checks) {
		const char *texts[] = { own.count, own.equals, own.at_least, own.at_most };

		for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
			if (!texts[i] ||
			    own_check_parse(&expression, pool, texts[i], experiment, &ignored) < 0)
				continue;
			for_each (name, expression.names) {
				bool wanted = role_listed(name) != NULL;

				for_each (earlier, seen)
					wanted &= !text_is(earlier, name);
				if (wanted && seen.count < PROFILE_EVENTS)
					roles = pool_format(pool, "%s %s", roles,
							    list_add(pool, seen, name));
			}
		}
	}
	return roles;
}

/* A role's total, unless a part of it is missing; or else the event of that name. */
static struct estimate counted_of(const struct measurement *measurement, const char *name)
{
	const struct role *role = role_listed(name);
	double total = role ? total_of(&measurement->totals, role) : NAN;
	double spread = role ? fmax(total_of(&measurement->spread, role), 0) : 0;

	for_each (count, measurement->counts)
		if (role && count->role == role && count->status != COUNTED && !count->unit)
			return exactly(NAN);
	if (!isnan(total))
		return (struct estimate){ fmax(total - spread, 0), total, total + spread };
	for_each (count, measurement->counts) {
		if (count->status != COUNTED || !count->slot || strcasecmp(count->event, name) != 0)
			continue;

		const struct summary repeats = count_repeats(count);

		return (struct estimate){ repeats.lowest, count->value, repeats.highest };
	}
	return exactly(NAN);
}

static struct estimate value_of(const char *name, const void *context)
{
	const struct names *names = context;
	double accesses = names->measurement->accesses;
	struct estimate value = exactly(1);

	if (known_part(name)) {
		value = known_value(names->run, names->measurement, known_part(name));
	} else if (!text_is(name, ACCESSES)) {
		value = counted_of(names->measurement, name);
		value = (struct estimate){ value.lowest / accesses, value.value / accesses,
					   value.highest / accesses };
		if (names->reading != ALL_REPEATS)
			value = exactly(names->reading == MEDIAN ? value.value : 0);
	}
	if (isnan(value.value))
		*names->missing = name;
	return value;
}

/* A record may hold an expression that does not parse, which then has no value. */
static struct estimate estimate_of(struct pool *pool, const char *text, double absent,
				   const struct names *names)
{
	struct expression expression;
	struct error ignored;

	if (!text)
		return exactly(absent);
	if (own_check_parse(&expression, pool, text, names->measurement->experiment, &ignored) < 0)
		return exactly(NAN);

	const struct estimate estimate = expression_estimate(&expression, value_of, names);

	return isfinite(estimate.value) ? estimate : exactly(NAN);
}

static double size_of(double bound)
{
	return isfinite(bound) ? fabs(bound) : 0;
}

/* The tolerance is a share of one count an access, or of the bound that applies if that is more. */
static struct check check_of(struct pool *pool, const struct own_check *own, struct names names,
			     enum reading reading)
{
	double tolerance = own->tolerance > 0 ? own->tolerance : run_tolerance(names.run);

	names.reading = reading;

	struct check check = {
		.counted = estimate_of(pool, own->count, NAN, &names),
		.least = estimate_of(pool, own->equals ? own->equals : own->at_least, -INFINITY,
				     &names)
				 .lowest,
		.most = estimate_of(pool, own->equals ? own->equals : own->at_most, INFINITY,
				    &names)
				.highest,
	};

	check.slack = tolerance * fmax(1, size_of(check.counted.value < check.least ? check.least
										    : check.most));
	return check;
}

static bool is_off(const struct check *check)
{
	return check_evaluate(check) >= DEVIATION_SHORT;
}

static const char *claim_words(struct pool *pool, const struct own_check *own)
{
	if (own->equals)
		return own->equals;
	if (own->at_least && own->at_most)
		return pool_format(pool, "from %s to %s", own->at_least, own->at_most);
	return pool_format(pool, "at %s %s", own->at_least ? "least" : "most",
			   or_empty(own->at_least ? own->at_least : own->at_most));
}

/* The bounds as numbers, unless the file wrote them so. */
static const char *bounds_words(struct pool *pool, const struct own_check *own,
				const struct check *check)
{
	const char *texts[] = { own->equals, own->at_least, own->at_most };
	bool plain = true;
	double unused;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		plain &= !texts[i] || text_to_double(texts[i], &unused);
	if (plain)
		return "";
	if (check->least == check->most || isinf(check->least))
		return pool_format(pool, " (%.4g)", check->most);
	if (isinf(check->most))
		return pool_format(pool, " (%.4g%s)", check->least,
				   own->at_least ? "" : " or more");
	return pool_format(pool, " (%.4g to %.4g)", check->least, check->most);
}

static bool judge_one(const struct run *run, struct findings *findings,
		      const struct measurement *measurement, const struct own_check *own)
{
	struct pool *pool = pool_new();
	const char *missing = NULL, *name = measurement->name;
	const struct names names = { run, measurement, .missing = &missing };
	const struct check median = check_of(pool, own, names, MEDIAN);
	const struct check repeats = check_of(pool, own, names, ALL_REPEATS);
	const struct check dead = check_of(pool, own, names, DEAD);
	const char *why = *or_empty(own->summary) ? pool_format(pool, ": %s", own->summary) : "";
	const char *fact =
		pool_format(pool, "%s is %.4f an access, and the file expects %s%s within %.3g%s",
			    own->count, median.counted.value, claim_words(pool, own),
			    bounds_words(pool, own, &median), median.slack, why);
	bool passed = check_evaluate(&median) == DEVIATION_NONE;

	if (check_evaluate(&median) == DEVIATION_UNKNOWN)
		findings_add(findings, name, RESULT_SKIP, CAUSE_UNAVAILABLE,
			     "the file expects %s to be %s, but %s.", own->count,
			     claim_words(pool, own),
			     missing ? pool_format(pool, "%s has no value on this machine", missing)
				     : "that has no value, as after a division by zero");
	else if (passed)
		findings_add(findings, name, RESULT_PASS, NULL, "%s.", fact);
	else if (is_off(&repeats))
		findings_add(findings, name, RESULT_FAIL, CAUSE_EXPECTATION, "%s.%s", fact,
			     measurement->conditions->prefetch
				     ? ""
				     : " The prefetchers were not controlled.");
	else
		findings_add(findings, name, RESULT_SKIP, CAUSE_NOISE,
			     "%s. The repeats differ too much to tell; choose a quieter --cpu.",
			     fact);
	pool_free(pool);
	return passed && check_evaluate(&dead) != DEVIATION_NONE;
}

bool own_checks_judge(const struct run *run, struct findings *findings,
		      const struct measurement *measurement)
{
	bool earned = false;

	/* They were written for other prefetchers, as an obstacle of the run says. */
	if (measurement->experiment->prefetch && !measurement->conditions->prefetch)
		return false;
	for_each (own, measurement->experiment->checks)
		earned |= judge_one(run, findings, measurement, &own);
	return earned;
}

void own_checks_skip(struct findings *findings, const struct measurement *measurement)
{
	const struct experiment *experiment = measurement->experiment;

	if (experiment && experiment->checks.count && !experiment->optional)
		findings_add(
			findings, measurement->name, RESULT_SKIP, CAUSE_UNAVAILABLE,
			"it was not counted as planned, so the file's expectations are untested.");
}

bool own_checks_deviate(const struct run *run, const struct measurement *measurement)
{
	struct pool *pool = pool_new();
	const char *missing;
	bool off = false;

	for_each (own, measurement->experiment->checks) {
		const struct check check =
			check_of(pool, &own,
				 (struct names){ run, measurement, .missing = &missing }, MEDIAN);

		off |= is_off(&check);
	}
	pool_free(pool);
	return off;
}
