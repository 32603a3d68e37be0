/* At every stride, the events for loads must add up to the loads that the kernel makes. */
#include "bench/judge/audit/bounds.h"
#include "bench/judge/cases/controls.h"
#include "bench/judge/cases/particulars.h"

/* Each list ends with 0. Before Sandy Bridge, no one event counts the loads that miss L1. */
static const uint32_t all_loads[] = { SOURCE_ANY, 0 };
static const uint32_t by_outcome[] = { SOURCE_L1_HIT, SOURCE_FB_HIT, SOURCE_L1_MISS, 0 };
static const uint32_t by_level[] = { SOURCE_L1_HIT,  SOURCE_FB_HIT,   SOURCE_L2_HIT,
				     SOURCE_LLC_HIT, SOURCE_ANY_MISS, 0 };

static enum answer sum_is_wrong(const struct case_judge *judge, const struct analysis *variant,
				const struct expectations *all, const uint32_t *sources,
				const char *subject)
{
	const struct expectation *anchor = expectation_for(all, ROLE(LLC_MISSES));
	double loads = all->lines * case_figure(judge, variant, "loads_a_line");
	double misses = all->source & SOURCE_ANY_MISS ? all->lines : 0;
	struct check check = { .least = loads, .most = loads, .slack = judge->noticeable * loads };
	const char *errata = "";

	for (; *sources; sources++) {
		const struct expectation *term =
			expectation_for(all, role_from(ROLE(LOAD), *sources));

		if (!term || !anchor)
			return ANSWER_UNKNOWN;
		check.counted.lowest += term->counted.lowest;
		check.counted.highest += term->counted.highest;
		/* Strays may add to every term, and LLC_MISSES shows how many there were. */
		check.excused_above += fmax(anchor->counted.highest - misses, 0);
		errata = *errata ? errata : term->errata.ids;
	}

	enum deviation deviation = check_evaluate(&check);
	double sum = deviation == DEVIATION_OVER ? check.counted.lowest : check.counted.highest;

	if (deviation == DEVIATION_EXCUSED_OVER)
		controls_report_noise(judge, variant);
	if (deviation < DEVIATION_SHORT)
		return deviation == DEVIATION_NONE ? ANSWER_NO : ANSWER_UNKNOWN;
	findings_add(judge->findings, variant->measurement->name,
		     *errata ? RESULT_KNOWN : RESULT_FAIL, *errata ? CAUSE_ERRATUM : CAUSE_MISCOUNT,
		     "%s came to %s of the loads that the loop makes%s%s.", subject,
		     case_percent(judge, sum / loads),
		     *errata ? "; these events are listed in erratum " : "", errata);
	return ANSWER_YES;
}

void judge_l1_miss_ratio(struct case_judge *judge)
{
	struct expectations all;

	/* Unlike the control's counts, the sums have a known answer whatever prefetchers do. */
	if (judge->miscounted == ANSWER_UNKNOWN && case_variant(judge, "stride-8"))
		judge->miscounted = ANSWER_NO;
	for_each (variant, judge->variants) {
		expectations_of(&all, judge->run, variant->measurement, ALL_PASSES);

		enum answer total =
			sum_is_wrong(judge, variant, &all, all_loads, "the count of all loads");
		enum answer parts = sum_is_wrong(
			judge, variant, &all,
			expectation_for(&all, ROLE_FROM(LOAD, L1_MISS)) ? by_outcome : by_level,
			"hits, fill-buffer hits and misses");

		judge->miscounted = MAX(judge->miscounted, MAX(total, parts));
	}
}
