#include "bench/judge/judge.h"

#include "bench/judge/audit/audit.h"
#include "bench/judge/audit/outcomes.h"
#include "bench/judge/audit/peers.h"
#include "bench/judge/cases/cases.h"
#include "bench/judge/reconcile/reconcile.h"
#include "bench/judge/sweep/sweep.h"
#include "bench/judge/trust/trust.h"
#include "bench/model/readers.h"

typedef void diagnosis(const struct run *run, struct findings *findings);

static const struct {
	const char *command;
	diagnosis *diagnose;
} diagnoses[] = {
	{ "run", judge_audit },	     { "bench", judge_audit }, { "reproduce", judge_case },
	{ "explain", judge_counts }, { "stat", judge_counts }, { "sweep", judge_sweep },
	{ "trust", judge_trust },
};

static diagnosis *diagnosis_of(const char *command)
{
	for (size_t i = 0; i < ARRAY_SIZE(diagnoses); i++)
		if (text_is(diagnoses[i].command, command))
			return diagnoses[i].diagnose;
	return NULL;
}

bool judge_knows(const char *command)
{
	return diagnosis_of(command) != NULL;
}

static void report_refuted(struct findings *findings, const struct measurement *measurement,
			   bool inclusive)
{
	const struct latencies *ns = measurement->conditions->latencies;
	uint32_t source = measurement->conditions->stage.source;
	struct latency_range range = staging_range(source, inclusive, ns);
	bool fast = ns->fastest < range.low;
	double seen = fast ? ns->fastest : ns->slowest;
	const char *reason = "and even a small set did not stay in L2";

	if (fast || seen > range.high)
		reason = pool_format(findings->pool, "but one from %s takes at %s %.1f here",
				     SOURCES_WORDS(source), fast ? "least" : "most",
				     fast ? range.low : range.high);
	findings_add(findings, measurement->name, RESULT_SKIP, CAUSE_STAGING,
		     "a load took %.1f ns, %s. The lines were elsewhere, so no counter is judged; "
		     "try an idle machine or another --cpu.",
		     seen, reason);
}

static void judge_staging(const struct run *run, struct findings *findings,
			  struct analysis *analysis)
{
	const struct measurement *measurement = analysis->measurement;
	const struct conditions *conditions = measurement->conditions;

	if (measurement->experiment && measurement->experiment->kernel == KERNEL_CHASE)
		analysis->staging = STAGING_UNKNOWN;
	if (conditions)
		analysis->outcomes = outcomes_of(run, measurement);
	if (!conditions || !conditions->latencies)
		return;
	analysis->staging = staging_decide(conditions->stage.source, llc_is_inclusive(run),
					   conditions->latencies);
	if (analysis->staging == STAGING_REFUTED)
		report_refuted(findings, measurement, llc_is_inclusive(run));
}

/* Where a count does not fit a borrowed profile, the profile is the likelier to be wrong. */
static void spare_the_machine(const struct run *run, struct findings *findings, size_t first)
{
	bool spared = false;

	for_each (finding, findings->all) {
		if (finding_index < first || finding->result != RESULT_FAIL)
			continue;
		finding->result = RESULT_SKIP;
		finding->cause = CAUSE_BORROWED;
		spared = true;
	}
	for_each (result, findings->roles)
		if (result->status == ROLE_FAILED)
			result->status = ROLE_NOT_EXERCISED;
	if (spared)
		findings_add(
			findings, NULL, RESULT_SKIP, CAUSE_BORROWED,
			"the borrowed profile %s does not fit this CPU, which says nothing against "
			"the machine; write one for it as docs/profiles.md shows.",
			or_empty(run->machine.profile));
}

static void judge_one_reader(const struct run *run, struct findings *findings)
{
	for_each (obstacle, run->obstacles)
		findings_add(findings, obstacle.experiment,
			     text_is(obstacle.cause, CAUSE_DEAD_COUNTER) ? RESULT_FAIL
									 : RESULT_SKIP,
			     obstacle.cause, "%s", obstacle.text);
	for_each (analysis, findings->analyses)
		judge_staging(run, findings, analysis);
	if (judge_knows(run->command))
		diagnosis_of(run->command)(run, findings);
	/* The obstacles stand: a dead counter is found without a profile. */
	if (run->machine.borrowed)
		spare_the_machine(run, findings, run->obstacles.count);
}

static bool explains_no_verdict(const struct findings *findings)
{
	for_each (finding, findings->all)
		if (finding_blocks_verdict(finding))
			return true;
	return false;
}

/* Each reader earns its own pass: none covers for another. */
static void judge_among_readers(const struct run *run, const struct reader_cpu *reader,
				struct findings *findings)
{
	const struct run part = run_of_reader(run, reader);
	struct findings own = findings_of_reader(findings, reader);

	judge_one_reader(&part, &own);
	if (findings_conclude(&own) == VERDICT_UNTESTED && !explains_no_verdict(&own) &&
	    run_has_visits(run))
		findings_add(
			&own, NULL, RESULT_SKIP, CAUSE_INCONCLUSIVE,
			"no experiment could be judged; choose others, or leave it out of --cpu.");
	for_each (finding, own.all) {
		list_add(run->pool, findings->all, finding)->cpu = (int)reader->cpu;
		finding->detail |= reader->visit_only && finding->result == RESULT_KNOWN;
	}
	for_each (result, own.roles)
		if (!reader->visit_only || result->status == ROLE_FAILED)
			list_add(run->pool, findings->roles, result)->cpu = (int)reader->cpu;
}

void judge(const struct run *run, struct findings *findings)
{
	findings_start(findings, run);
	if (!run->readers.count)
		judge_one_reader(run, findings);
	for_each (reader, run->readers)
		judge_among_readers(run, reader, findings);
	if (run_has_visits(run))
		peers_compare(run, findings);
	findings_conclude(findings);
}
