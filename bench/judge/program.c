#include "bench/judge/program.h"

#include <math.h>

#include "bench/judge/check.h"
#include "bench/judge/ratios.h"

/* Runs of a small program differ by this many misses, whatever the tolerance. */
#define STRAY_MISSES 1000

/* Every run counts the first event of LLC_MISSES, so that one shows whether they were alike. */
static void compare_runs(const struct run *run, struct findings *findings,
			 const struct measurement *measurement)
{
	size_t runs = measurement->program->runs.count;
	struct {
		double sum; /* NAN if some CPU did not count it */
		bool seen;
	} *by_run = pool_alloc(findings->pool, runs + 1, sizeof(*by_run));
	const char *anchor = NULL;
	double least = NAN, most = NAN;

	for_each (count, measurement->counts) {
		if (!anchor && count->role == ROLE(LLC_MISSES))
			anchor = count->event;
		if (!anchor || !text_is(count->event, anchor) || count->run > runs)
			continue;
		by_run[count->run].sum += count->status == COUNTED ? count->value : NAN;
		by_run[count->run].seen = true;
	}
	for (size_t i = 1; i <= runs; i++) {
		least = by_run[i].seen ? fmin(least, by_run[i].sum) : least;
		most = by_run[i].seen ? fmax(most, by_run[i].sum) : most;
	}

	const struct check alike = { exactly(least), most, most,
				     .slack = fmax(STRAY_MISSES, run_tolerance(run) * most) };

	if (check_evaluate(&alike) == DEVIATION_SHORT)
		findings_add(findings, measurement->name, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
			     "The runs did different work: %s ranged from %.0f to %.0f. Sums and "
			     "ratios that span runs are no better than that.",
			     anchor, least, most);
}

void judge_program(const struct run *run, struct findings *findings, struct analysis *analysis)
{
	compare_runs(run, findings, analysis->measurement);
	if (analysis->measurement->program->core_events && run->profile)
		ratios_add(findings->pool, analysis, run->profile);
}
