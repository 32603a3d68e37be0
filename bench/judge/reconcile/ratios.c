/* The ratios that some totals allow, whichever events the user happened to count. */
#include <math.h>

#include "bench/judge/ratios.h"
#include "bench/judge/reconcile/peers.h"
#include "bench/judge/reconcile/steps.h"

/* A ratio is no verdict, so it bears more error of scaling than a sum does. */
#define WORST_ERROR 0.15

#define SPLIT(of)  of ".local_dram + " of ".remote_dram"
#define MERGED(of) of ".local_dram+remote_dram"
#define LOCAL(of)  of ".local_dram"
#define REMOTE_SHARE(of)                                                                           \
	{                                                                                          \
		"remote_share", of ".remote_dram", .below = SPLIT(of)                              \
	}
#define PREFETCHED(dram)                                                                           \
	{                                                                                          \
		"prefetched_share", dram("prefetch"), .below = dram("fill") " + " dram("prefetch") \
	}

/* Of those with one name, the first that can be computed is taken. */
static const struct ratio_row rows[] = {
	/* clang-format off */
	{ "l1_miss_ratio", "load.l1_miss + load.fb_hit", .below = "load.any" },
	{ "l1_miss_ratio", "load.l1_hit", "load.any", .of_hits = true },
	{ "l2_miss_ratio", "load.l2_miss", .below = "load.l2_hit + load.l2_miss" },
	{ "l2_miss_ratio", "load.l2_miss", .below = "load.l1_miss" },
	{ "l3_miss_ratio", "load.any_miss", .below = "load.llc_hit + load.any_miss" },
	{ "l3_miss_ratio", "load.any_miss", .below = "load.l2_miss" },
	{ "l1_lines_per_load", "l1.lines_in", .below = "load.any" },
	{ "l1_lines_per_access", "l1.lines_in", .below = "l1.accesses" },
	{ "llc_misses_per_load", "load.any_miss", .below = "load.any" },
	{ "l2_request_miss_ratio", "l2.misses", .below = "l2.references" },
	{ "l2_misses_per_transaction", "l2.misses", .below = "l2.transactions" },
	{ "l3_request_miss_ratio", "l3.misses", .below = "l3.references" },
	{ "llc_request_miss_ratio", "llc_misses", .below = "llc_references" },
	{ "llc_read_miss_ratio", "read.any_miss", .below = "read.l2_miss" },
	{ "llc_rfo_miss_ratio", "rfo.any_miss", .below = "rfo.l2_miss" },
	{ "llc_reads_per_load", "read.any_miss", .below = "load.any" },
	{ "l1_reads_per_load", "l1.read_misses", .below = "load.any" },
	{ "l2_data_miss_ratio", "l2_data.l2_miss", .below = "l2_data.l2_hit + l2_data.l2_miss" },
	{ "l2_data_miss_ratio", "l2_data.l2_miss", .below = "l2_data.l1_miss" },
	{ "l2_code_miss_ratio", "l2_code.l2_miss", .below = "l2_code.l2_hit + l2_code.l2_miss" },
	{ "l2_code_miss_ratio", "l2_code.l2_miss", .below = "l2_code.l1_miss" },
	{ "local_dram_share", "load.local_dram", .below = "load.any" },
	REMOTE_SHARE("load"), REMOTE_SHARE("fill"), REMOTE_SHARE("read"),
	{ "remote_share", "read.remote_dram", .below = MERGED("read") },
	REMOTE_SHARE("all_reads"), REMOTE_SHARE("any_fill"), REMOTE_SHARE("l2_fill"),
	PREFETCHED(SPLIT), PREFETCHED(MERGED), PREFETCHED(LOCAL),
	/* clang-format on */
};

/* A ratio of guesses, or of counts of different work, would only mislead. */
static bool is_sound(const struct context *context, const struct ratio *ratio)
{
	const struct expression formula = formula_of(context->pool, ratio->formula);
	struct accuracy accuracy = { 0 };

	for_each (name, formula.names)
		accuracy_add(context, &accuracy, role_named(name));
	return accuracy.error <= WORST_ERROR && !accuracy.unlike;
}

static void offer(const struct context *context, struct ratio *ratio)
{
	if (!isnan(ratio->value) && isnan(ratio_named(context->analysis, ratio->name)) &&
	    is_sound(context, ratio))
		list_add(context->pool, context->analysis->ratios, ratio);
}

/* The ratios that come out otherwise if the event is what it is on the other possible CPUs. */
static void judge_other_reading(const struct context *context, const struct count *event)
{
	struct measurement other = { 0 };

	for_each (total, context->measurement->totals)
		totals_add(context->pool, &other.totals,
			   total.role == event->role ? event->other_role : total.role, total.value);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		double own = ratio_named(context->analysis, rows[i].name);
		double value = ratio_compute(context->pool, &rows[i], &other)->value;

		if (!isnan(ratio_compute(context->pool, &rows[i], context->measurement)->value) ||
		    isnan(value - own) ||
		    estimate_fits(exactly(value), own, context->tolerance * own))
			continue;
		FIND(context, RESULT_SKIP, CAUSE_UNKNOWN_CPU,
		     "%s is %s %s and %s on other CPUs, and the input does not show which this is. "
		     "Of %s: %s. Give --profile.",
		     rows[i].name, PERCENT(value), or_empty(event->other_cpus), PERCENT(own),
		     event->event, or_empty(event->assumed));
	}
}

void reconcile_ratios(const struct context *context)
{
	const struct measurement *measurement = context->measurement;

	for (size_t i = 0; context->profile && i < PROFILE_METRICS; i++)
		offer(context,
		      ratio_of_metric(context->pool, &context->profile->metrics[i], measurement));
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		offer(context, ratio_compute(context->pool, &rows[i], measurement));
	for_each (event, context->analysis->events)
		if (is_taken(event) && event->counts.at[0]->other_role)
			judge_other_reading(context, event->counts.at[0]);
}
