/* A finding for each sum in the ledger. */
#include <math.h>
#include <string.h>

#include "bench/verdict/reconcile_case.h"
#include "msr/base/text.h"

/* One load can be counted under two sources, so several terms may overshoot by this share. */
#define OVERLAP_SHARE 0.10

/*
 * A retired load that waits for a prefetch of its line is a miss, and that prefetch is not in
 * LLC_MISSES on every CPU. Beyond this multiple, that is no explanation.
 */
#define LATE_PREFETCH_FACTOR 1.5

struct sum {
	const json_t *entry;
	const char *role, *label; /* of the whole */
	const char *first_role;	  /* of the terms */
	double whole, terms, remainder;
	size_t term_count;
	struct trust trust;
	bool has_errata;
	char term_labels[WORDS_SIZE], missing[WORDS_SIZE], errata[WORDS_SIZE];
	char line[WORDS_SIZE];
	const char *recount; /* a command that counts the whole and every term */
};

static void study(struct inquiry *inquiry, const json_t *entry, struct sum *sum)
{
	const json_t *whole = json_object_get(entry, "whole"), *item;
	json_t *roles = json_pack("[s]", field_text(whole, "role"));
	size_t i;

	*sum = (struct sum){
		.entry = entry,
		.role = field_text(whole, "role"),
		.label = inquiry_label(inquiry, field_text(whole, "role")),
		.first_role =
			field_text(json_array_get(json_object_get(entry, "terms"), 0), "role"),
		.whole = field_number(whole, "value"),
		.terms = sum_of_terms(entry),
		.remainder = field_number(entry, "remainder"),
		.term_count = json_array_size(json_object_get(entry, "terms")),
	};
	inquiry_trust(inquiry, sum->role, &sum->trust);
	sum->has_errata = inquiry_errata(inquiry, sum->role, sum->errata);
	json_array_foreach (json_object_get(entry, "terms"), i, item) {
		const char *role = field_text(item, "role");

		inquiry_trust(inquiry, role, &sum->trust);
		sum->has_errata |= inquiry_errata(inquiry, role, sum->errata);
		text_join(sum->term_labels, WORDS_SIZE, " + ", inquiry_label(inquiry, role));
		json_array_append_new(roles, json_string(role));
	}
	json_array_foreach (json_object_get(entry, "missing"), i, item) {
		text_join(sum->missing, WORDS_SIZE, ", ", json_string_value(item));
		if (!field_is(entry, "kind", SUM_POPULATIONS))
			json_array_append(roles, (json_t *)item);
	}
	sum->recount = inquiry_perf_line(inquiry, roles, sum->line);
	json_decref(roles);
}

static void blame_scaling(struct inquiry *inquiry, const struct sum *sum)
{
	char excess[WORDS_SIZE] = "";

	if (sum->remainder < -sum->trust.slack)
		text_append(excess, sizeof(excess),
			    " That %s exceeds it, %s against %s, can be scaling noise.",
			    sum->term_labels, AMOUNT(sum->terms), AMOUNT(sum->whole));

	json_t *finding = FIND(inquiry, RESULT_SKIP, CAUSE_MULTIPLEXED,
			       "No verdict on %s: the events of its sum ran as little as %.1f%% of "
			       "the time, and were scaled up.%s",
			       sum->label, sum->trust.running, excess);

	if (!*excess && field_is(sum->entry, "kind", SUM_SUBSET)) {
		finding_is_detail(finding);
		return;
	}
	inquiry_suspect(inquiry, *excess ? WEIGHT_LIKELY : WEIGHT_PLAUSIBLE, sum->recount,
			"Too many events shared the counters, so each saw another part of the "
			"program. Count a few at a time, or run for longer.");
}

static void blame_errata(struct inquiry *inquiry, const struct sum *sum)
{
	FIND(inquiry, RESULT_KNOWN, CAUSE_ERRATUM,
	     "This CPU has errata on the events in the sum for %s: %s.", sum->label, sum->errata);
	inquiry_suspect(inquiry, WEIGHT_LIKELY, "pmuaudit run",
			"The events miscount, as errata %s describe.", sum->errata);
}

/* Whether an erratum lets a term count too much, or the whole too little, by this much. */
static bool errata_excuse_excess(const struct inquiry *inquiry, const struct sum *sum)
{
	double low = 0, high = 0;

	for (size_t i = 0; inquiry->profile && i < inquiry->profile->erratum_count; i++) {
		const struct erratum *erratum = &inquiry->profile->errata[i];

		if (erratum_applies(erratum, sum->role))
			low = MAX(low, erratum->low);
		if (erratum_applies(erratum, sum->first_role))
			high = MAX(high, erratum->high);
	}
	return sum->terms * (1 - low) / (1 + high) <= sum->whole + sum->trust.slack;
}

/* From Skylake on, perf c2c counts a line from a remote cache under Remote DRAM as well. */
static bool is_c2c_overlap(const struct inquiry *inquiry, const struct sum *sum)
{
	double cached;

	sums_cover(inquiry->experiment, "load", SOURCE_REMOTE_FWD | SOURCE_REMOTE_HITM, NULL,
		   &cached);
	return field_is(inquiry->experiment, "from", "perf-c2c") && -sum->remainder <= cached;
}

static void judge_excess(struct inquiry *inquiry, const struct sum *sum)
{
	const json_t *assumed = json_object_get(inquiry_event(inquiry, sum->first_role), "assumed");
	char fact[2 * WORDS_SIZE] = "";

	text_append(fact, sizeof(fact), "%s is %s, more than the %s of %s", sum->term_labels,
		    AMOUNT(sum->terms), AMOUNT(sum->whole), sum->label);
	if (sum->trust.running < 100) {
		blame_scaling(inquiry, sum);
	} else if (sum->trust.unlike) {
		FIND(inquiry, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS, "%s, but %s.", fact,
		     sum->trust.unlike);
		inquiry_suspect(inquiry, WEIGHT_LIKELY, sum->recount,
				"The counts are of different work: %s.", sum->trust.unlike);
	} else if (is_c2c_overlap(inquiry, sum)) {
		FIND(inquiry, RESULT_KNOWN, CAUSE_UNATTRIBUTED,
		     "The sources exceed the %s loads by %s: perf counts Remote HITM and Remote "
		     "HIT "
		     "under Remote DRAM too.",
		     AMOUNT(sum->whole), AMOUNT(-sum->remainder));
	} else if (errata_excuse_excess(inquiry, sum)) {
		FIND(inquiry, RESULT_KNOWN, CAUSE_UNATTRIBUTED, "%s.", fact);
		blame_errata(inquiry, sum);
	} else if (sum->term_count > 1 &&
		   (assumed || -sum->remainder < OVERLAP_SHARE * sum->whole)) {
		FIND(inquiry, RESULT_KNOWN, CAUSE_UNATTRIBUTED, "%s: the terms overlap.", fact);
		inquiry_suspect(inquiry, WEIGHT_PLAUSIBLE, "pmuaudit run",
				"Some accesses are counted under two sources.");
	} else {
		FIND(inquiry, RESULT_FAIL, CAUSE_IMPOSSIBLE, "%s, of which it is a part.", fact);
		inquiry_suspect(inquiry, WEIGHT_CONTRADICTION, "pmuaudit run",
				"One of these events does not count what its name says on this "
				"CPU, or the figures come from different runs.");
	}
}

static void remark_on_unlike(struct inquiry *inquiry, const struct sum *sum)
{
	if (!sum->trust.unlike)
		return;
	FIND(inquiry, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
	     "%s and its terms need not agree: %s.", sum->label, sum->trust.unlike);
	inquiry_suspect(inquiry, WEIGHT_LIKELY, sum->recount,
			"The counts are of different work: %s.", sum->trust.unlike);
}

static void judge_gap(struct inquiry *inquiry, const struct sum *sum)
{
	double share = percent_of(sum->remainder, sum->whole);

	if (*sum->missing) {
		bool fill_buffer = strcmp(sum->missing, "load.fb_hit") == 0;

		FIND(inquiry, RESULT_KNOWN, CAUSE_MISSING_TERM,
		     "%s of %s (%.1f%%) are in no term that was measured. That is the predicted "
		     "size of what was not: %s.",
		     AMOUNT(sum->remainder), sum->label, share, sum->missing);
		if (fill_buffer)
			inquiry_suspect(inquiry, WEIGHT_LIKELY, sum->recount,
					"Several loads share a line. The first one misses; the "
					"others find the line on its way, and count as fill-buffer "
					"hits: neither L1 hit nor L1 miss.");
		else
			inquiry_suspect(inquiry, WEIGHT_PLAUSIBLE, sum->recount,
					"The rest of %s is in %s.", sum->label, sum->missing);
	} else {
		FIND(inquiry, RESULT_KNOWN, CAUSE_UNATTRIBUTED,
		     "%s of %s (%.1f%%) have no source, although every usual one was measured.",
		     AMOUNT(sum->remainder), sum->label, share);
		inquiry_suspect(inquiry, WEIGHT_PLAUSIBLE, "pmuaudit run",
				"The source events leave some outcomes out: lines found by a "
				"snoop, another cluster's or persistent memory, or I/O.");
	}
	if (sum->has_errata)
		blame_errata(inquiry, sum);
	remark_on_unlike(inquiry, sum);
}

static void judge_partition(struct inquiry *inquiry, const struct sum *sum)
{
	if (sum->remainder < -sum->trust.slack)
		judge_excess(inquiry, sum);
	else if (sum->remainder > sum->trust.slack)
		judge_gap(inquiry, sum);
	else if (sum->whole <= inquiry->strays || sum->whole <= sum->trust.slack)
		FIND(inquiry, RESULT_SKIP, CAUSE_NOT_EXERCISED,
		     "%s counted too little for its sum to show anything.", sum->label);
	else if (*sum->missing)
		FIND(inquiry, RESULT_PASS, CAUSE_MISSING_TERM,
		     "The terms add up to %.1f%% of %s, which leaves about %s for what was not "
		     "measured: %s.",
		     percent_of(sum->terms, sum->whole), sum->label, AMOUNT(MAX(sum->remainder, 0)),
		     sum->missing);
	else
		FIND(inquiry, RESULT_PASS, NULL,
		     "The terms add up to %.1f%% of %s. That checks the sum, not its split.",
		     percent_of(sum->terms, sum->whole), sum->label);
}

/* A subset that fits has shown too little to count as a pass. */
static void judge_subset(struct inquiry *inquiry, const struct sum *sum)
{
	if (sum->remainder < -sum->trust.slack)
		judge_excess(inquiry, sum);
}

static void judge_open(struct inquiry *inquiry, const struct sum *sum)
{
	FIND(inquiry, RESULT_KNOWN, CAUSE_MISSING_TERM,
	     "Not measured: the total, %s, predicted to be at least %s%s%s. So this sum cannot be "
	     "checked.",
	     sum->role, AMOUNT(sum->terms), *sum->missing ? "; and the sources " : "",
	     sum->missing);
	if (!inquiry_event(inquiry, ROLE_LLC_MISSES))
		inquiry_suspect(inquiry, WEIGHT_POSSIBLE, sum->recount,
				"Misses with another source would go unseen without their total.");
}

static bool terms_are_loads(const struct sum *sum)
{
	return strncmp(sum->first_role, "load.", strlen("load.")) == 0;
}

static void suspect_other_requests(struct inquiry *inquiry, const struct sum *sum)
{
	const char *forum = "pmuaudit reproduce missing-llc-misses";

	if (!terms_are_loads(sum)) {
		inquiry_suspect(inquiry, WEIGHT_LIKELY, "pmuaudit reproduce prefetch-hides-misses",
				"Prefetches and instruction fetches missed too, and no demand "
				"event counts those.");
		if (strstr(sum->missing, "rfo"))
			inquiry_suspect(inquiry, WEIGHT_PLAUSIBLE, forum,
					"Stores missed too, and their requests were not counted.");
		return;
	}
	inquiry_suspect(inquiry, WEIGHT_LIKELY, forum,
			"A prefetcher asked for the line first. Its request is the miss, and the "
			"load then hits L1 or a fill buffer.");
	inquiry_suspect(inquiry, WEIGHT_PLAUSIBLE, forum,
			"Set-up was counted too: zeroing and filling pages miss without a load.");
	if (strstr(sum->missing, "rfo"))
		inquiry_suspect(inquiry, WEIGHT_POSSIBLE, forum,
				"A store's request for ownership fetched the line before a load.");
	inquiry_suspect(inquiry, WEIGHT_POSSIBLE, forum,
			"Page walks missed the cache: they are requests, but not loads.");
}

static void judge_populations(struct inquiry *inquiry, const struct sum *sum)
{
	bool reads = strcmp(sum->role, ROLE_LLC_MISSES) != 0;

	if (fabs(sum->remainder) <= sum->trust.slack) {
		if (sum->whole > sum->trust.slack)
			FIND(inquiry, RESULT_PASS, NULL, "%s accounts for %.1f%% of %s.",
			     sum->term_labels, percent_of(sum->terms, sum->whole), sum->label);
	} else if (terms_are_loads(sum) && sum->terms > LATE_PREFETCH_FACTOR * sum->whole &&
		   !reads) {
		judge_excess(inquiry, sum);
	} else if (sum->remainder < 0) {
		FIND(inquiry, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
		     "%s is %s, above the %s of %s. They are taken at different points, and "
		     "neither has to contain the other.",
		     sum->term_labels, AMOUNT(sum->terms), AMOUNT(sum->whole), sum->label);
		remark_on_unlike(inquiry, sum);
		inquiry_suspect(inquiry, WEIGHT_PLAUSIBLE, "pmuaudit run",
				"Demand requests that wait for a prefetch count as misses in one "
				"event and not in the other.");
	} else {
		char ratio[64] = "above";

		if (sum->terms > 0)
			snprintf(ratio, sizeof(ratio), "%.2f times", sum->whole / sum->terms);
		FIND(inquiry, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
		     "%s is %s %s, which leaves %s (%.1f%%) with no source. It counts requests, "
		     "among them %s; the other side counts only %s.",
		     sum->label, ratio, sum->term_labels, AMOUNT(sum->remainder),
		     percent_of(sum->remainder, sum->whole),
		     reads ? "page walks and speculative reads"
			   : "prefetches, code fetches, RFOs and speculation",
		     terms_are_loads(sum) ? "retired loads" : "the requests that it names");
		if (*sum->missing)
			FIND(inquiry, RESULT_KNOWN, CAUSE_MISSING_TERM,
			     "Not measured: %s. Together they are predicted at up to %s.",
			     sum->missing, AMOUNT(sum->remainder));
		remark_on_unlike(inquiry, sum);
		suspect_other_requests(inquiry, sum);
	}
}

static void judge_scopes(struct inquiry *inquiry, const struct sum *sum)
{
	double share = percent_of(sum->terms, sum->whole);

	if (sum->whole <= 0)
		return;
	if (fabs(sum->remainder) <= sum->trust.slack) {
		FIND(inquiry, RESULT_PASS, NULL, "The cores' %s is %.1f%% of the uncore's %s.",
		     sum->term_labels, share, sum->label);
		return;
	}
	FIND(inquiry, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
	     "%s is %.1f%% of %s, which counts for a whole socket: every core, the kernel, "
	     "prefetches and stores.",
	     sum->term_labels, share, sum->label);
	if (sum->remainder < 0) {
		inquiry_suspect(inquiry, WEIGHT_LIKELY, "pmuaudit reproduce uncore-units",
				"Not every socket or channel was counted, or other caches or "
				"MCDRAM served the misses.");
		return;
	}
	inquiry_suspect(inquiry, WEIGHT_LIKELY, "pmuaudit reproduce prefetch-hides-misses",
			"Prefetchers and stores fetched most lines, unseen by the core event.");
	inquiry_suspect(inquiry, WEIGHT_PLAUSIBLE, "pmuaudit reproduce shared-uncore",
			"Other programs, the kernel or I/O added to the socket's count.");
}

void reconcile_sums(struct inquiry *inquiry)
{
	static const struct {
		const char *kind;
		void (*judge)(struct inquiry *inquiry, const struct sum *sum);
	} judges[] = {
		{ SUM_PARTITION, judge_partition }, { SUM_SUBSET, judge_subset },
		{ SUM_OPEN, judge_open },	    { SUM_POPULATIONS, judge_populations },
		{ SUM_SCOPES, judge_scopes },
	};
	const json_t *entry;
	struct sum sum;
	size_t i;

	json_array_foreach (json_object_get(inquiry->experiment, "sums"), i, entry) {
		study(inquiry, entry, &sum);
		if (sum.trust.unjudgeable) {
			blame_scaling(inquiry, &sum);
			continue;
		}
		for (size_t kind = 0; kind < ARRAY_SIZE(judges); kind++)
			if (field_is(entry, "kind", judges[kind].kind))
				judges[kind].judge(inquiry, &sum);
	}
}
