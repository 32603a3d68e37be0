#include "bench/judge/audit/diagnosis.h"

#include <inttypes.h>
#include <string.h>

#include "bench/judge/audit/strays.h"

#define TEXT_SIZE 1024

static bool is_request(const struct expectation *one)
{
	return one->quantity < REQUEST_KINDS;
}

/* Whether lines that `one` lacks could have been counted by `other` instead. */
static bool could_hold(const struct expectations *all, const struct expectation *one,
		       const struct expectation *other)
{
	if (other->quantity == one->quantity || (other->joint && one->joint))
		return has_flag(other, BY_SOURCE) &&
		       !((other->sources | other->maybe) & all->source);
	if (other->quantity == QUANTITY_PREFETCH && all->prefetching)
		return false;
	return is_request(one) && is_request(other) && !other->must_count &&
	       (other->sources & all->source);
}

/* The most specific role that counted at least half of the deficit, or NULL. */
static const struct expectation *find_deficit(const struct expectations *all,
					      const struct expectation *one)
{
	double enough = MAX((one->at_least - one->counted.value) / 2, all->slack);
	const struct expectation *best = NULL;

	for_each_expectation (other, all)
		if (could_hold(all, one, other) && without_strays(all, other) > enough &&
		    (!best ||
		     __builtin_popcount(other->sources) < __builtin_popcount(best->sources)))
			best = other;
	return best;
}

static double percent(const struct expectations *all, double count)
{
	return 100 * count / all->lines;
}

/* An offcore event is REQUEST.RESPONSE: this names the half that took the lines. */
static const char *wrong_half(const struct expectation *one, const struct expectation *instead)
{
	const char *response = strchr(instead->count->event, '.');

	if (instead->quantity != one->quantity && !instead->joint)
		return quantities[instead->quantity].words;
	return is_request(instead) && response ? response + 1 : instead->count->event;
}

static void describe_count(char *text, const struct expectations *all,
			   const struct expectation *one)
{
	const struct slot *slot = one->count->slot;

	text_append(text, TEXT_SIZE, ": %s counted %.0f%% of the lines", one->name,
		    percent(all, one->counted.value));
	if (all->pass == ALL_PASSES)
		return;
	if (slot->counter < 0)
		text_append(text, TEXT_SIZE, " on a counter that perf chose");
	else
		text_append(text, TEXT_SIZE, " on counter %d", slot->counter);
	if (slot->offcore_register >= 0)
		text_append(text, TEXT_SIZE, " through OFFCORE_RSP_%d", slot->offcore_register);
}

/* Returns the cause. */
static const char *describe_gap(char *text, const struct expectations *all,
				const struct expectation *anchor, const struct companion *companion)
{
	text_append(text, TEXT_SIZE, "%s counts too %s", anchor->count->event,
		    companion->gap.highest > 0 ? "many" : "few");
	describe_count(text, all, anchor);
	if (companion == &all->references)
		text_append(text, TEXT_SIZE, ", more than the %.0f%% of llc_references",
			    percent(all, companion->value));
	else
		text_append(text, TEXT_SIZE,
			    ", but the requests that it includes (0x%" PRIx64
			    ") came to %.0f%%, prefetches and all",
			    companion->offcore, percent(all, companion->value));
	text_append(text, TEXT_SIZE, " in the same windows");
	return anchor->counted.highest > 0 ? CAUSE_MISCOUNT : CAUSE_DEAD_EVENT;
}

/* Returns the cause. */
static const char *describe_known(char *text, const struct expectations *all,
				  const struct expectation *one)
{
	bool is_short = one->counted.value < one->at_least;
	bool dead = is_short && one->counted.highest <= all->slack;
	double least = one->at_least / all->lines, most = one->at_most / all->lines;

	text_append(text, TEXT_SIZE, "%s %s %s: %s counted %.2f for each access instead of %s%.2f",
		    one->count->event,
		    dead       ? "does not count"
		    : is_short ? "counts too few"
			       : "counts too many",
		    quantities[one->quantity].words, one->name, one->counted.value / all->lines,
		    most - least < 0.005 ? ""
		    : is_short		 ? "at least "
					 : "at most ",
		    is_short ? least : most);
	return dead ? CAUSE_DEAD_EVENT : CAUSE_MISCOUNT;
}

/* Returns the cause. `instead` is the role that counted what `one` lacks, or NULL. */
static const char *describe(char *text, const struct expectations *all,
			    const struct expectation *one, const struct expectation *instead)
{
	const char *event = one->count->event, *source = SOURCES_WORDS(all->source);
	const char *words = quantities[one->quantity].words, *cause = CAUSE_MISCOUNT;
	bool is_short = one->counted.value < one->at_least;
	double bound = is_short ? one->at_least : one->at_most;

	if (instead) {
		cause = CAUSE_WRONG_SOURCE;
		text_append(text, TEXT_SIZE, "%s %s are being counted as %s", source,
			    one->joint ? "requests" : words, wrong_half(one, instead));
	} else if (is_short && one->counted.highest <= all->slack) {
		cause = CAUSE_DEAD_EVENT;
		text_append(text, TEXT_SIZE, "%s does not count lines from %s", event, source);
	} else if (bound == 0) {
		cause = CAUSE_WRONG_SOURCE;
		text_append(text, TEXT_SIZE, "%s also counts %s from %s", event,
			    one->must_count ? "lines" : "other requests for lines", source);
	} else {
		text_append(text, TEXT_SIZE, "%s counts too %s", event, is_short ? "few" : "many");
	}
	describe_count(text, all, one);
	text_append(text, TEXT_SIZE, " instead of %.0f%%", percent(all, bound));
	if (instead)
		text_append(text, TEXT_SIZE, ", and %s %.0f%%", instead->name,
			    percent(all, instead->counted.value));
	else if (is_short && all->prefetching && !all->chase)
		text_append(text, TEXT_SIZE, ", though only %.0f%% were counted as prefetches",
			    percent(all, all->prefetches));
	return cause;
}

static void report(struct findings *findings, const struct expectations *all,
		   const struct expectation *one, const struct expectation *instead,
		   enum result result)
{
	const struct companion *companion = deciding_companion(all, one);
	char text[TEXT_SIZE] = "";
	const char *cause = companion	 ? describe_gap(text, all, one, companion)
			    : one->known ? describe_known(text, all, one)
					 : describe(text, all, one, instead);

	if (*one->errata.ids)
		text_append(text, sizeof(text),
			    result != RESULT_KNOWN ? "; erratum %s is listed for this event"
			    : one->known
				    ? ", which erratum %s allows"
				    : ", which erratum %s allows, as another event saw the lines",
			    one->errata.ids);
	findings_add(findings, all->measurement->name, result,
		     result == RESULT_KNOWN ? CAUSE_ERRATUM : cause, "%s.", text)
		->role = pool_text(findings->pool, one->name);
}

size_t report_deviations(struct findings *findings, const struct expectations *all)
{
	bool named[ARRAY_SIZE(all->items)] = { false };
	size_t failures = 0;

	/* Deficits first: the excess that one of them explains is not a second fault. */
	for_each_expectation (one, all) {
		if (assess(all, one) != ASSESSED_SHORT)
			continue;

		const struct expectation *instead = one->known ? NULL : find_deficit(all, one);

		if (instead)
			named[instead - all->items] = true;
		report(findings, all, one, instead, RESULT_FAIL);
		failures++;
	}
	for_each_expectation (one, all) {
		enum assessment assessment = assess(all, one);

		if (assessment == ASSESSED_EXCUSED)
			report(findings, all, one, NULL, RESULT_KNOWN);
		if (assessment == ASSESSED_EXCESS && !named[one - all->items])
			report(findings, all, one, NULL, RESULT_FAIL);
		failures += assessment == ASSESSED_EXCESS;
	}
	return failures;
}
