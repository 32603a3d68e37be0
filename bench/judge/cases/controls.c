#include "bench/judge/cases/controls.h"

#include "bench/judge/audit/diagnosis.h"
#include "bench/judge/audit/uncore.h"

void controls_report_noise(const struct case_judge *judge, const struct analysis *variant)
{
	findings_add(judge->findings, variant->measurement->name, RESULT_SKIP, CAUSE_NOISE,
		     "stray traffic exceeds the tolerance in most repeats; choose a quieter --cpu, "
		     "or raise --repeat.");
}

static enum answer miscounts(const struct case_judge *judge, const struct analysis *control)
{
	bool judged = false, noisy = false, excused = false;
	struct expectations all;

	expectations_of(&all, judge->run, control->measurement, ALL_PASSES);
	if (report_deviations(judge->findings, &all) > 0)
		return ANSWER_YES;
	for_each_expectation (one, &all) {
		enum assessment assessment = assess(&all, one);

		judged |= one->judged;
		excused |= assessment == ASSESSED_EXCUSED;
		noisy |= assessment == ASSESSED_NOISY || assessment == ASSESSED_UNCONFIRMED;
		/* The audit is content with one quiet repeat, but figures are medians. */
		noisy |= is_anchor(one) && one->judged &&
			 is_above(one->counted.value - one->at_most,
				  all.lines * judge->noticeable / 2) == ANSWER_YES;
	}
	if (noisy)
		controls_report_noise(judge, control);
	if (noisy || !judged)
		return ANSWER_UNKNOWN;
	return excused ? ANSWER_YES : ANSWER_NO;
}

void controls_judge(struct case_judge *judge)
{
	judge->miscounted = ANSWER_NO;
	for_each (name, judge->forum_case->controls) {
		const struct analysis *control = case_variant(judge, name);
		enum answer answer = control ? miscounts(judge, control) : ANSWER_UNKNOWN;

		judge->miscounted = MAX(judge->miscounted, answer);
	}
	for_each (name, judge->forum_case->uncore_controls) {
		const struct analysis *control = case_variant(judge, name);

		if (control)
			judge_uncore(judge->run, judge->findings, control->measurement);
	}
}
