/* LLC_MISSES split by request, and what that split shows of the events themselves. */
#include "bench/judge/audit/ledger.h"
#include "bench/judge/cases/particulars.h"

/* Westmere-EP's local event has remote forwards in its name, but no line is shared here. */
static double loads_from(const struct measurement *measurement, uint32_t dram)
{
	for_each (total, measurement->totals)
		if (role_is(total.role, QUANTITY_LOAD) &&
		    (total.role->sources & (SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM)) == dram)
			return total.value;
	return NAN;
}

static void compute_figures(const struct case_judge *judge, struct analysis *variant)
{
	const struct measurement *measurement = variant->measurement;
	struct pool *pool = judge->findings->pool;
	struct expectations all;

	expectations_of(&all, judge->run, measurement, ALL_PASSES);
	variant->ledger = ledger_of(pool, &all);

	/* A kind of request is NAN unless LLC_MISSES includes it. */
	const struct named_numbers *requests = &variant->ledger->by_request;
	const struct named_number counts[] = {
		{ "local_dram", loads_from(measurement, SOURCE_LOCAL_DRAM) },
		{ "remote_dram", loads_from(measurement, SOURCE_REMOTE_DRAM) },
		{ "reads", number_named(requests, ROLE(READ)->name) },
		{ "rfos", number_named(requests, ROLE(RFO)->name) },
		{ "prefetches", number_named(requests, ROLE(PREFETCH)->name) },
		{ "code", number_named(requests, ROLE(CODE)->name) },
		{ "spread", fmax(total_of(&measurement->spread, ROLE(LLC_MISSES)),
				 total_of(&measurement->spread, ROLE_FROM(LOAD, ANY_MISS))) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		numbers_set(pool, &variant->figures, counts[i].name,
			    counts[i].value / measurement->accesses);
}

/* What LLC_MISSES includes is documented too loosely for a remainder to be a failure. */
static void remark_on_remainder(const struct case_judge *judge, const struct analysis *variant)
{
	double rest = case_figure(judge, variant, "rest");
	double slack = judge->noticeable * case_figure(judge, variant, "max(llc_misses, 1)");
	double prefetches = share_of(variant->measurement, ROLE_FROM(PREFETCH, ANY_MISS));
	bool left_out = isnan(case_figure(judge, variant, "prefetches")) &&
			estimate_fits(exactly(rest), prefetches, judge->noticeable);

	if (is_above(fabs(rest), slack) == ANSWER_YES)
		findings_add(judge->findings, variant->measurement->name, RESULT_KNOWN,
			     CAUSE_UNATTRIBUTED,
			     "LLC_MISSES is %s of the lines %s the sum of the requests that the "
			     "profile says it includes%s.",
			     case_percent(judge, fabs(rest)), rest > 0 ? "above" : "below",
			     left_out ? "; as many prefetches were counted" : "");
}

void judge_missing_llc_misses(struct case_judge *judge)
{
	for_each (variant, judge->variants)
		compute_figures(judge, variant);
	/* The set-up writes a word of each flushed line, so it cannot do without RFOs. */
	if (case_condition(judge, "prefetch_off@set-up and rest@set-up > 1 and "
				  "rfos@set-up < noticeable") == ANSWER_YES) {
		findings_add(judge->findings, "set-up", RESULT_FAIL, CAUSE_DEAD_EVENT,
			     "rfo.any_miss does not count the stores of the set-up, whose misses "
			     "are in LLC_MISSES.");
		judge->miscounted = ANSWER_YES;
	}
	for_each (variant, judge->variants)
		if (judge->miscounted != ANSWER_YES)
			remark_on_remainder(judge, variant);
}
