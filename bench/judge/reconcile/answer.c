/* The gist of one measurement, in up to three sentences. */
#include <math.h>
#include <string.h>

#include "bench/judge/ratios.h"
#include "bench/judge/reconcile/peers.h"
#include "bench/judge/reconcile/steps.h"

#define MOST_SENTENCES 3
#define MOST_FIGURES   3

#define ONLY_DEMAND                                                                                \
	"A line that a prefetcher fetched in time is no miss, so memory may have delivered many "  \
	"more."

/* "12% of the THINGS OUTCOME", the most telling first. */
static const struct ratio_words {
	const char *name, *things, *outcome;
	const char *caveat;
	const char *elsewhere; /* what it is instead on another of the possible CPUs */
} ratio_words[] = {
	/* clang-format off */
	{ "remote_share", "accesses to DRAM", .outcome = "went to remote memory" },
	{ "prefetched_share", "lines from DRAM", "were prefetched into L1",
	  .caveat = "Lines that the L2 prefetched count as L2 hits, so DRAM delivered more than these." },
	{ "l1_miss_ratio", "loads", .outcome = "missed L1" },
	{ "l2_miss_ratio", "loads that reached L2", .outcome = "missed it" },
	{ "l3_miss_ratio", "loads that reached L3", "missed it", .caveat = ONLY_DEMAND },
	{ "llc_misses_per_load", "loads", "missed every cache", .caveat = ONLY_DEMAND },
	{ "l1_lines_per_load", "loads", "missed L1, counting in the misses of stores and prefetches",
	  .elsewhere = "except from Sapphire Rapids on" },
	{ "l1_lines_per_access", "loads and stores", .outcome = "missed L1, counting in prefetches" },
	{ "l1_reads_per_load", "loads", .outcome = "asked L2 for a line" },
	{ "llc_read_miss_ratio", "reads that reached the last-level cache", "missed it", .caveat = ONLY_DEMAND },
	{ "llc_reads_per_load", "loads", .outcome = "missed every cache" },
	{ "llc_request_miss_ratio", "requests to the last-level cache", "missed it",
	  "Those are only the accesses that missed the nearer caches, and some prefetches, not all loads.",
	  "on AMD, to L2" },
	{ "l2_data_miss_ratio", "data requests to L2", .outcome = "missed it" },
	{ "l2_code_miss_ratio", "code requests to L2", .outcome = "missed it" },
	{ "l2_request_miss_ratio", "requests to L2", .outcome = "missed it" },
	{ "l2_misses_per_transaction", "transactions of L2", .outcome = "were misses" },
	{ "l3_request_miss_ratio", "requests to L3, from any core,", .outcome = "missed it" },
	{ "llc_rfo_miss_ratio", "RFOs that reached the last-level cache", .outcome = "missed it" },
	{ "local_dram_share", "loads", .outcome = "came from local DRAM" },
	/* clang-format on */
};

struct gist {
	const char *text, *caveat; /* either may be NULL */
	const char *ratio;	   /* the name of the first, or NULL */
	size_t count;
};

static void add_ratio(const struct context *context, struct gist *gist, const struct ratio *ratio,
		      const struct ratio_words *words)
{
	struct pool *pool = context->pool;
	const struct role *above = role_named(formula_of(pool, ratio->formula).names.at[0]);
	const struct event_total *event = role_event(context, above);
	bool counted = !gist->count && !context->import->averages;
	const char *things =
		joined(pool, counted ? AMOUNT(ratio->accesses) : NULL, " ", words->things);
	const char *text =
		pool_format(pool, "%s of the %s %s", PERCENT(ratio->value), things, words->outcome);

	if (words->elsewhere && event && event->counts.at[0]->other_role)
		text = pool_format(pool, "%s (%s)", text, words->elsewhere);
	gist->text = joined(pool, gist->text, "; ", text);
	gist->caveat = gist->caveat ? gist->caveat : words->caveat;
	gist->ratio = gist->count++ ? gist->ratio : ratio->name;
}

static void add_total(const struct context *context, struct gist *gist, struct total total)
{
	struct pool *pool = context->pool;
	double seconds = context->measurement->seconds;
	bool traffic = role_has(total.role, MEMORY);
	const char *text = pool_format(pool, "%s %s%s", AMOUNT(total.value), traffic ? "" : "of ",
				       traffic ? quantities[total.role->quantity].words
					       : role_label(context, total.role));

	if (traffic && seconds > 0)
		text = pool_format(pool, "%s (%s MB/s)", text,
				   GROUPED(total.value * LINE_BYTES / seconds / 1e6));
	gist->text = gist->count++ ? joined(pool, gist->text, ", ", text)
				   : joined(pool, "The counts come to", " ", text);
}

/* The ratios; or where there are none, the totals. */
static struct gist choose_gist(const struct context *context)
{
	struct gist gist = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(ratio_words); i++)
		for_each (ratio, context->analysis->ratios)
			if (gist.count < MOST_FIGURES && text_is(ratio->name, ratio_words[i].name))
				add_ratio(context, &gist, ratio, &ratio_words[i]);
	for_each (total, context->measurement->totals)
		if (gist.count < MOST_FIGURES && !gist.ratio)
			add_total(context, &gist, total);
	if (text_is(context->import->from, "perf-mem"))
		gist.caveat = "These are shares of the samples: perf's Overhead is weighted by "
			      "latency, and so differs.";
	if (gist.text)
		gist.text = pool_format(context->pool, "%s.", gist.text);
	return gist;
}

struct extreme {
	double value;
	size_t index; /* among the peers */
};

/* How the first figure differs among the runs or regions; NULL if fewer than two have it. */
static const char *describe_peers(const struct context *context, const char *ratio)
{
	struct pool *pool = context->pool;
	const struct peers peers = peers_of(pool, context->findings, context->analysis);
	const struct totals *totals = &context->measurement->totals;
	const struct role *role = totals->count ? totals->at[0].role : NULL;
	struct extreme low = { NAN, 0 }, high = low;

	for_each (peer, peers) {
		double value = ratio ? ratio_named(peer, ratio)
				     : total_of(&peer->measurement->totals, role);

		if (isnan(value))
			continue;
		if (!(value >= low.value))
			low = (struct extreme){ value, peer_index };
		if (!(value < high.value))
			high = (struct extreme){ value, peer_index };
	}
	if (low.index == high.index)
		return NULL;

	struct extreme first = low.index < high.index ? low : high;
	struct extreme last = low.index < high.index ? high : low;

	return pool_format(pool, "%s %s from %s in %s to %s in %s.",
			   ratio ? ratio : role_label(context, role),
			   peers.count == 2 ? "goes" : "ranges",
			   ratio ? PERCENT(first.value) : AMOUNT(first.value),
			   peer_name(pool, &peers, first.index),
			   ratio ? PERCENT(last.value) : AMOUNT(last.value),
			   peer_name(pool, &peers, last.index));
}

/* Above 0, it matters more than the figures, which it may put in doubt. */
static int urgency(const struct context *context, const struct finding *finding)
{
	const struct analysis *analysis = context->analysis;
	bool explained = analysis->causes.count && analysis->causes.at[0].finding == finding &&
			 analysis->causes.at[0].weight > WEIGHT_POSSIBLE;

	if (finding->result == RESULT_FAIL)
		return 3 + explained;
	if (text_is(finding->cause, CAUSE_WRONG_PERCENTAGE) ||
	    text_is(finding->cause, CAUSE_UNKNOWN_CPU))
		return 2;
	if (explained)
		return !text_is(finding->cause, CAUSE_DIFFERENT_POPULATIONS) &&
		       !text_is(finding->cause, CAUSE_MISSING_TERM);
	if (finding->result == RESULT_KNOWN && text_is(finding->cause, CAUSE_UNATTRIBUTED))
		return -1;
	return finding->result == RESULT_PASS ? -2 : -3;
}

static const struct finding *chief_finding(const struct context *context)
{
	const struct finding *chief = NULL;

	/* Of equals the last, since the most general checks come first. */
	for_each (finding, context->findings->all)
		if (finding->experiment == context->measurement->name &&
		    urgency(context, finding) >= (chief ? urgency(context, chief) : -2))
			chief = finding;
	return chief;
}

static const char *first_sentence(struct pool *pool, const char *text)
{
	const char *end = strstr(text, ". ");

	return end ? pool_format(pool, "%.*s", (int)(end + 1 - text), text) : text;
}

void reconcile_answer(const struct context *context)
{
	struct pool *pool = context->pool;
	struct analysis *analysis = context->analysis;
	const struct finding *chief = chief_finding(context);
	const struct gist gist = choose_gist(context);
	const char *finding = chief ? first_sentence(pool, chief->text) : NULL, *cause = NULL;
	int rank = chief ? urgency(context, chief) : 0;
	size_t count = 0;

	if (analysis->causes.count && analysis->causes.at[0].finding == chief)
		cause = joined(pool, "Likeliest cause:", " ",
			       first_sentence(pool, analysis->causes.at[0].text));

	bool failed = chief && chief->result == RESULT_FAIL, leads = rank > 0;
	const char *const sentences[] = {
		leads ? finding : NULL,
		leads ? cause : NULL,
		failed ? NULL : describe_peers(context, gist.ratio),
		failed ? NULL : gist.text,
		rank == 0 ? finding : NULL,
		rank == 0 ? cause : NULL,
		failed ? NULL : gist.caveat,
		rank < 0 ? finding : NULL,
	};

	for (size_t i = 0; i < ARRAY_SIZE(sentences); i++)
		if (sentences[i] && count++ < MOST_SENTENCES)
			analysis->answer = joined(pool, analysis->answer, " ", sentences[i]);
}
