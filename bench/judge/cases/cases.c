#include "bench/judge/cases/cases.h"

#include "bench/judge/audit/controllers.h"
#include "bench/judge/cases/controls.h"
#include "bench/judge/cases/particulars.h"

static const struct {
	const char *name;
	void (*judge)(struct case_judge *judge);
} particulars[] = {
	{ "remote-cache-fwd", judge_remote_cache_fwd },
	{ "missing-llc-misses", judge_missing_llc_misses },
	{ "uncore-units", judge_uncore_units },
	{ "l1-miss-ratio", judge_l1_miss_ratio },
};

static bool is_too_noisy(const struct findings *findings)
{
	for_each (finding, findings->all)
		if (finding->result == RESULT_SKIP && text_is(finding->cause, CAUSE_NOISE))
			return true;
	return false;
}

static void test_explanations(const struct case_judge *judge, struct case_result *result)
{
	struct pool *pool = judge->findings->pool;
	bool noisy = is_too_noisy(judge->findings);

	result->appeared =
		noisy ? ANSWER_UNKNOWN : case_condition(judge, judge->forum_case->appeared);
	if (result->appeared != ANSWER_UNKNOWN)
		result->observation =
			judge->observation ? judge->observation
					   : case_sentence(judge, &judge->forum_case->observation);
	for_each (each, judge->forum_case->explanations) {
		enum answer supported =
			noisy ? ANSWER_UNKNOWN : case_condition(judge, each.condition);
		bool against = supported == ANSWER_NO && each.evidence_against.count;
		const char *evidence =
			case_sentence(judge, against ? &each.evidence_against : &each.evidence);

		if (supported == ANSWER_UNKNOWN)
			evidence = pool_format(pool, "The test needs %s.",
					       noisy ? "a quieter machine" : each.needs);
		list_add(pool, result->explanations,
			 (struct explanation_result){ each.name, each.claim, each.cause, supported,
						      evidence });
	}
}

/* The view shows the conclusion. As findings it reaches the formats that show nothing else. */
static void report_conclusion(struct findings *findings, const struct case_result *result)
{
	bool failed = false, lost = false, explained = false;
	bool appeared = result->appeared == ANSWER_YES;

	for_each (finding, findings->all) {
		failed |= finding->result == RESULT_FAIL;
		lost |= finding_blocks_verdict(finding);
	}
	if (result->appeared == ANSWER_UNKNOWN) {
		if (!failed && !lost)
			findings_add(findings, NULL, RESULT_SKIP, CAUSE_UNAVAILABLE,
				     "the events that would show the discrepancy could not be "
				     "counted; see 'pmuaudit doctor'.");
		return;
	}
	findings_add(findings, NULL, appeared ? RESULT_KNOWN : RESULT_PASS, NULL,
		     "The discrepancy %s. %s", appeared ? "appeared" : "did not appear",
		     result->observation)
		->detail = true;
	for_each (each, result->explanations) {
		explained |= each.supported == ANSWER_YES;
		if (each.supported == ANSWER_YES && each.cause)
			findings_add(findings, NULL, RESULT_KNOWN, each.cause,
				     "The counts support %s: %s. %s", each.name, each.claim,
				     each.evidence)
				->detail = true;
	}
	if (appeared && !explained && !failed)
		findings_add(findings, NULL, RESULT_KNOWN, CAUSE_UNATTRIBUTED,
			     "None of the explanations that could be tested accounts for it.");
}

/* Those of the tables, to four places. Only they go into the record. */
static struct named_numbers tabulate(const struct case_judge *judge, const struct analysis *variant)
{
	struct named_numbers figures = { 0 };

	for_each (table, judge->forum_case->tables)
		for_each (column, table.columns)
			numbers_set(judge->findings->pool, &figures, column.figure,
				    round(1e4 * case_figure(judge, variant, column.figure)) / 1e4);
	return figures;
}

static void judge_variants(struct case_judge *judge)
{
	const struct case_alias *alias = judge->forum_case->alias;
	struct findings *findings = judge->findings;
	LIST(struct named_numbers) rows = { 0 };

	for_each (analysis, findings->analyses)
		if (analysis->measurement->status == STATUS_MEASURED)
			list_add(findings->pool, judge->variants, analysis);
	if (alias)
		judge->aliased = case_condition(judge, alias->condition) == ANSWER_YES
					 ? alias->variant
					 : alias->otherwise;
	controls_judge(judge);
	for (size_t i = 0; i < ARRAY_SIZE(particulars); i++)
		if (text_is(particulars[i].name, judge->forum_case->file.name))
			particulars[i].judge(judge);
	test_explanations(judge, findings->forum_case);
	report_conclusion(findings, findings->forum_case);

	/* One variant's row may need another's computed figures, so none is replaced until then. */
	for_each (variant, judge->variants)
		list_add(findings->pool, rows, tabulate(judge, variant));
	for_each (row, rows)
		judge->variants.at[row_index]->figures = row;
}

void judge_case(const struct run *run, struct findings *findings)
{
	const struct forum_case *forum_case = run->forum_case;
	struct case_judge judge = { run, forum_case, findings,
				    .noticeable = fmax(NOTICEABLE, 2 * run_tolerance(run)) };

	if (!forum_case)
		return;
	findings->forum_case =
		POOL_COPY(findings->pool, (struct case_result){ .name = forum_case->file.name,
								.report = forum_case->report });
	if (run->measurements.count && run->profile && !text_is(run->machine.backend, "none"))
		judge_variants(&judge);
}
