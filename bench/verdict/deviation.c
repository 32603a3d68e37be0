#include "bench/verdict/deviation.h"

#include <math.h>
#include <string.h>

#include "msr/base/text.h"

/* An erratum excuses a shortfall only of lines that another event saw. */
static enum standing standing_when_short(const struct claims *claims, const struct claim *claim)
{
	uint32_t level = claims->source & SOURCE_ANY_MISS ? SOURCE_ANY_MISS : SOURCE_L2_MISS;
	enum standing standing = STANDING_UNWITNESSED;

	if (claim->at_least - claim->highest > ceil(claim->low * claims->lines))
		return STANDING_SHORT;
	for_each_claim (other, claims) {
		if (!other->carries || !claims_independent(claims, claim, other) ||
		    !(other->sources & claims->source) || (other->sources & ~level))
			continue;
		if (other->highest >= fmin(claim->at_least, other->at_least) - claims->slack)
			return STANDING_EXCUSED;
		/* One that an erratum lets fall short too says nothing either way. */
		if (other->at_least - other->highest > ceil(other->low * claims->lines))
			standing = STANDING_SHORT;
	}
	return standing;
}

static enum standing standing_when_over(const struct claims *claims, const struct claim *claim)
{
	const struct claim *witness = claim_witness(claims, claim);
	double ceiling = claim->at_most + claims->slack;

	if (claim->lowest - ceiling <= claim->high * claims->lines)
		return STANDING_EXCUSED;
	if (claim_without_strays(claims, claim) > ceiling)
		return STANDING_EXCESS;
	/* LLC_MISSES vouches for the rest, and is itself on trial. */
	return witness && (!claim_is_anchor(claim) || claims_independent(claims, claim, witness))
		       ? STANDING_NOISY
		       : STANDING_UNWITNESSED;
}

/* A deviation counts only if it is there in every repeat. */
static enum standing standing_in_bounds(const struct claims *claims, const struct claim *claim)
{
	if (claim->highest < claim->at_least - claims->slack)
		return standing_when_short(claims, claim);
	if (claim->lowest > claim->at_most + claims->slack)
		return standing_when_over(claims, claim);
	return STANDING_WITHIN;
}

static double slack_of(const struct claims *claims, const struct sum *sum)
{
	return claims->slack * fmax(1, sum->value / claims->lines);
}

/* Stray misses and prefetches are on both sides of a sum, so neither excuses a gap. */
static enum standing standing_beside(const struct claims *claims, const struct claim *anchor,
				     const struct sum *sum)
{
	/* Lines that LLC_MISSES may count, though no request calls them misses. */
	double unsure = anchor->maybe & (claims->source | (claims->held ? claims->alternatives : 0))
				? claims->lines
				: 0;
	double excess = sum->least_gap - unsure - slack_of(claims, sum);

	if (-sum->most_gap > slack_of(claims, sum))
		return -sum->most_gap <= ceil(anchor->low * sum->value) ? STANDING_EXCUSED
									: STANDING_SHORT;
	if (excess > 0)
		return excess <= anchor->high * sum->value ? STANDING_EXCUSED : STANDING_EXCESS;
	return STANDING_WITHIN;
}

const struct sum *fitting_sum(const struct claims *claims)
{
	const struct claim *anchor = claims_find(claims, ROLE_LLC_MISSES);
	const struct sum *best = claims->sums;

	if (!claims->sum_count || !anchor->carries || isfinite(anchor->at_most))
		return NULL;
	for (const struct sum *sum = best + 1; sum < claims->sums + claims->sum_count; sum++)
		if (standing_beside(claims, anchor, sum) <
		    MIN(standing_beside(claims, anchor, best), STANDING_SHORT))
			best = sum;
	/* A wider sum that was not counted may be the one. */
	if (claims->sum_count < claims->sums_wanted &&
	    standing_beside(claims, anchor, best) == STANDING_EXCESS)
		return NULL;
	return best;
}

/* The event of its own windows that LLC_MISSES is judged by, or NULL if its bounds decide. */
static const struct sum *deciding_sum(const struct claims *claims, const struct claim *claim)
{
	const struct sum *sum = claim_is_anchor(claim) ? fitting_sum(claims) : NULL;

	if (!claim_is_anchor(claim) || !claim->judged || isfinite(claim->at_most))
		return NULL;
	if (sum)
		return standing_beside(claims, claim, sum) >= standing_in_bounds(claims, claim)
			       ? sum
			       : NULL;
	return claims->references.least_gap > slack_of(claims, &claims->references)
		       ? &claims->references
		       : NULL;
}

enum standing standing_of(const struct claims *claims, const struct claim *claim)
{
	const struct sum *sum = deciding_sum(claims, claim);

	if (!claim->judged)
		return STANDING_UNJUDGED;
	if (sum == &claims->references)
		return STANDING_EXCESS;
	return sum ? standing_beside(claims, claim, sum) : standing_in_bounds(claims, claim);
}

static bool counted_exactly(const struct claims *claims, const struct claim *claim, double answer)
{
	return claim->lowest <= answer + claims->slack && claim->highest >= answer - claims->slack;
}

bool claim_held(const struct claims *claims, const struct claim *claim)
{
	const struct sum *sum = fitting_sum(claims);
	double due = claim->at_least + claim->prefetched;

	if (standing_of(claims, claim) != STANDING_WITHIN)
		return false;
	if (isfinite(claim->at_most))
		return (due > 0 || claim->at_most < claims->lines) &&
		       (counted_exactly(claims, claim, due) ||
			(!claim->prefetched && claim->at_most <= due + claims->slack));
	if (!sum || fabs(fmax(fmin(0, sum->most_gap), sum->least_gap)) > slack_of(claims, sum))
		return false;
	/* Each vouches for the other. An overcount could pass for a wider sum, unless that is N. */
	return sum == claims->sums ||
	       (claim_is_anchor(claim) && !claims->sparse && counted_exactly(claims, claim, due));
}

static bool is_request(enum population population)
{
	return population < POPULATION_ALL;
}

/* Whether lines that `claim` lacks could have turned up in `other`. */
static bool could_hide(const struct claims *claims, const struct claim *claim,
		       const struct claim *other)
{
	if (other->population == claim->population || (other->joint && claim->joint))
		return other->population != POPULATION_NONE &&
		       !((other->sources | other->maybe) & claims->source);
	if (other->population == POPULATION_PREFETCH && claims->prefetching)
		return false;
	return is_request(claim->population) && is_request(other->population) && !other->carries &&
	       (other->sources & claims->source);
}

/* The most specific claim that holds at least half of the deficit, or NULL. */
static const struct claim *find_deficit(const struct claims *claims, const struct claim *claim)
{
	double enough = MAX((claim->at_least - claim->value) / 2, claims->slack);
	const struct claim *best = NULL;

	for_each_claim (other, claims)
		if (could_hide(claims, claim, other) &&
		    claim_without_strays(claims, other) > enough &&
		    (!best ||
		     __builtin_popcount(other->sources) < __builtin_popcount(best->sources)))
			best = other;
	return best;
}

static double percent(const struct claims *claims, double count)
{
	return 100 * count / claims->lines;
}

/* An offcore event is REQUEST.RESPONSE: name the half that took the lines. */
static void name_thief(char *text, size_t size, const struct claim *claim,
		       const struct claim *thief)
{
	const char *event = field_text(thief->count, "event");
	const char *response = strchr(event, '.');

	if (thief->population != claim->population && !thief->joint)
		text_append(text, size, "%s", population_words(thief->population));
	else
		text_append(text, size, "%s",
			    is_request(thief->population) && response ? response + 1 : event);
}

static void describe_count(char *text, size_t size, const struct claims *claims,
			   const struct claim *claim)
{
	text_append(text, size, "%s counted %.0f%% of the lines", claim->role,
		    percent(claims, claim->value));
	if (claims->pass == ALL_PASSES)
		return;
	text_append(text, size, " on counter %.0f", field_number(claim->count, "counter"));
	if (is_request(claim->population) || claim->population == POPULATION_ALL)
		text_append(text, size, " through OFFCORE_RSP_%.0f",
			    field_number(claim->count, "offcore_register"));
}

/* Returns the cause. */
static const char *describe_gap(char *text, size_t size, const struct claims *claims,
				const struct claim *anchor, const struct sum *sum)
{
	double gap = sum->least_gap > 0 ? sum->least_gap : sum->most_gap;

	text_append(text, size, "%s counts too %s: ", field_text(anchor->count, "event"),
		    gap > 0 ? "many" : "few");
	describe_count(text, size, claims, anchor);
	if (sum == &claims->references)
		text_append(text, size, ", more than the %.0f%% of llc_references",
			    percent(claims, sum->value));
	else
		text_append(text, size,
			    ", but the requests that it includes (%s) came to %.0f%%, prefetches "
			    "and all",
			    sum->mask, percent(claims, sum->value));
	text_append(text, size, " in the same windows");
	return anchor->highest > 0 ? CAUSE_MISCOUNT : CAUSE_DEAD_EVENT;
}

/* Returns the cause. */
static const char *describe(char *text, size_t size, const struct claims *claims,
			    const struct claim *claim, const struct claim *thief)
{
	const char *event = field_text(claim->count, "event");
	bool is_short = claim->value < claim->at_least;
	double bound = is_short ? claim->at_least : claim->at_most;
	const char *cause = CAUSE_MISCOUNT;
	char source[128];

	sources_words(claims->source, source, sizeof(source));
	if (thief) {
		cause = CAUSE_WRONG_SOURCE;
		text_append(text, size, "%s %s are being counted as ", source,
			    claim->joint ? "requests" : population_words(claim->population));
		name_thief(text, size, claim, thief);
	} else if (is_short && claim->highest <= claims->slack) {
		cause = CAUSE_DEAD_EVENT;
		text_append(text, size, "%s does not count lines from %s", event, source);
	} else if (bound == 0) {
		cause = CAUSE_WRONG_SOURCE;
		text_append(text, size, "%s also counts %s from %s", event,
			    claim->carries ? "lines" : "other requests for lines", source);
	} else {
		text_append(text, size, "%s counts too %s", event, is_short ? "few" : "many");
	}
	text_append(text, size, ": ");
	describe_count(text, size, claims, claim);
	text_append(text, size, " instead of %.0f%%", percent(claims, bound));
	if (thief)
		text_append(text, size, ", and %s %.0f%%", thief->role,
			    percent(claims, thief->value));
	else if (is_short && claims->prefetching && !claims->chase)
		text_append(text, size, ", though only %.0f%% were counted as prefetches",
			    percent(claims, claims->prefetches));
	return cause;
}

static void report(json_t *record, const struct claims *claims, const struct claim *claim,
		   const struct claim *thief, enum result result)
{
	const char *erratum = field_text(json_object_get(claim->count, "erratum"), "id");
	char text[1024] = "";
	const struct sum *sum = deciding_sum(claims, claim);
	const char *cause = sum ? describe_gap(text, sizeof(text), claims, claim, sum)
				: describe(text, sizeof(text), claims, claim, thief);

	if (*erratum)
		text_append(text, sizeof(text),
			    result == RESULT_KNOWN
				    ? ", which erratum %s allows, as another event saw the lines"
				    : "; erratum %s is listed for this event",
			    erratum);

	json_t *finding =
		record_add_finding(record, field_text(claims->entry, "name"), result,
				   result == RESULT_KNOWN ? CAUSE_ERRATUM : cause, "%s.", text);

	json_object_set_new(finding, "role", json_string(claim->role));
}

size_t report_deviations(json_t *record, const struct claims *claims)
{
	bool named[ARRAY_SIZE(claims->items)] = { false };
	size_t failures = 0;

	/* Deficits first: the excess that one of them explains is not a second fault. */
	for_each_claim (claim, claims) {
		if (standing_of(claims, claim) != STANDING_SHORT)
			continue;

		const struct claim *thief = find_deficit(claims, claim);

		if (thief)
			named[thief - claims->items] = true;
		report(record, claims, claim, thief, RESULT_FAIL);
		failures++;
	}
	for_each_claim (claim, claims) {
		enum standing standing = standing_of(claims, claim);

		if (standing == STANDING_EXCUSED)
			report(record, claims, claim, NULL, RESULT_KNOWN);
		if (standing == STANDING_EXCESS && !named[claim - claims->items])
			report(record, claims, claim, NULL, RESULT_FAIL);
		failures += standing == STANDING_EXCESS;
	}
	return failures;
}
