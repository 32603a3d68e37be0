#include "bench/judge/reconcile/reconcile.h"

#include "bench/judge/program.h"
#include "bench/judge/reconcile/steps.h"

void judge_counts(const struct run *run, struct findings *findings)
{
	LIST(struct context) imports = { 0 };

	for_each (analysis, findings->analyses) {
		const struct context context = context_new(run, findings, analysis);

		if (analysis->measurement->program)
			judge_program(run, findings, analysis);
		sums_compute(run->pool, analysis);
		reconcile_counts(&context);
		reconcile_sums(&context);
		reconcile_truth(&context);
		reconcile_units(&context);
		if (!analysis->measurement->import)
			continue;
		reconcile_ratios(&context);
		reconcile_imported(&context);
		list_add(run->pool, imports, context);
	}
	/* A program's report has tables that show what passed, so only -v spells it out. */
	for_each (finding, findings->all)
		finding->detail |= finding->result == RESULT_PASS && run->origin != ORIGIN_IMPORTED;
	for_each (context, imports)
		reconcile_answer(&context);
}
