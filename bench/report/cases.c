#include "bench/report/cases.h"

static enum case_state state_of(const struct finding *finding)
{
	if (finding->result == RESULT_FAIL)
		return CASE_FAILED;
	if (finding_blocks_verdict(finding) || finding->required)
		return CASE_LOST;
	if (finding->result == RESULT_SKIP)
		return CASE_SKIPPED;
	return finding->allowed ? CASE_ALLOWED : CASE_PASSED;
}

/* GitLab shows only one of the cases that share a name, so later ones are numbered. */
static const char *name_of(const struct finding *finding, struct groups *names)
{
	const char *subject = finding->file ? finding->file : finding->experiment;
	const char *name = subject ? subject : "all";

	if (finding->role)
		name = pool_format(names->pool, "%s %s", name, finding->role);
	if (finding->cause)
		name = pool_format(names->pool, "%s [%s]", name, finding->cause);

	size_t uses = groups_add(names, name, finding)->members.count;

	return uses == 1 ? name : pool_format(names->pool, "%s (%zu)", name, uses);
}

struct test_cases test_cases_of(struct pool *pool, const struct report *report)
{
	static const enum case_state states[] = {
		[VERDICT_PASS] = CASE_PASSED,
		[VERDICT_FAIL] = CASE_FAILED,
		[VERDICT_UNTESTED] = CASE_LOST,
	};
	const struct findings *findings = &report->record->findings;
	struct test_case verdict = { "verdict", NULL, report_verdict(report),
				     states[findings->verdict] };
	struct groups *names = groups_new(pool);
	struct test_cases cases = { 0 };

	if (!verdict.text) {
		verdict.text = "this command checks nothing";
		verdict.state = CASE_SKIPPED;
	}
	groups_add(names, verdict.name, NULL);
	for_each (finding, findings->all)
		list_add(pool, cases,
			 (struct test_case){ name_of(finding, names), finding->cause,
					     or_empty(finding->text), state_of(finding) });
	list_add(pool, cases, verdict);
	return cases;
}
