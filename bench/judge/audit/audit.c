#include "bench/judge/audit/audit.h"

#include <math.h>
#include <string.h>

#include "bench/judge/audit/diagnosis.h"
#include "bench/judge/audit/ledger.h"
#include "bench/judge/audit/matches.h"
#include "bench/judge/audit/own_checks.h"
#include "bench/judge/audit/remarks.h"
#include "bench/judge/audit/uncore.h"
#include "bench/judge/ratios.h"

struct audit {
	const struct run *run;
	struct findings *findings;
	struct expectations all; /* of the experiment in hand */
	size_t failures;	 /* in the experiments judged so far */
	bool offcore_is_wrong;	 /* somewhere, so its sums prove nothing about LLC_MISSES */
	bool earned;		 /* some role has counted a known answer that is not zero */
};

/* What the counts of one experiment came to. */
struct experiment_result {
	size_t failures;
	bool excused, noisy;
	const struct role *unconfirmed; /* the first such role, or NULL */
	LIST(const char *) passed;
};

static void note_bounds(struct audit *audit, struct analysis *analysis,
			const struct expectation *one)
{
	const struct expectations *all = &audit->all;
	const struct companion *sum =
		is_anchor(one) && !(one->maybe & all->source) ? fitting_sum(all) : NULL;
	struct bounds bounds = { round(sum ? sum->value : one->at_least),
				 round(sum ? sum->value : one->at_most) };

	double counted = one->counted.value;
	double deviation = (counted - fmax(bounds.least, fmin(counted, bounds.most))) / all->lines;

	if (isfinite(deviation) && !(fabs(deviation) <= fabs(analysis->deviation)))
		analysis->deviation = deviation;
	bounds.most = isfinite(bounds.most) ? bounds.most : NAN;
	for (size_t i = 0; i < analysis->counts.count; i++)
		if (expectation_includes(all, one, analysis->counts.at[i].count))
			analysis->counts.at[i].expected = POOL_COPY(audit->findings->pool, bounds);
}

/* In a stream that prefetchers serve, the known answer is that of demand plus prefetch. */
static bool fits_with_prefetches(const struct expectations *all, const struct expectation *one)
{
	return !all->sparse && one->counted.lowest > 0 && one->prefetched > 0 &&
	       isfinite(one->at_most) && one->quantity != QUANTITY_LOAD &&
	       assess(all, one) == ASSESSED_WITHIN &&
	       estimate_fits(exactly(one->counted.value + all->prefetches), all->lines, all->slack);
}

static struct role_result *result_of(const struct findings *findings, const char *name)
{
	for_each (result, findings->roles)
		if (strcmp(result->role->name, name) == 0)
			return result;
	return NULL;
}

/* A role passes once it has counted the lines where it must, and nothing where it must not. */
static void note_role(struct audit *audit, const struct expectation *one,
		      enum assessment assessment)
{
	const struct expectations *all = &audit->all;
	struct role_result *result = result_of(audit->findings, one->name);
	bool right = counted_its_answer(all, one);
	double enough = all->lines / (one->known ? 4 : 2);
	bool lines =
		right && one->at_least + one->prefetched >= enough && one->counted.lowest >= enough;

	audit->earned |= lines || fits_with_prefetches(all, one);
	if (!result)
		return;
	result->counted_lines |= lines;
	result->counted_nothing |= right && one->at_most <= (one->known ? all->slack : 0);
	if (assessment >= ASSESSED_SHORT)
		result->status = ROLE_FAILED;
	/* Few experiments are without loads, and none without instructions: they need show no zero.
	 */
	else if (result->status != ROLE_FAILED && result->counted_lines &&
		 (result->counted_nothing || one->sources == SOURCE_ANY ||
		  one->quantity == QUANTITY_INSTRUCTIONS))
		result->status = ROLE_PASSED;
}

static void note_passed(struct pool *pool, struct experiment_result *result, const char *role)
{
	for_each (passed, result->passed)
		if (strcmp(passed, role) == 0)
			return;
	list_add(pool, result->passed, pool_text(pool, role));
}

static void check_counts(struct audit *audit, struct analysis *analysis, int pass,
			 struct experiment_result *result)
{
	struct expectations *all = &audit->all;

	expectations_of(all, audit->run, analysis->measurement, pass);
	if (audit->offcore_is_wrong)
		all->sum_count = 0;
	result->failures += report_deviations(audit->findings, all);
	for_each_expectation (one, all) {
		enum assessment assessment = assess(all, one);

		if (assessment == ASSESSED_NOT)
			continue;
		note_bounds(audit, analysis, one);
		note_role(audit, one, assessment);
		result->excused |= assessment == ASSESSED_EXCUSED;
		result->noisy |= assessment == ASSESSED_NOISY;
		if (counted_its_answer(all, one))
			note_passed(audit->findings->pool, result, one->name);
		if (assessment == ASSESSED_UNCONFIRMED && !result->unconfirmed)
			result->unconfirmed = one->count->role;
	}
}

/* Pooled, a good counter would cover for a bad one. */
static void check_each_counter(struct audit *audit, struct analysis *analysis,
			       struct experiment_result *result)
{
	size_t first = audit->findings->all.count;
	bool all_failed = true;

	for (int pass = 0; anchor_at(analysis->measurement, pass); pass++) {
		size_t before = result->failures;

		check_counts(audit, analysis, pass, result);
		all_failed &= result->failures > before;
	}
	/* If every counter fails, the fault is the event's, which an earlier experiment has named.
	 */
	for (size_t i = first; all_failed && audit->failures && i < audit->findings->all.count; i++)
		audit->findings->all.at[i]->detail = true;
}

static void report_pass(struct audit *audit, const char *name,
			const struct experiment_result *result)
{
	struct finding *finding =
		findings_add(audit->findings, name, RESULT_PASS, NULL,
			     "%s count is within %g%% of its known answer.",
			     result->excused ? "each other judged" : "each judged",
			     100 * run_tolerance(audit->run));

	finding->roles.at = result->passed.at;
	finding->roles.count = result->passed.count;
	finding->detail = true;
}

static void conclude_experiment(struct audit *audit, struct analysis *analysis,
				const struct experiment_result *result)
{
	const struct expectations *all = &audit->all;
	struct findings *findings = audit->findings;
	const char *name = analysis->measurement->name;
	bool basic = analysis->measurement->experiment->basic;
	bool knows_ratios =
		!basic && all->chase && !all->held && all->pass == ALL_PASSES && !result->excused;

	if (result->unconfirmed) {
		findings_add(
			findings, name, RESULT_SKIP, CAUSE_INCONCLUSIVE,
			"%s is off by more than the tolerance in every repeat, and no independent "
			"event can say why; try another --cpu, or a profile with more events.",
			result->unconfirmed->name);
	} else if (result->noisy) {
		findings_add(
			findings, name, RESULT_SKIP, CAUSE_NOISE,
			"stray traffic, which independent events saw too, exceeds the tolerance "
			"in every repeat; choose a quieter --cpu, or raise --repeat.");
	} else if (all->prefetching && !all->chase && isnan(all->prefetches) && !basic) {
		findings_add(findings, name, RESULT_SKIP, CAUSE_PREFETCH,
			     "prefetchers may be at work and no event counts them, so streams are "
			     "shown but not judged.");
	} else if (!result->passed.count) {
		findings_add(findings, name, RESULT_SKIP, CAUSE_NOT_EXERCISED,
			     "none of this profile's events has a known answer here.");
	} else if (!knows_ratios || ledger_check_ratios(findings, analysis, all) == 0) {
		report_pass(audit, name, result);
		if (!basic)
			add_remarks(findings, analysis, all);
	}
}

static void judge_experiment(struct audit *audit, struct analysis *analysis)
{
	const struct expectations *all = &audit->all;
	struct experiment_result result = { .failures = 0 };

	if (analysis->measurement->experiment->with_set_up) {
		findings_add(audit->findings, analysis->measurement->name, RESULT_SKIP,
			     CAUSE_NOT_EXERCISED,
			     "its set-up is counted too, so there is no known answer.");
		return;
	}
	if (analysis->measurement->conditions->every_slot)
		check_each_counter(audit, analysis, &result);
	else
		check_counts(audit, analysis, ALL_PASSES, &result);
	audit->failures += result.failures;
	if (all->outcomes.must_count & BIT(QUANTITY_LLC_MISSES) &&
	    (!all->outcomes.kept || !(all->source & SOURCE_ANY_MISS)))
		analysis->expected_misses = all->source & SOURCE_ANY_MISS ? all->lines : 0;
	if (!result.failures)
		conclude_experiment(audit, analysis, &result);
	judge_uncore(audit->run, audit->findings, analysis->measurement);
}

bool audit_finds_deviation(const struct run *run, const struct measurement *measurement)
{
	if (measurement->status != STATUS_MEASURED)
		return false;

	bool every_slot = measurement->conditions->every_slot;
	struct expectations all;

	for (int pass = 0; pass == 0 || (every_slot && anchor_at(measurement, pass)); pass++) {
		expectations_of(&all, run, measurement, every_slot ? pass : ALL_PASSES);
		for_each_expectation (one, &all)
			if (assess(&all, one) > ASSESSED_EXCUSED)
				return true;
	}
	return own_checks_deviate(run, measurement);
}

static double ns_of(const struct analysis *analysis)
{
	return analysis->measurement->conditions->ns_per_access;
}

/* The fastest or the slowest chase whose lines are meant to come from `source`, or NULL. */
static const struct analysis *chase_of(const struct findings *findings, uint32_t source,
				       bool slowest)
{
	const struct analysis *found = NULL;

	for_each (analysis, findings->analyses) {
		const struct conditions *conditions = analysis->measurement->conditions;

		if (analysis->ledger && !analysis->measurement->experiment->basic &&
		    conditions->kernel == KERNEL_CHASE && conditions->stage.source == source &&
		    (!found || (ns_of(analysis) > ns_of(found)) == slowest))
			found = analysis;
	}
	return found;
}

/*
 * If "remote" memory counts as local and is as fast as local memory, the counters are right and the
 * firmware's map of nodes is wrong.
 */
static bool remote_memory_is_local(const struct findings *findings)
{
	const struct analysis *local = chase_of(findings, SOURCE_LOCAL_DRAM, false);
	const struct analysis *remote = chase_of(findings, SOURCE_REMOTE_DRAM, true);
	double counted_local = 0;

	if (!local || !remote || remote->outcomes.alternatives)
		return false;
	for_each (term, remote->ledger->by_source)
		if (sources_parse(term.name) & SOURCE_LOCAL_DRAM)
			counted_local += term.value;
	return counted_local > remote->measurement->accesses / 4 &&
	       ns_of(remote) < 1.1 * ns_of(local);
}

/* A wrong map spoils "local" memory just as much. */
static bool relies_on_map(const struct analysis *analysis)
{
	return !analysis->measurement->experiment->basic &&
	       (analysis->measurement->conditions->stage.source | analysis->outcomes.alternatives) &
		       SOURCE_ANY_MISS;
}

/* A basic role is audited where an experiment asks for it, and the others where any is not basic.
 */
static bool is_audited(const struct run *run, const struct role *role)
{
	for_each (measurement, run->measurements)
		if (role_answer(role) && !isnan(total_of(&measurement->totals, role)))
			return true;
	for_each (measurement, run->measurements)
		if (!measurement->experiment || !measurement->experiment->basic)
			return role_is_judged(role) && !role_has(role, BASIC);
	return false;
}

static void list_roles(struct findings *findings, const struct run *run)
{
	const struct profile *profile = run->profile;

	for (const struct pmu_event *event = profile->events;
	     event < profile->events + profile->event_count; event++)
		if (is_audited(run, event->role) && !result_of(findings, event->role->name))
			list_add(findings->pool, findings->roles,
				 POOL_COPY(findings->pool,
					   (struct role_result){ event->role, .event = event->name,
								 .cpu = -1 }));
}

/* Leaving a broken role out of a profile must not mend the machine. */
static void report_lost_roles(struct findings *findings, const struct profile *profile)
{
	for (const struct lost_role *lost = profile->lost;
	     lost < profile->lost + profile->lost_count; lost++)
		findings_add(
			findings, NULL, RESULT_SKIP, CAUSE_LOST_ROLE,
			"the profile leaves out %s, which a sweep saw broken (%s); audit with the "
			"built-in profile to test it.",
			lost->role, lost->reason)
			->role = lost->role;
}

static bool has_wrong_request(const struct expectations *all)
{
	for_each_expectation (one, all)
		if (one->quantity <= QUANTITY_ALL && assess(all, one) >= ASSESSED_SHORT)
			return true;
	return false;
}

/* A dead counter meets every bound of zero. Where something else bars a pass, that says enough. */
static void require_an_answer(const struct audit *audit)
{
	const struct expectations *all = &audit->all;
	const char *remedy = all->prefetching && !all->sum_count && all->sums_wanted
				     ? "include chase-local, with the prefetchers off"
				     : "include chase-local";

	if (text_is(audit->run->command, "bench"))
		remedy = "the counts stand, but this shape cannot vouch for them";
	if (!audit->earned && findings_conclude(audit->findings) == VERDICT_PASS)
		findings_add(audit->findings, NULL, RESULT_SKIP, CAUSE_INCONCLUSIVE,
			     "no event was held to a known count above zero, so a dead one would "
			     "look the same; %s.",
			     remedy);
}

void judge_audit(const struct run *run, struct findings *findings)
{
	struct audit audit = { run, findings, .failures = 0 };

	if (!run->measurements.count || !run->profile)
		return;
	for_each (analysis, findings->analyses) {
		const struct measurement *measurement = analysis->measurement;

		if (measurement->status != STATUS_MEASURED)
			continue;
		expectations_of(&audit.all, run, measurement, ALL_PASSES);
		audit.offcore_is_wrong |= !measurement->conditions->every_slot &&
					  !measurement->experiment->with_set_up &&
					  has_wrong_request(&audit.all);
		analysis->ledger = ledger_of(findings->pool, &audit.all);
		ratios_add(findings->pool, analysis, run->profile);
	}

	bool wrong_map = remote_memory_is_local(findings);

	list_roles(findings, run);
	for_each (analysis, findings->analyses) {
		if (analysis->ledger && wrong_map && relies_on_map(analysis))
			findings_add(findings, analysis->measurement->name, RESULT_SKIP,
				     CAUSE_PLACEMENT,
				     "the other package's memory is as fast as local memory and "
				     "counts as "
				     "local, so the map of nodes is wrong; check node interleaving "
				     "in the "
				     "firmware.");
		else if (analysis->ledger)
			judge_experiment(&audit, analysis);
		if (analysis->ledger && !(wrong_map && relies_on_map(analysis)))
			audit.earned |= own_checks_judge(run, findings, analysis->measurement);
		else
			own_checks_skip(findings, analysis->measurement);
	}
	match_counts(run, findings);
	report_lost_roles(findings, run->profile);
	require_an_answer(&audit);
}
