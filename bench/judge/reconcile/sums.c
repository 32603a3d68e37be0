/* A finding for each sum in the ledger. */
#include <math.h>
#include <string.h>

#include "bench/judge/reconcile/recount.h"
#include "bench/judge/reconcile/steps.h"

/* One load can be counted under two sources, so several terms may overshoot by this share. */
#define OVERLAP_SHARE 0.10

/*
 * A retired load that waits for a prefetch of its line is a miss, and that prefetch is not in
 * LLC_MISSES on every CPU. Beyond this multiple, that is no explanation.
 */
#define LATE_PREFETCH_FACTOR 1.5

#define TOOK_TURNS                                                                                 \
	"Too many events shared the counters, so each saw another part of the program. Count a "   \
	"few at a time, or run for longer."

/* Percent of the time. Below it, two events may never have counted at the same moment. */
#define DISJOINT_RUNNING 50

/* A sum, with what its findings say of it. */
struct examined {
	const struct sum *sum;
	const char *label, *term_labels;
	const char *missing, *errata; /* lists, or NULL */
	const char *recount;	      /* a command that counts the whole and every term */
	const struct role *first;     /* of the terms */
	double whole, terms, remainder;
	struct accuracy accuracy;
	enum deviation deviation; /* of the terms from the whole */
};

static const char *errata_on(const struct context *context, const struct totals *totals)
{
	const char *ids = NULL;

	for (size_t i = 0; context->profile && i < context->profile->erratum_count; i++) {
		const struct erratum *erratum = &context->profile->errata[i];

		for_each (total, *totals)
			if (role_matches(total.role, erratum->roles) &&
			    !strstr(or_empty(ids), erratum->id))
				ids = joined(context->pool, ids, ", ", erratum->id);
	}
	return ids;
}

/* An erratum may let a term count too much, or the whole too little. */
static enum deviation deviation_of(const struct context *context, const struct examined *sum)
{
	double low = errata_allowance(context->profile, sum->sum->whole.role).low;
	double high = errata_allowance(context->profile, sum->first).high;
	double slack = sum->accuracy.slack;

	return check_evaluate(&(struct check){ exactly(sum->terms), sum->whole, sum->whole, slack,
					       .excused_above = (sum->whole + slack) *
								((1 + high) / (1 - low) - 1) });
}

static struct examined examine(const struct context *context, const struct sum *entry)
{
	struct totals all = { 0 };

	list_add(context->pool, all, entry->whole);
	for_each (term, entry->terms)
		list_add(context->pool, all, term);

	struct examined sum = {
		.sum = entry,
		.label = role_label(context, entry->whole.role),
		.term_labels = terms_label(context, &entry->terms),
		.errata = errata_on(context, &all),
		.first = entry->terms.at[0].role,
		.whole = entry->whole.value,
		.terms = sum_of(&entry->terms),
		.remainder = entry->remainder,
		.accuracy = accuracy_of(context, &all),
	};

	for_each (role, entry->missing) {
		sum.missing = joined(context->pool, sum.missing, ", ", role->name);
		if (entry->kind != SUM_POPULATIONS)
			list_add(context->pool, all, (struct total){ role, NAN });
	}
	sum.recount = recount_command(context, &all);
	sum.deviation = deviation_of(context, &sum);
	return sum;
}

static bool is_over(const struct examined *sum)
{
	return sum->deviation == DEVIATION_OVER || sum->deviation == DEVIATION_EXCUSED_OVER;
}

static bool is_scaling_noise(const struct examined *sum)
{
	return sum->deviation == DEVIATION_SHORT && sum->sum->kind != SUM_SUBSET &&
	       estimate_fits(exactly(sum->terms), sum->whole, sum->accuracy.noise);
}

static void blame_scaling(const struct context *context, const struct examined *sum)
{
	const char *remark = "";

	if (is_over(sum))
		remark = pool_format(context->pool,
				     " That %s exceeds it, %s against %s, can be scaling noise.",
				     sum->term_labels, AMOUNT(sum->terms), AMOUNT(sum->whole));
	else if (is_scaling_noise(sum))
		remark = pool_format(
			context->pool,
			" The remainder, %s, is within the error of that, and so no evidence.",
			AMOUNT(sum->remainder));

	struct finding *finding =
		FIND(context, RESULT_SKIP, CAUSE_MULTIPLEXED,
		     "No verdict on %s: the events of its sum ran as little as %.1f%% of "
		     "the time, and were scaled up.%s",
		     sum->label, sum->accuracy.running, remark);

	if (!*remark && sum->sum->kind == SUM_SUBSET) {
		finding->detail = true;
		return;
	}
	suspect(context, *remark ? WEIGHT_LIKELY : WEIGHT_PLAUSIBLE, sum->recount, TOOK_TURNS);
}

/* A program has phases, so scaling can make more of a remainder than chance alone would. */
static void suspect_scaling(const struct context *context, const struct examined *sum)
{
	if (sum->accuracy.running >= 100)
		return;
	suspect(context,
		fabs(sum->remainder) <= 2 * sum->accuracy.noise ? WEIGHT_LIKELY
		: sum->accuracy.running < DISJOINT_RUNNING	? WEIGHT_PLAUSIBLE
								: WEIGHT_POSSIBLE,
		sum->recount, TOOK_TURNS);
}

static void blame_errata(const struct context *context, const struct examined *sum)
{
	suspect(context, WEIGHT_LIKELY, AUDIT, "The events miscount, as errata %s describe.",
		sum->errata);
	FIND(context, RESULT_KNOWN, CAUSE_ERRATUM,
	     "This CPU has errata on the events in the sum for %s: %s.", sum->label, sum->errata);
}

/* From Skylake on, perf c2c counts a line from a remote cache under Remote DRAM as well. */
static bool is_c2c_overlap(const struct context *context, const struct examined *sum)
{
	const struct totals cached = source_totals(context, ROLE(LOAD), SOURCE_REMOTE_CACHE);

	return text_is(context->import->from, "perf-c2c") && -sum->remainder <= sum_of(&cached);
}

static void judge_excess(const struct context *context, const struct examined *sum)
{
	const struct event_total *first = role_event(context, sum->first);
	const char *fact =
		pool_format(context->pool, "%s is %s, more than the %s of %s", sum->term_labels,
			    AMOUNT(sum->terms), AMOUNT(sum->whole), sum->label);

	if (sum->accuracy.running < 100) {
		blame_scaling(context, sum);
	} else if (sum->accuracy.unlike) {
		FIND(context, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS, "%s, but %s.", fact,
		     sum->accuracy.unlike);
		suspect(context, WEIGHT_LIKELY, sum->recount,
			"The counts are of different work: %s.", sum->accuracy.unlike);
	} else if (is_c2c_overlap(context, sum)) {
		FIND(context, RESULT_KNOWN, CAUSE_UNATTRIBUTED,
		     "The sources exceed the %s loads by %s: perf counts Remote HITM and Remote "
		     "HIT under Remote DRAM too.",
		     AMOUNT(sum->whole), AMOUNT(-sum->remainder));
	} else if (sum->deviation == DEVIATION_EXCUSED_OVER) {
		FIND(context, RESULT_KNOWN, CAUSE_UNATTRIBUTED, "%s.", fact);
		blame_errata(context, sum);
	} else if (sum->sum->terms.count > 1 && ((first && first->sum.assumed) ||
						 -sum->remainder < OVERLAP_SHARE * sum->whole)) {
		FIND(context, RESULT_KNOWN, CAUSE_UNATTRIBUTED, "%s: the terms overlap.", fact);
		suspect(context, WEIGHT_PLAUSIBLE, AUDIT,
			"Some accesses are counted under two sources.");
	} else {
		FIND(context, RESULT_FAIL, CAUSE_IMPOSSIBLE, "%s, of which it is a part.", fact);
		suspect(context, WEIGHT_CONTRADICTION, AUDIT,
			"One of these events does not count what its name says on this "
			"CPU, or the figures come from different runs.");
	}
}

static void remark_on_unlike(const struct context *context, const struct examined *sum)
{
	if (!sum->accuracy.unlike)
		return;
	suspect(context, WEIGHT_LIKELY, sum->recount, "The counts are of different work: %s.",
		sum->accuracy.unlike);
	FIND(context, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
	     "%s and its terms need not agree: %s.", sum->label, sum->accuracy.unlike);
}

static void judge_gap(const struct context *context, const struct examined *sum)
{
	double share = percent_of(sum->remainder, sum->whole);

	/* Before Haswell, perf's node-loads less its misses is the only way to the local reads. */
	if (sum->missing &&
	    sum->sum->whole.role->sources == (SOURCE_LOCAL_DRAM | SOURCE_REMOTE_DRAM)) {
		FIND(context, RESULT_KNOWN, CAUSE_MISSING_TERM,
		     "%s less %s leaves %s (%.1f%%) for %s.", sum->label, sum->term_labels,
		     AMOUNT(sum->remainder), share, sum->missing);
	} else if (sum->missing) {
		bool fill_buffer = strcmp(sum->missing, "load.fb_hit") == 0;

		FIND(context, RESULT_KNOWN, CAUSE_MISSING_TERM,
		     "%s of %s (%.1f%%) are in no term that was measured. That is the predicted "
		     "size of what was not: %s.",
		     AMOUNT(sum->remainder), sum->label, share, sum->missing);
		suspect_scaling(context, sum);
		if (fill_buffer)
			suspect(context, WEIGHT_LIKELY, sum->recount,
				"Several loads share a line. The first one misses; the "
				"others find the line on its way, and count as fill-buffer "
				"hits: neither L1 hit nor L1 miss.");
		else
			suspect(context, WEIGHT_PLAUSIBLE, sum->recount, "The rest of %s is in %s.",
				sum->label, sum->missing);
	} else {
		FIND(context, RESULT_KNOWN, CAUSE_UNATTRIBUTED,
		     "%s of %s (%.1f%%) have no source, although every usual one was measured.",
		     AMOUNT(sum->remainder), sum->label, share);
		suspect_scaling(context, sum);
		suspect(context, WEIGHT_PLAUSIBLE, AUDIT,
			"The source events leave some outcomes out: lines found by a "
			"snoop, another cluster's or persistent memory, or I/O.");
	}
	if (sum->errata)
		blame_errata(context, sum);
	remark_on_unlike(context, sum);
}

static void judge_partition(const struct context *context, const struct examined *sum)
{
	if (is_over(sum))
		judge_excess(context, sum);
	else if (sum->deviation == DEVIATION_SHORT)
		judge_gap(context, sum);
	else if (sum->whole <= context->strays || sum->whole <= sum->accuracy.slack)
		FIND(context, RESULT_SKIP, CAUSE_NOT_EXERCISED,
		     "%s counted too little for its sum to show anything.", sum->label);
	else if (sum->missing)
		FIND(context, RESULT_PASS, CAUSE_MISSING_TERM,
		     "The terms add up to %.1f%% of %s, which leaves about %s for what was not "
		     "measured: %s.",
		     percent_of(sum->terms, sum->whole), sum->label, AMOUNT(MAX(sum->remainder, 0)),
		     sum->missing);
	else
		FIND(context, RESULT_PASS, NULL,
		     "The terms add up to %.1f%% of %s. That checks the sum, not its split.",
		     percent_of(sum->terms, sum->whole), sum->label);
}

/* A subset that fits has shown too little to count as a pass. */
static void judge_subset(const struct context *context, const struct examined *sum)
{
	if (is_over(sum))
		judge_excess(context, sum);
}

static void judge_open(const struct context *context, const struct examined *sum)
{
	/* With every load and every source, the misses need no total of their own. */
	for_each (other, context->analysis->sums)
		if (other->kind == SUM_PARTITION && !other->missing.count &&
		    !isnan(total_of(&other->terms, sum->first)) && !sum->missing)
			return;
	FIND(context, RESULT_KNOWN, CAUSE_MISSING_TERM,
	     "Not measured: the total, %s, predicted to be at least %s%s%s. So this sum cannot be "
	     "checked.",
	     sum->sum->whole.role->name, AMOUNT(sum->terms),
	     sum->missing ? "; and the sources " : "", or_empty(sum->missing));
	if (!role_event(context, ROLE(LLC_MISSES)))
		suspect(context, WEIGHT_POSSIBLE, sum->recount,
			"Misses with another source would go unseen without their total.");
}

static bool terms_are_loads(const struct examined *sum)
{
	return role_is(sum->first, QUANTITY_LOAD);
}

static void suspect_other_requests(const struct context *context, const struct examined *sum)
{
	const char *forum = REPRODUCE("missing-llc-misses");

	if (!terms_are_loads(sum)) {
		suspect(context, WEIGHT_LIKELY, REPRODUCE("prefetch-hides-misses"),
			"Prefetches and instruction fetches missed too, and no demand "
			"event counts those.");
		if (strstr(or_empty(sum->missing), "rfo"))
			suspect(context, WEIGHT_PLAUSIBLE, forum,
				"Stores missed too, and their requests were not counted.");
		return;
	}
	suspect(context, WEIGHT_LIKELY, forum,
		"A prefetcher asked for the line first. Its request is the miss, and the "
		"load then hits L1 or a fill buffer.");
	suspect(context, WEIGHT_PLAUSIBLE, forum,
		"Set-up was counted too: zeroing and filling pages miss without a load.");
	if (strstr(or_empty(sum->missing), "rfo"))
		suspect(context, WEIGHT_POSSIBLE, forum,
			"A store's request for ownership fetched the line before a load.");
	suspect(context, WEIGHT_POSSIBLE, forum,
		"Page walks missed the cache: they are requests, but not loads.");
}

static const char *times(const struct context *context, double more, double less)
{
	return less > 0 ? pool_format(context->pool, "%.2f times", more / less) : "above";
}

static void judge_populations(const struct context *context, const struct examined *sum)
{
	const struct event_total *first = role_event(context, sum->first);
	bool reads = sum->sum->whole.role != ROLE(LLC_MISSES);

	if (sum->deviation == DEVIATION_NONE) {
		if (sum->whole > sum->accuracy.slack)
			FIND(context, RESULT_PASS, NULL, "%s accounts for %.1f%% of %s.",
			     sum->term_labels, percent_of(sum->terms, sum->whole), sum->label);
	} else if (terms_are_loads(sum) && sum->terms > LATE_PREFETCH_FACTOR * sum->whole &&
		   !reads) {
		judge_excess(context, sum);
	} else if (sum->remainder < 0) {
		FIND(context, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
		     "%s is %s, %s the %s of %s. They are taken at different points, and "
		     "neither has to contain the other.",
		     sum->term_labels, AMOUNT(sum->terms), times(context, sum->terms, sum->whole),
		     AMOUNT(sum->whole), sum->label);
		if (first && first->counts.at[0]->prefetches)
			suspect(context, WEIGHT_LIKELY, REPRODUCE("prefetch-hides-misses"),
				"On Sandy and Ivy Bridge, Linux's node-* and LLC-* events count L3 "
				"prefetches too, and cache-misses does not.");
		if (sum->sum->whole.role == ROLE(L1_MISSES))
			suspect(context, WEIGHT_LIKELY, AUDIT,
				"PAPI builds its total from other events than its parts, which "
				"take in prefetches.");
		suspect_scaling(context, sum);
		remark_on_unlike(context, sum);
		suspect(context, WEIGHT_PLAUSIBLE, AUDIT,
			"Demand requests that wait for a prefetch count as misses in one "
			"event and not in the other.");
	} else {
		FIND(context, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
		     "%s is %s %s, which leaves %s (%.1f%%) with no source. It counts requests, "
		     "among them %s; the other side counts only %s.",
		     sum->label, times(context, sum->whole, sum->terms), sum->term_labels,
		     AMOUNT(sum->remainder), percent_of(sum->remainder, sum->whole),
		     reads ? "page walks and speculative reads"
			   : "prefetches, code fetches, RFOs and speculation",
		     terms_are_loads(sum) ? "retired loads" : "the requests that it names");
		suspect_scaling(context, sum);
		remark_on_unlike(context, sum);
		suspect_other_requests(context, sum);
		if (sum->missing)
			FIND(context, RESULT_KNOWN, CAUSE_MISSING_TERM,
			     "Not measured: %s. Together they are predicted at up to %s.",
			     sum->missing, AMOUNT(sum->remainder));
	}
}

static void judge_scopes(const struct context *context, const struct examined *sum)
{
	double share = percent_of(sum->terms, sum->whole);

	if (sum->whole <= 0)
		return;
	if (sum->deviation == DEVIATION_NONE) {
		FIND(context, RESULT_PASS, NULL, "The cores' %s is %.1f%% of the uncore's %s.",
		     sum->term_labels, share, sum->label);
		return;
	}
	FIND(context, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
	     "%s is %.1f%% of %s, which counts for a whole socket: every core, the kernel, "
	     "prefetches and stores.",
	     sum->term_labels, share, sum->label);
	if (sum->remainder < 0) {
		suspect(context, WEIGHT_LIKELY, REPRODUCE("uncore-units"),
			"Not every socket or channel was counted, or other caches or "
			"MCDRAM served the misses.");
		return;
	}
	suspect(context, WEIGHT_LIKELY, REPRODUCE("prefetch-hides-misses"),
		"Prefetchers and stores fetched most lines, unseen by the core event.");
	suspect(context, WEIGHT_PLAUSIBLE, REPRODUCE("shared-uncore"),
		"Other programs, the kernel or I/O added to the socket's count.");
}

void reconcile_sums(const struct context *context)
{
	static void (*const judges[])(const struct context *, const struct examined *) = {
		[SUM_PARTITION] = judge_partition, [SUM_SUBSET] = judge_subset,
		[SUM_OPEN] = judge_open,	   [SUM_POPULATIONS] = judge_populations,
		[SUM_SCOPES] = judge_scopes,
	};

	for_each (entry, context->analysis->sums) {
		const struct examined sum = examine(context, entry);

		if (sum.accuracy.unjudgeable || is_scaling_noise(&sum))
			blame_scaling(context, &sum);
		else
			judges[entry->kind](context, &sum);
	}
}
