/* The counts against what the user knows: how many lines there were, and where they lay. */
#include <math.h>

#include "bench/judge/balance.h"
#include "bench/judge/reconcile/steps.h"

#define SETUP_FACTOR	1.25 /* a program also loads, links and fills its arrays */
#define MISPLACED_SHARE 0.10 /* libraries and the kernel's pages lie where they like */
#define UNFETCHED_SHARE 0.10 /* of streamed lines: what set-up and the kernel may still fetch */
#define MARK_LINES	256  /* what the two system calls and the wake-up at a mark may fetch */

/* Every count of lines that the cores ask for. */
#define FETCHES "l[12].lines_in l[12].*misses l2.references l3.* llc_* read.* rfo.* all* *fill.*"

enum coverage {
	COVERS_MEMORY, /* every line that DRAM delivered */
	COVERS_MISSES, /* every line that missed the last-level cache */
	COVERS_DEMAND, /* only those of them that no prefetcher asked for first */
	COVERS_CLOSER, /* lines or loads that caches may have served as well */
};

/* What may equal the true number, the best first. A population stands for its misses. */
static const struct candidate {
	enum coverage coverage;
	const char *name, *plus;
} candidates[] = {
	{ COVERS_MEMORY, "imc.reads", NULL },
	{ COVERS_MEMORY, "imc.reads", "imc.writes" },
	{ COVERS_MEMORY, "imc.reads", "edc.reads" },
	{ COVERS_MEMORY, "imc.traffic", NULL },
	{ COVERS_MEMORY, "edc.reads", NULL },
	{ COVERS_MISSES, "l3.misses", NULL },
	{ COVERS_MISSES, "llc_misses", NULL },
	{ COVERS_MISSES, "all_reads", NULL },
	{ COVERS_MISSES, "all", NULL },
	{ COVERS_DEMAND, "read", NULL },
	{ COVERS_DEMAND, "load", NULL },
	{ COVERS_DEMAND, "fill", NULL },
	{ COVERS_CLOSER, "l2.lines_in", NULL },
	{ COVERS_CLOSER, "l1.lines_in", NULL },
	{ COVERS_CLOSER, "load.any", NULL },
};

/* One of those, against the true number. */
struct comparison {
	enum coverage coverage;
	struct totals terms;
	struct accuracy accuracy;
	enum deviation deviation;
};

/* Coverages, as bits: those of which some count matches, and of which some is not short. */
struct agreement {
	unsigned matches, suffices;
};

static bool misses_omit_prefetches(const struct profile *profile)
{
	const uint64_t l2_data_prefetch = BIT(4); /* in OFFCORE_RSP, from Nehalem on */

	return profile && (profile->family->vendor == VENDOR_AMD ||
			   (profile->llc_misses_requests &&
			    !(profile->llc_misses_requests & l2_data_prefetch)));
}

/* Its deviation is unknown if it was not counted. */
static struct comparison compare(const struct context *context, const struct candidate *candidate)
{
	const struct totals *totals = &context->measurement->totals;
	struct comparison count = { .coverage = candidate->coverage };
	double truth = context->measurement->accesses;

	if (!terms_add(context->pool, totals, candidate->name, &count.terms) ||
	    (candidate->plus && !terms_add(context->pool, totals, candidate->plus, &count.terms)))
		return count;
	if (count.terms.at[0].role == ROLE(LLC_MISSES) && misses_omit_prefetches(context->profile))
		count.coverage = COVERS_DEMAND;
	count.accuracy = accuracy_of(context, &count.terms);

	double slack = fmax(count.accuracy.slack,
			    count.coverage == COVERS_MEMORY ? NON_TEMPORAL_TOLERANCE * truth : 0);

	count.deviation = check_evaluate(
		&(struct check){ exactly(sum_of(&count.terms)), truth, truth, .slack = slack });
	return count;
}

static void judge_shortfall(const struct context *context, const struct comparison *count,
			    struct agreement others, const char *fact)
{
	const struct event_total *event = role_event(context, count->terms.at[0].role);
	bool alive = sum_of(&count->terms) > 0;
	bool excused =
		others.matches || (others.suffices & (BIT(COVERS_MEMORY) | BIT(count->coverage)));

	/* What missed the last cache came from memory. */
	if (count->coverage == COVERS_MEMORY && !(others.suffices & BIT(COVERS_MEMORY)) &&
	    (others.matches & (BIT(COVERS_MISSES) | BIT(COVERS_DEMAND))))
		excused = false;
	if (count->coverage == COVERS_DEMAND && (excused || alive)) {
		FIND(context, RESULT_KNOWN, CAUSE_PREFETCH,
		     "%s It leaves out lines that were prefetched or hit a cache.", fact);
		suspect(context, WEIGHT_LIKELY, REPRODUCE("prefetch-hides-misses"),
			"Prefetchers fetched the other lines before a load asked for them.");
	} else if (!excused && event && event->counts.at[0]->other_role &&
		   event->sum.role == ROLE(L1_LINES_IN) && alive) {
		FIND(context, RESULT_SKIP, CAUSE_UNKNOWN_CPU,
		     "%s That may be right: %s. Give --profile.", fact,
		     or_empty(event->sum.assumed));
	} else if (excused) {
		FIND(context, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
		     "%s It covers only a part of the traffic.", fact);
	} else if (sum_of(&count->terms) + context->cached >= context->measurement->accesses) {
		FIND(context, RESULT_SKIP, CAUSE_INCONCLUSIVE,
		     "%s Caches may have held the rest when the region began; give each call far "
		     "more lines than they hold.",
		     fact);
	} else {
		FIND(context, RESULT_FAIL, alive ? CAUSE_MISCOUNT : CAUSE_DEAD_EVENT, "%s", fact);
		if (count->coverage == COVERS_MEMORY)
			suspect(context, WEIGHT_CONTRADICTION, REPRODUCE("uncore-units"),
				"The traffic went through channels or sockets that were "
				"not counted.");
		else
			suspect(context, WEIGHT_CONTRADICTION, AUDIT,
				"The event misses some requests, such as prefetches; or caches "
				"served more lines than was expected, or non-temporal stores wrote "
				"them.");
	}
}

/* The most that a count of demand misses can be put down to. */
static double most_demand(const struct measurement *measurement)
{
	const struct region *region = measurement->region;

	if (region && (region->overlapped || region->partial))
		return INFINITY;
	return SETUP_FACTOR * measurement->accesses +
	       (region ? MARK_LINES * (double)region->calls : 0);
}

static void judge_comparison(const struct context *context, const struct comparison *count,
			     struct agreement others)
{
	double truth = context->measurement->accesses, ratio = sum_of(&count->terms) / truth;
	const char *fact =
		pool_format(context->pool, "%s counted %s: %.*f%s the true %s.",
			    terms_label(context, &count->terms), AMOUNT(sum_of(&count->terms)),
			    ratio < 0.1 ? 2 : 4, ratio < 0.1 ? 100 * ratio : ratio,
			    ratio < 0.1 ? "% of" : " times", AMOUNT(truth));

	if (count->accuracy.unjudgeable) {
		FIND(context, RESULT_SKIP, CAUSE_MULTIPLEXED, "%s It ran too briefly to be judged.",
		     fact);
	} else if (count->deviation == DEVIATION_NONE) {
		FIND(context, RESULT_PASS, NULL, "%s", fact);
	} else if (count->deviation == DEVIATION_SHORT) {
		judge_shortfall(context, count, others, fact);
	} else if (count->coverage == COVERS_DEMAND && !others.matches &&
		   sum_of(&count->terms) > most_demand(context->measurement)) {
		FIND(context, RESULT_FAIL, CAUSE_MISCOUNT, "%s", fact);
		suspect(context, WEIGHT_CONTRADICTION, AUDIT,
			"The event counts more than its name says, or more than the loop "
			"was measured.");
	} else {
		FIND(context, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
		     "%s It includes other traffic, so the truth is only its lower bound.", fact);
		if (!others.matches)
			suspect(context, WEIGHT_PLAUSIBLE, AUDIT,
				"Set-up, unused prefetches or other programs were counted "
				"too.");
	}
}

static bool falls_short(const struct context *context, const struct role *role, double tolerance)
{
	double truth = context->measurement->accesses;
	const struct check check = { exactly(role_total(context, role)), truth, INFINITY,
				     .slack = tolerance * truth };

	return check_evaluate(&check) == DEVIATION_SHORT;
}

/*
 * A non-temporal store fetches nothing. A broken event looks the same, so it takes two counts that
 * agree, or the controllers' writes, and no count that says otherwise.
 */
static bool judge_streaming(const struct context *context, struct agreement agreement)
{
	double truth = context->measurement->accesses;
	bool written = role_total(context, ROLE(IMC_WRITES)) > 0;
	struct total largest = { 0 };
	size_t quiet = 0;

	for_each (total, context->measurement->totals) {
		if (!role_matches(total.role, FETCHES) || total.value <= 0)
			continue;
		quiet++;
		largest = total.value > largest.value ? total : largest;
	}
	if (quiet + written < 2 || largest.value > UNFETCHED_SHARE * truth ||
	    (agreement.matches & ~BIT(COVERS_MEMORY)) ||
	    role_total(context, ROLE(IMC_READS)) > truth / 2 ||
	    falls_short(context, ROLE(STORES), context->tolerance) ||
	    falls_short(context, ROLE(IMC_WRITES), NON_TEMPORAL_TOLERANCE) ||
	    falls_short(context, ROLE(IMC_TRAFFIC), NON_TEMPORAL_TOLERANCE))
		return false;
	FIND(context, RESULT_KNOWN, CAUSE_STREAMING_STORES,
	     "The cores hardly fetched any of the true %s lines: %s, the largest count, is %s of "
	     "them. Non-temporal stores make no RFO and no fill.",
	     AMOUNT(truth), role_label(context, largest.role), PERCENT(largest.value / truth));
	suspect(context, WEIGHT_CONTRADICTION, "pmuaudit stat -a -e imc.writes -- ./your-program",
		"Non-temporal stores wrote the lines, which only the memory controllers' writes "
		"show.");
	return true;
}

static void judge_accesses(const struct context *context)
{
	LIST(struct comparison) counts = { 0 };
	struct agreement agreement = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		const struct comparison count = compare(context, &candidates[i]);

		if (count.deviation == DEVIATION_UNKNOWN)
			continue;
		agreement.matches |= (count.deviation == DEVIATION_NONE) << count.coverage;
		agreement.suffices |= (count.deviation != DEVIATION_SHORT) << count.coverage;
		if (!candidates[i].plus || count.deviation == DEVIATION_NONE)
			list_add(context->pool, counts, count);
	}

	bool streamed = judge_streaming(context, agreement);

	for_each (count, counts)
		if (!streamed || count.deviation != DEVIATION_SHORT)
			judge_comparison(context, &count, agreement);
	if (!counts.count && !streamed)
		FIND(context, RESULT_SKIP, CAUSE_MISSING_TERM,
		     "Nothing here counts lines or loads, so the true %s cannot be compared.",
		     AMOUNT(context->measurement->accesses));
}

static void report_misplaced(const struct context *context, const char *fact, const char *placement)
{
	FIND(context, RESULT_FAIL, CAUSE_WRONG_SOURCE,
	     "%s That contradicts a %s placement: a sum that closes proves nothing about its "
	     "parts.",
	     fact, placement);
	suspect(context, WEIGHT_CONTRADICTION, AUDIT,
		"The thread or its pages were not where they were meant to be: binding "
		"memory does not pin the thread, and the kernel moves both.");
	suspect(context, WEIGHT_CONTRADICTION, AUDIT,
		"The events tell local from remote wrongly on this CPU, or in its snoop or "
		"cluster mode.");
}

/* Another socket's cache may answer wherever the memory is, so it refutes neither placement. */
static struct totals misplaced_totals(const struct context *context, const struct role *population,
				      bool local)
{
	const uint32_t merged = SOURCE_LOCAL_DRAM | SOURCE_REMOTE_FWD; /* Westmere-EP's "local" */
	struct totals terms =
		source_totals(context, population, local ? SOURCE_REMOTE_DRAM : SOURCE_LOCAL_DRAM);

	if (!terms.count && !local && role_event(context, role_from(population, merged)))
		return source_totals(context, population, merged);
	return terms;
}

static bool is_only(const struct totals *terms, const struct role *role)
{
	return terms->count == 1 && terms->at[0].role == role;
}

/* Returns false if the population has no counts that bear on the placement. */
static bool judge_placement(const struct context *context, const struct role *population)
{
	const char *placement = placement_names[context->import->placement];
	bool local = context->import->placement == PLACEMENT_LOCAL;
	struct totals wrong = misplaced_totals(context, population, local);
	struct totals all = source_totals(context, population, SOURCE_ANY_MISS & ~SOURCE_OTHER);

	if (!wrong.count)
		return false;
	if (is_only(&all, wrong.at[0].role))
		all = source_totals(context, population, SOURCE_ANY_MISS);

	const struct event_total *event = role_event(context, wrong.at[0].role);
	const struct accuracy accuracy = accuracy_of(context, &all);
	double misses =
		is_only(&all, wrong.at[0].role) ? context->measurement->accesses : sum_of(&all);

	if (!event || misses <= accuracy.slack)
		return false;

	double share = sum_of(&wrong) / misses;
	const char *fact =
		pool_format(context->pool, "%.1f%% of the misses came from %s memory (%s).",
			    100 * share, local ? "remote" : "local", terms_label(context, &wrong));

	if (accuracy.unjudgeable)
		FIND(context, RESULT_SKIP, CAUSE_MULTIPLEXED, "%s It ran too briefly to be judged.",
		     fact);
	else if (estimate_fits(exactly(sum_of(&wrong)), 0, accuracy.slack))
		FIND(context, RESULT_PASS, NULL, "%s That fits a %s placement.", fact, placement);
	else if (event->sum.assumed)
		FIND(context, RESULT_SKIP, CAUSE_NO_COUNTERS,
		     "%s Whether that contradicts the placement depends on the CPU: give "
		     "--profile.",
		     fact);
	else if (share <= MISPLACED_SHARE)
		FIND(context, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
		     "%s Libraries, stacks and the kernel's pages can account for so few.", fact);
	else
		report_misplaced(context, fact, placement);
	return true;
}

void reconcile_truth(const struct context *context)
{
	static const char *const populations[] = { "load",    "fill",	     "read",
						   "rfo",     "all_reads",   "all_data",
						   "all_rfo", "all_requests" };
	bool judged = false;

	if (context->measurement->accesses > 0)
		judge_accesses(context);
	if (!context->import->placement)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(populations); i++)
		judged |= judge_placement(context, role_named(populations[i]));
	if (!judged)
		FIND(context, RESULT_SKIP, CAUSE_MISSING_TERM,
		     "The placement cannot be checked: that takes counts of both local and remote "
		     "DRAM.");
}
