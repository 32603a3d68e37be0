/* The counts against what the user knows: how many lines there were, and where they lay. */
#include <math.h>
#include <string.h>

#include "bench/verdict/reconcile_case.h"
#include "msr/base/text.h"

#define UNCORE_TOLERANCE 0.07 /* healthy controllers are this far off with streaming stores */
#define SETUP_FACTOR	 1.25 /* a program also loads, links and fills its arrays */
#define MISPLACED_SHARE	 0.10 /* libraries and the kernel's pages lie where they like */

enum reach {
	REACH_MEMORY, /* every line that DRAM delivered */
	REACH_MISSES, /* every line that missed the last-level cache */
	REACH_DEMAND, /* only those of them that no prefetcher asked for first */
	REACH_CLOSER, /* lines or loads that caches may have served as well */
};

struct witness {
	char label[WORDS_SIZE];
	enum reach reach;
	double value;
	struct trust trust;
	int side; /* -1 short, 0 matching, 1 over */
};

/* In the order in which they are believed. A population's name stands for its misses. */
static const struct {
	const char *role, *plus;
	enum reach reach;
} candidates[] = {
	{ ROLE_IMC_READS, NULL, REACH_MEMORY },
	{ ROLE_IMC_READS, ROLE_IMC_WRITES, REACH_MEMORY },
	{ ROLE_IMC_READS, ROLE_EDC_READS, REACH_MEMORY },
	{ ROLE_IMC_TRAFFIC, NULL, REACH_MEMORY },
	{ ROLE_EDC_READS, NULL, REACH_MEMORY },
	{ ROLE_L3_MISSES, NULL, REACH_MISSES },
	{ ROLE_LLC_MISSES, NULL, REACH_MISSES },
	{ "all_reads", NULL, REACH_MISSES },
	{ "all", NULL, REACH_MISSES },
	{ "read", NULL, REACH_DEMAND },
	{ "load", NULL, REACH_DEMAND },
	{ "fill", NULL, REACH_DEMAND },
	{ ROLE_L2_LINES_IN, NULL, REACH_CLOSER },
	{ ROLE_L1_LINES_IN, NULL, REACH_CLOSER },
	{ "load.any", NULL, REACH_CLOSER },
};

static bool add_total(const struct inquiry *inquiry, const char *role, struct witness *witness)
{
	double value;

	if (!record_total(inquiry->experiment, role, &value))
		return false;
	witness->value += value;
	text_join(witness->label, WORDS_SIZE, " + ", inquiry_label(inquiry, role));
	inquiry_trust(inquiry, role, &witness->trust);
	return true;
}

static bool add_sources(const struct inquiry *inquiry, const char *population, uint32_t sources,
			struct witness *witness)
{
	json_t *terms = json_array();
	const json_t *term;
	double sum;
	size_t i;
	bool any = sums_cover(inquiry->experiment, population, sources, terms, &sum);

	json_array_foreach (terms, i, term)
		add_total(inquiry, field_text(term, "role"), witness);
	json_decref(terms);
	return any;
}

static bool summon(const struct inquiry *inquiry, size_t index, double truth,
		   struct witness *witness)
{
	const char *role = candidates[index].role, *plus = candidates[index].plus;

	*witness = (struct witness){ .reach = candidates[index].reach };
	if (!add_total(inquiry, role, witness) &&
	    !add_sources(inquiry, role, SOURCE_ANY_MISS, witness))
		return false;
	if (plus && !add_total(inquiry, plus, witness))
		return false;
	if (witness->reach == REACH_MISSES && strcmp(role, ROLE_LLC_MISSES) == 0 &&
	    inquiry_misses_omit_prefetch(inquiry))
		witness->reach = REACH_DEMAND;

	double slack = MAX(witness->trust.slack,
			   witness->reach == REACH_MEMORY ? UNCORE_TOLERANCE * truth : 0);

	witness->side = fabs(witness->value - truth) <= slack ? 0 : witness->value < truth ? -1 : 1;
	return true;
}

/* By reach: whether some count of it matches the truth, and whether some count is not short. */
struct testimony {
	bool matches[REACH_CLOSER + 1], suffices[REACH_CLOSER + 1];
	bool any_match;
};

static void judge_shortfall(struct inquiry *inquiry, const struct witness *witness,
			    const struct testimony *heard, const char *fact)
{
	bool missed = heard->matches[REACH_MISSES] || heard->matches[REACH_DEMAND];
	bool excused = heard->any_match || heard->suffices[REACH_MEMORY] ||
		       heard->suffices[witness->reach];

	if (witness->reach == REACH_MEMORY && missed && !heard->suffices[REACH_MEMORY])
		excused = false;
	if (witness->reach == REACH_DEMAND && (excused || witness->value > 0)) {
		FIND(inquiry, RESULT_KNOWN, CAUSE_PREFETCH,
		     "%s It leaves out lines that were prefetched or hit a cache.", fact);
		inquiry_suspect(
			inquiry, WEIGHT_LIKELY, "pmuaudit reproduce prefetch-hides-misses",
			"Prefetchers fetched the other lines before a load asked for them.");
	} else if (excused) {
		FIND(inquiry, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
		     "%s It covers only a part of the traffic.", fact);
	} else {
		FIND(inquiry, RESULT_FAIL, witness->value > 0 ? CAUSE_MISCOUNT : CAUSE_DEAD_EVENT,
		     "%s", fact);
		if (witness->reach == REACH_MEMORY)
			inquiry_suspect(inquiry, WEIGHT_CONTRADICTION,
					"pmuaudit reproduce uncore-units",
					"The traffic went through channels or sockets that were "
					"not counted.");
		else
			inquiry_suspect(inquiry, WEIGHT_CONTRADICTION, "pmuaudit run",
					"The event misses some requests, such as prefetches, or "
					"caches served more lines than was expected.");
	}
}

static void judge_witness(struct inquiry *inquiry, const struct witness *witness,
			  const struct testimony *heard, double truth)
{
	double ratio = witness->value / truth;
	char fact[2 * WORDS_SIZE] = "";

	text_append(fact, sizeof(fact), "%s counted %s: %.*f%s the true %s.", witness->label,
		    AMOUNT(witness->value), ratio < 0.1 ? 2 : 4, ratio < 0.1 ? 100 * ratio : ratio,
		    ratio < 0.1 ? "% of" : " times", AMOUNT(truth));
	if (witness->trust.unjudgeable) {
		FIND(inquiry, RESULT_SKIP, CAUSE_MULTIPLEXED, "%s It ran too briefly to be judged.",
		     fact);
	} else if (witness->side == 0) {
		FIND(inquiry, RESULT_PASS, NULL, "%s", fact);
	} else if (witness->side < 0) {
		judge_shortfall(inquiry, witness, heard, fact);
	} else if (witness->reach == REACH_DEMAND && !heard->any_match && ratio > SETUP_FACTOR) {
		FIND(inquiry, RESULT_FAIL, CAUSE_MISCOUNT, "%s", fact);
		inquiry_suspect(inquiry, WEIGHT_CONTRADICTION, "pmuaudit run",
				"The event counts more than its name says, or more than the loop "
				"was measured.");
	} else {
		FIND(inquiry, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
		     "%s It includes other traffic, so the truth is only its lower bound.", fact);
		if (!heard->any_match)
			inquiry_suspect(inquiry, WEIGHT_PLAUSIBLE, "pmuaudit run",
					"Set-up, unused prefetches or other programs were counted "
					"too.");
	}
}

static void judge_accesses(struct inquiry *inquiry, double truth)
{
	struct witness witnesses[ARRAY_SIZE(candidates)];
	struct testimony heard = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		struct witness *witness = &witnesses[count];

		if (!summon(inquiry, i, truth, witness))
			continue;
		heard.any_match |= witness->side == 0;
		heard.matches[witness->reach] |= witness->side == 0;
		heard.suffices[witness->reach] |= witness->side >= 0;
		count += !candidates[i].plus || witness->side == 0;
	}
	for (size_t i = 0; i < count; i++)
		judge_witness(inquiry, &witnesses[i], &heard, truth);
	if (!count)
		FIND(inquiry, RESULT_SKIP, CAUSE_MISSING_TERM,
		     "Nothing here counts lines or loads, so the true %s cannot be compared.",
		     AMOUNT(truth));
}

static void report_misplaced(struct inquiry *inquiry, const char *fact, const char *placement)
{
	FIND(inquiry, RESULT_FAIL, CAUSE_WRONG_SOURCE,
	     "%s That contradicts a %s placement: a sum that closes proves nothing about its "
	     "parts.",
	     fact, placement);
	inquiry_suspect(inquiry, WEIGHT_CONTRADICTION, "pmuaudit run",
			"The thread or its pages were not where they were meant to be: binding "
			"memory does not pin the thread, and the kernel moves both.");
	inquiry_suspect(inquiry, WEIGHT_CONTRADICTION, "pmuaudit run",
			"The events tell local from remote wrongly on this CPU, or in its snoop or "
			"cluster mode.");
}

/* Another socket's cache may answer wherever the memory is, so it convicts neither placement. */
static bool add_misplaced(const struct inquiry *inquiry, const char *population, bool local,
			  struct witness *wrong)
{
	const uint32_t merged = SOURCE_LOCAL_DRAM | SOURCE_REMOTE_FWD; /* Westmere-EP's "local" */
	double sum;

	if (add_sources(inquiry, population, local ? SOURCE_REMOTE_DRAM : SOURCE_LOCAL_DRAM, wrong))
		return true;
	return !local &&
	       sums_cover(inquiry->experiment, population, merged, NULL, &sum) == merged &&
	       add_sources(inquiry, population, merged, wrong);
}

/* Returns false if the population has no counts that bear on the placement. */
static bool judge_placement(struct inquiry *inquiry, const char *population, const char *placement)
{
	bool local = strcmp(placement, "local") == 0;
	struct witness wrong = { 0 }, all = { 0 };
	char fact[2 * WORDS_SIZE] = "";

	if (!add_misplaced(inquiry, population, local, &wrong))
		return false;
	add_sources(inquiry, population, SOURCE_ANY_MISS & ~SOURCE_OTHER, &all);
	if (strcmp(all.label, wrong.label) == 0) {
		all = (struct witness){ 0 };
		add_sources(inquiry, population, SOURCE_ANY_MISS, &all);
	}
	if (strcmp(all.label, wrong.label) == 0)
		all.value = field_number(inquiry->experiment, "accesses");
	if (all.value <= all.trust.slack)
		return false;

	double share = wrong.value / all.value;

	text_append(fact, sizeof(fact), "%.1f%% of the misses came from %s memory (%s).",
		    100 * share, local ? "remote" : "local", wrong.label);
	if (all.trust.unjudgeable)
		FIND(inquiry, RESULT_SKIP, CAUSE_MULTIPLEXED, "%s It ran too briefly to be judged.",
		     fact);
	else if (wrong.value <= all.trust.slack)
		FIND(inquiry, RESULT_PASS, NULL, "%s That fits a %s placement.", fact, placement);
	else if (json_object_get(wrong.trust.first, "assumed"))
		FIND(inquiry, RESULT_SKIP, CAUSE_NO_COUNTERS,
		     "%s Whether that contradicts the placement depends on the CPU: give "
		     "--profile.",
		     fact);
	else if (share <= MISPLACED_SHARE)
		FIND(inquiry, RESULT_KNOWN, CAUSE_DIFFERENT_POPULATIONS,
		     "%s Libraries, stacks and the kernel's pages can account for so few.", fact);
	else
		report_misplaced(inquiry, fact, placement);
	return true;
}

void reconcile_truth(struct inquiry *inquiry)
{
	static const char *const populations[] = { "load",    "fill",	     "read",
						   "rfo",     "all_reads",   "all_data",
						   "all_rfo", "all_requests" };
	const char *placement = field_text(inquiry->experiment, "placement");
	double truth = field_number(inquiry->experiment, "accesses");
	bool judged = false;

	if (truth > 0)
		judge_accesses(inquiry, truth);
	if (!*placement)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(populations); i++)
		judged |= judge_placement(inquiry, populations[i], placement);
	if (!judged)
		FIND(inquiry, RESULT_SKIP, CAUSE_MISSING_TERM,
		     "The placement cannot be checked: that takes counts of both local and remote "
		     "DRAM.");
}
