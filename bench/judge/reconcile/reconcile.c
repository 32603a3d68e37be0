#include "bench/judge/reconcile/reconcile.h"

#include "bench/judge/program.h"
#include "bench/judge/reconcile/steps.h"

/* A program's report has tables that show these passes, so only -v spells them out. */
static void hide_passes(const struct run *run, struct findings *findings, size_t first)
{
	for (size_t i = first; run->origin != ORIGIN_IMPORTED && i < findings->all.count; i++)
		findings->all.at[i]->detail |= findings->all.at[i]->result == RESULT_PASS;
}

void judge_counts(const struct run *run, struct findings *findings)
{
	LIST(struct context) imports = { 0 };

	for_each (analysis, findings->analyses) {
		const struct context context = context_new(run, findings, analysis);
		size_t first = findings->all.count;

		if (analysis->measurement->program)
			judge_program(run, findings, analysis);
		sums_compute(run->pool, analysis);
		reconcile_counts(&context);
		reconcile_sums(&context);
		hide_passes(run, findings, first);
		reconcile_truth(&context);
		first = findings->all.count;
		reconcile_units(&context);
		hide_passes(run, findings, first);
		if (!analysis->measurement->import)
			continue;
		reconcile_ratios(&context);
		reconcile_imported(&context);
		list_add(run->pool, imports, context);
	}
	for_each (context, imports)
		reconcile_answer(&context);
}
